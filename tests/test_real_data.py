"""Six real logs, and excerpts of the Million Song Dataset. Skipped without RECAUDIT_TEST_DATA."""

import numpy as np
import pandas as pd
import pytest
import recaudit
import yaml
from recaudit import Audit
from recaudit.config.dataset import Published
from recaudit.config.load import parse
from recaudit.config.scenarios import loop_scenarios
from recaudit.data.sources import taste_profile
from recaudit.errors import AuditWarning
from recaudit.recommenders.system import System

from tests import logs, runs
from tests.loops import rounds
from tests.test_recommenders import lists_of

# Users, items and rows; then Gini and coverage in rounds 1 and 30, as stock implicit 0.7.3 gives them
# for the paper's model.
REFERENCE = {
    "lastfm-2k": (
        [1859, 2828, 71375],
        {"paper": [0.830, 0.563, 0.841, 0.503], "unheard": [0.831, 0.550, 0.591, 0.874]},
    ),
    "movielens-small": (
        [610, 3650, 90274],
        {"paper": [0.963, 0.142, 0.969, 0.128], "unheard": [0.921, 0.231, 0.850, 0.342]},
    ),
}


PAPER = {"kind": "als"} | logs.PAPER
# From the same library: α and λ, NDCG, and the Gini in rounds 1 and 30 of each scenario.
TUNED = {
    "lastfm-2k": ([4, 30], 0.269, {"paper": [0.954, 0.965], "unheard": [0.925, 0.930], "unheard.stale": [0.925, 0.49]}),
    "movielens-small": (
        [4, 30],
        0.356,
        {"paper": [0.967, 0.977], "unheard": [0.941, 0.907], "unheard.stale": [0.941, 0.68]},
    ),
    "ml-100k": ([4, 30], 0.448, {"paper": [0.938, 0.944], "unheard": [0.874, 0.785], "unheard.stale": [0.874, 0.40]}),
    "lfm2b-sample": ([16, 30], 0.128, {"paper": [0.966, 0.976]}),
}


def named(real_data, source):
    return logs.built({"dataset": {"source": source, "folder": str(real_data / source)}})[0]


@pytest.mark.parametrize("source", REFERENCE)
@pytest.mark.slow
def test_the_papers_model_gives_the_reference_values(real_data, tmp_path, source):
    config = {
        "dataset": {"source": source, "folder": str(real_data / source)},
        "recommenders": {"paper": PAPER, "unheard": PAPER | {"repeats": False}},
        "feedback": {
            "controls": False,
            "scenarios": {n: {"recommender": n, "plays_added": 1} for n in ("paper", "unheard")},
        },
    }
    wanted = [f"results/{source}/tables/{name}.parquet" for name in ("data_funnel", "feedback_rounds")]
    runs.snakemake(tmp_path, config, *wanted)
    (funnel, loop), (size, scenarios) = ((pd.read_parquet(tmp_path / file) for file in wanted), REFERENCE[source])
    assert funnel.iloc[-1][["users", "items", "rows"]].tolist() == size
    for scenario, expected in scenarios.items():
        ours = loop[(loop["scenario"] == scenario) & loop["round"].isin([1, 30])]
        assert ours[["artist_gini", "artist_coverage"]].to_numpy().ravel() == pytest.approx(expected, abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("name", TUNED)
def test_the_default_model_gives_the_reference_values(real_data, tmp_path, monkeypatch, name):
    ready = yaml.safe_load((runs.ROOT / "config" / f"{name}.yaml").read_text())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "resources").symlink_to(real_data)
    if ready["dataset"]["source"] != "files":
        ready["dataset"]["folder"] = str(real_data / name)
    data, audit, (settings, ndcg, ginis) = logs.built(ready)[0], Audit(parse(ready)), TUNED[name]
    als = audit.config.recommenders["als"]
    settled = audit.tune(System("als", als), data).settled
    assert [settled["alpha"], settled["regularization"]] == settings
    scores, _ = audit.test_accuracy([System("als", als, settled)], data, {})
    assert scores["als"]["ndcg"].item() == pytest.approx(ndcg, abs=0.02)
    for scenario, expected in ginis.items():
        run = loop_scenarios(audit.config)[scenario].run
        measures, _ = rounds(data, range(1, 31), **dict(run) | {"model": run.model.model_copy(update=settled)})
        assert measures["rounds"]["artist_gini"][[0, 29]].tolist() == pytest.approx(expected, abs=0.03)


def test_unbiased_lists_for_last_fm_cost_nobody_over_a_quarter_of_a_point(real_data):
    data, rng = named(real_data, "lastfm-2k"), np.random.default_rng(0)
    tables = logs.exposure(data, {f"draw {n}": logs.own_lists(data, rng) for n in range(10)})
    assert tables["artist_exposure"]["gain_points"].min() > -0.25
    summary = tables["exposure_summary"]
    assert summary["popularity_lift"].mean() == pytest.approx(0.18, abs=0.01)
    assert summary["excess_popularity_lift"].abs().max() < 0.025 and set(summary["popularity_lift_finding"]) == {"none"}


def test_the_papers_model_with_no_feedback_and_with_bm25(real_data):
    data = named(real_data, "lastfm-2k")
    measures, _ = rounds(data, range(1, 31), model=PAPER | {"repeats": False}, stale=True)
    assert measures["rounds"]["artist_gini"].iloc[-1] == pytest.approx(0.543, abs=0.015)
    measures, _ = rounds(data, [1], model=PAPER | {"confidence": "bm25"})
    assert measures["rounds"]["artist_gini"].item() == pytest.approx(0.804, abs=0.01)


def test_the_three_countings_on_real_tags(real_data):
    tags = taste_profile.read_track_tags(real_data / "msd-excerpts" / "lastfm_tags.db").rename(
        columns={"track": "item"}
    )
    tags = tags.astype({"item": "str"}).groupby("item").filter(lambda rows: len(rows) >= 50)
    data = logs.dataset(logs.pairs(u=tags["item"].unique()), tags=tags)
    found = logs.exposure(data, {"any": logs.lists([0])})["tag_countings"]
    assert found.query("band == '1-5'")["listened_mean_pct"].tolist() == pytest.approx([0.6, 2.1, 4.9], abs=0.06)


@pytest.mark.parametrize(
    ("source", "files"),
    [
        ("lastfm-2k", {"interactions": "user_artists.dat", "items": "artists.dat"}),
        ("movielens-small", {"interactions": "ratings.csv", "items": "movies.csv", "tags": "movies.csv"}),
    ],
)
def test_plain_files_give_the_same_figures_as_the_named_source(real_data, source, files):
    dataset = {"source": "files"} | {part: str(real_data / source / name) for part, name in files.items()}
    plain, _ = logs.built({"dataset": dataset, "filter": {"min_item_users": 5, "min_user_items": 5}})
    ours, theirs = (
        logs.exposure(data, {"als": logs.lists(*lists_of(PAPER, data))}) for data in (plain, named(real_data, source))
    )
    for table in [
        "exposure_summary",
        "artist_exposure",
        "concentration",
        *(["tag_exposure", "style_exposure"] * ("tags" in files)),
    ]:
        pd.testing.assert_frame_equal(ours[table], theirs[table], check_exact=True)


def test_last_fms_quirks(real_data):
    data = named(real_data, "lastfm-2k")
    assert {'"Weird Al" Yankovic', "Ke$ha", "Björk"} <= set(data.catalogue.artists["artist"])
    assert "español" in set(data.catalogue.tags["tag"])
    assert len(data.tastes.names) == 21 and "seen live" not in data.tastes.names


def test_replay_keeps_its_gini(real_data):
    measures, _ = rounds(named(real_data, "lastfm-2k"), range(1, 31), model=PAPER, users="replay", picks=10)
    assert measures["rounds"]["artist_gini"].to_numpy() == pytest.approx([0.83] * 30, abs=0.01)


def test_the_million_song_parsers_on_real_lines(real_data):
    folder = real_data / "msd-excerpts"
    rows = taste_profile.interactions(Published(source="taste-profile"), folder)
    expected = [line.split("\t") for line in (folder / "train_triplets.txt").read_text().splitlines()]
    assert [[u, i, str(n)] for u, i, n in zip(rows.users, rows.items, rows.plays, strict=True)] == expected
    links = taste_profile.read_mismatches(folder / "sid_mismatches.txt")
    assert links == [line[8:45].decode() for line in (folder / "sid_mismatches.txt").read_bytes().split(b"\n") if line]
    query = "SELECT tids.tid, tags.tag, val FROM tid_tag p, tids, tags WHERE tids.ROWID = p.tid AND tags.ROWID = p.tag"
    with taste_profile._database(folder / "lastfm_tags.db") as database:
        joined = sorted(database.execute(query))
    assert sorted(taste_profile.read_track_tags(folder / "lastfm_tags.db").itertuples(index=False, name=None)) == joined


@pytest.fixture
def beside_the_data(real_data, tmp_path, monkeypatch):
    (tmp_path / "resources").symlink_to(real_data)
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("beside_the_data")
def test_open_bandit_gives_the_counts_of_plain_pandas():
    with pytest.warns(AuditWarning, match="more than a fifth"):
        result = recaudit.audit("open-bandit.yaml")
    figures = result["exposure_summary"][["slots", "days", "click_pct", "item_gini", "artist_slot_gini"]].to_numpy()
    expected = [[10_000, 7, 0.46, 0.0408, 0.3497], [10_000, 7, 0.69, 0.6514, 0.5772]]
    assert figures == pytest.approx(np.array(expected), abs=5e-5)
    days = result["exposure_periods"].query("measure == 'item_gini'").groupby("recommender")["value"]
    assert [*days.min(), *days.max()] == pytest.approx([0.661, 0.077, 0.743, 0.107], abs=5e-4)
    row = result["comparisons"].query("group.str.startswith('0e077f')").iloc[0]
    assert (row["value"], row["against_value"], row["over"]) == (pytest.approx(21.2), pytest.approx(5.68), "days")
    assert result["checks"]["passed"].tolist() == [True, False]


@pytest.mark.usefixtures("beside_the_data")
def test_ebnerd_keeps_its_new_articles():
    with pytest.warns(AuditWarning, match="9,958 of the 10,848 slots"):
        result = recaudit.audit("ebnerd.yaml")
    row = result["exposure_summary"].iloc[0]
    assert row[["slates", "users_with_list", "slots", "history"]].tolist() == [1046, 38, 10_848, "earlier"]
    assert (len(result.data.items), result.slates["live"].clicks.sum()) == (3376, 1047)
    assert [row["item_gini"], 3376 * row["item_coverage"]] == pytest.approx([0.7704, 1403], abs=5e-5)


@pytest.mark.slow
def test_on_ml_100k_the_future_is_harder_than_a_random_split(real_data):
    config = {"recommenders": {"als": {"kind": "als"}}, "fits": 1, "accuracy": {"split": "time"}}
    row = recaudit.audit(real_data / "ml-100k/ml-100k.inter", **config)["accuracy"].iloc[0]
    assert (row["users"], row["ndcg"]) == (109, pytest.approx(0.19, abs=0.02))
