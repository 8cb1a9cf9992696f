"""The filter, the joins, the styles, the Million Song Dataset's formats and the synthetic log."""

import sqlite3
import zipfile

import numpy as np
import pandas as pd
import pytest
from recaudit import audit
from recaudit.config.dataset import Filter
from recaudit.data.log import Interactions, build_log, listeners
from recaudit.data.synthetic.files import write_synthetic
from recaudit.errors import AuditError

from tests import logs


def funnel(plays, **config):
    return logs.built({"dataset": logs.source(plays)} | config)


@pytest.mark.parametrize(("iterate", "rows"), [(False, 6), (True, 4)])
def test_one_pass_and_the_k_core(iterate, rows):
    settings = {"min_item_users": 2, "min_user_items": 2, "iterate": iterate}
    data, steps = funnel(logs.pairs(u1="ab", u2="ab", u3="ac", u4="c"), filter=settings)
    assert data.log.plays.nnz == steps["rows"].iloc[-1] == rows
    assert steps["rows_lost"].sum() == 7 - rows


def test_repeated_rows_are_merged_and_counted_and_so_are_zeros():
    data, steps = funnel(logs.pairs(u="aa", idle="b").assign(plays=[2, 3, 0]))
    assert (data.log.plays.toarray().tolist(), listeners(data.log.plays).tolist()) == ([[5]], [1])
    assert steps[["rows", "rows_lost", "users"]].to_numpy()[:3].tolist() == [[3, 0, 2], [2, 1, 2], [1, 1, 1]]


def test_an_empty_result_names_the_thresholds():
    with pytest.raises(AuditError, match=r"min_item_users = 31 and filter.min_user_items = 2"):
        funnel(logs.pairs(u="ab"), filter={"min_item_users": 31, "min_user_items": 2})


def test_more_cells_than_an_int32_can_number():
    ids = pd.Categorical([f"{n:05}" for n in range(70_000)])
    log, _ = build_log(Interactions(ids, ids, np.arange(1, 70_001)), Filter())
    assert (log.plays[69_999, 69_999], log.plays.nnz, log.users[-1], log.items[-1]) == (
        70_000,
        70_000,
        "69999",
        "69999",
    )


def test_the_order_of_rows_changes_no_table():
    frames = logs.frames(100, 60)
    shuffled = {name: table.sample(frac=1, random_state=1) for name, table in frames.items()}
    config = {"recommenders": {"als": {"kind": "als", "factors": 8}}}
    other = audit(**shuffled, **config)
    for name, table in audit(**frames, **config).items():
        pd.testing.assert_frame_equal(table, other[name], check_exact=True)


def test_a_partial_join_shows_in_the_funnel_and_an_empty_one_is_an_error():
    plays, config = logs.pairs(u1="ab", u2="bc"), {"recommenders": {"p": {"kind": "popular"}}}
    extra = {"items": pd.DataFrame({"item": ["b"], "artist": ["X"]}), "users": pd.DataFrame({"user": ["u1"]})}
    steps = audit(plays, **extra, **config)["data_funnel"].set_index("step")
    assert steps.loc["found in the item table", ["items", "rows", "rows_lost"]].tolist() == [1, 2, 2]
    assert steps.loc["found in the user table", "users"] == 1
    assert steps.iloc[-1][["users", "items", "artists", "rows"]].tolist() == [2, 3, 1, 4]
    for part, table in {
        "items": {"item": ["B"]},
        "tags": {"item": ["B"], "tag": ["x"]},
        "users": {"user": ["U1"]},
    }.items():
        with pytest.raises(AuditError, match=f"the {part} DataFrame: none of its ids"):
            audit(plays, **{part: pd.DataFrame(table)}, **config)


def test_styles_tastes_and_equation_3_by_hand():
    tags = pd.DataFrame(
        {
            "item": list("aabbcd"),
            "tag": ["rock", "pop", "rock", "pop", "pop", "seen live"],
            "weight": [9, 1, 5, 5, 0, 99],
        }
    )
    tastes = logs.dataset(logs.pairs(u1="ab", u2="cd").assign(plays=[2, 2, 3, 1]), tags=tags).tastes
    order = [tastes.names.index(style) for style in ("rock", "pop", "other")]
    assert tastes.membership[:, order].tolist() == [[1, 0, 0], [0.5, 0.5, 0], [0, 1, 0], [0, 0, 1]]
    taste = 0.95 * np.array([0.75, 0.25, 0]) + 0.05 * np.array([0.375, 0.5, 0.125])
    assert tastes.utility.of_user[0, order] == pytest.approx(taste)
    utility = np.array([taste[0] * 2 / 3, taste[0] / 3 + taste[1] / 4, taste[1] * 3 / 4, taste[2]])
    assert tastes.utility.of(logs.lists([0, 1, 2, 3], [])) == pytest.approx(utility)
    assert tastes.utility.relative()[0] == pytest.approx(utility @ tastes.membership)
    assert tastes.table()["nicheness"].is_monotonic_increasing


def test_without_ties_relative_utility_is_the_taste(small):
    assert small.tastes.utility.relative() == pytest.approx(small.tastes.utility.of_user, abs=1e-6)


def test_a_users_own_styles():
    frames = logs.frames(50, 40)
    assert set(logs.dataset(**frames, styles={"names": ["JAZZ"]}).tastes.names) == {"jazz", "other"}
    with pytest.raises(AuditError, match="Did you mean 'jazz'"):
        logs.dataset(**frames, styles={"names": ["jaz"]})


@pytest.fixture
def msd(tmp_path):
    """SO1 has two tracks. SO2's only link is wrong. Two artists share a name."""
    with zipfile.ZipFile(tmp_path / "train_triplets.txt.zip", "w") as archive:
        archive.writestr("train_triplets.txt", "u1\tSO1\t4\nu1\tSO2\t2\nu2\tSO3\t1\nu2\tSO1\t1\n")
    (tmp_path / "sid_mismatches.txt").write_bytes(b"ERROR: <SO2 TR3> A \x1c\x85 - B != C - D\n")
    tracks = [
        ("X feat. Y", "TR2", "t", "SO1", "AR1"),
        ("X", "TR1", "t", "SO1", "AR1"),
        ("Z", "TR3", "t", "SO2", "AR2"),
        ("X", "TR4", "t", "SO3", "AR3"),
    ]
    databases = {
        "track_metadata.db": {
            "songs": pd.DataFrame(tracks, columns=["artist_name", "track_id", "title", "song_id", "artist_id"])
        },
        "lastfm_tags.db": {
            "tags": pd.DataFrame({"tag": ["rock", "pop"]}),
            "tids": pd.DataFrame({"tid": ["TR3", "TR1", "TR2"]}),
            "tid_tag": pd.DataFrame(
                [(2, 1, 50.0), (3, 1, 80.0), (3, 2, 0.0), (1, 2, 100.0)], columns=["tid", "tag", "val"]
            ),
        },
    }
    for name, tables in databases.items():
        with sqlite3.connect(tmp_path / name) as database:
            for table, frame in tables.items():
                frame.to_sql(table, database, index=False)
    return tmp_path


@pytest.mark.parametrize("keep", [False, True])
def test_the_taste_profiles_joins(msd, keep):
    config = {
        "dataset": {"source": "taste-profile", "keep_mismatches": keep, "folder": str(msd)},
        "filter": {"min_item_users": 1, "min_user_items": 1},
    }
    data, steps = logs.built(config)
    assert data.log.plays.toarray().tolist() == [[4, 2, 0], [1, 0, 1]]
    assert data.catalogue.artists["artist"].tolist() == (["X", "Z", "X"] if keep else ["X", "X"])
    assert data.catalogue.tags.to_numpy().tolist() == [[0, "pop", 0], [0, "rock", 80]] + [[1, "pop", 100]] * keep
    assert steps[steps["step"].str.contains("wrong")]["rows_lost"].tolist() == ([] if keep else [1])


def test_the_synthetic_log_has_the_taste_profiles_shape_and_passes_through_its_reader(tmp_path):
    write_synthetic(tmp_path, 10_000, 0)
    plays = pd.read_table(tmp_path / "train_triplets.txt", names=["user", "song", "plays"])
    assert plays["user"].str.fullmatch("[0-9a-f]{40}").all() and plays["song"].str.fullmatch(r"SO\w{16}").all()
    assert [(plays["plays"] == 1).mean(), plays["plays"].mean(), len(plays) / 10_000] == pytest.approx(
        [0.58, 2.87, 47.5], rel=0.03
    )
    data, steps = logs.built({"dataset": {"source": "synthetic"}})
    assert steps.iloc[0][["rows", "note"]].tolist() == [len(plays), "synthetic data"]
    overall = data.tastes.history.mean(axis=0)
    assert np.mean(data.tastes.history.max(axis=1) - overall[data.tastes.favourite]) > 0.2  # users have tastes
