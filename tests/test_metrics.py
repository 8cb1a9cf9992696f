"""Each metric against a case worked by hand, and against other toolkits where the definitions agree."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recaudit import audit
from recaudit.compute.stats import FRACTION, LIFT, UNBOUNDED, finding, gini, mean_interval, summarise
from recaudit.config.config import Findings
from recaudit.data.popularity import item_bands, user_types
from recaudit.data.slates import position_weights
from recaudit.errors import AuditError
from recaudit.measures import concentration, popularity
from recaudit.measures.accuracy import accuracy, split
from recaudit.measures.calibration import js_miscalibration, kl_miscalibration
from recaudit.recommenders.kinds.als import PaperAls
from scipy import stats
from scipy.sparse import csr_array, csr_matrix
from scipy.spatial.distance import jensenshannon

from tests import logs


def test_concentration_by_hand():
    amounts = np.array([3, 1, 0, 0])
    assert gini(amounts) == 0.625
    assert concentration.coverage(amounts) == 0.5
    assert concentration.entropy(amounts) == pytest.approx(0.811278)
    assert concentration.lorenz(amounts, np.array([0.5, 0.75, 1])).tolist() == [0, 0.25, 1]
    assert concentration.top_share(np.array([101] + [1] * 99)) == pytest.approx(0.505)
    assert position_weights(np.array([1, 3, 7])).tolist() == [1, 0.5, 1 / 3]


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=50).filter(any))
def test_gini_is_half_the_relative_mean_difference(values):
    x = np.array(values)
    assert gini(x) == pytest.approx(np.abs(x[:, None] - x).mean() / x.mean() / 2)
    assert concentration.entropy(x) == pytest.approx(stats.entropy(x, base=2))


def test_an_artist_reaches_a_user_once():
    items = pd.DataFrame({"item": list("abcde"), "artist": list("WWXYZ")})
    data = logs.dataset(logs.pairs(u="abcdef", v="a", w="a"), items)
    found = concentration.spread(data, logs.lists([0, 1], [0, 2], [1, 5]))
    assert found == pytest.approx(
        {
            "artist_gini": 0.625,
            "artist_coverage": 0.5,
            "item_coverage": 4 / 6,
            "item_gini": 4 / 9,
            "artist_slot_gini": 0.65,
        }
    )


def test_miscalibration_by_hand():
    history, listed = np.array([[0.5, 0.5, 0], [1, 0, 0]]), np.array([[1.0, 0, 0], [1, 0, 0]])
    assert kl_miscalibration(history, listed) == pytest.approx([0.5 * np.log2(0.5 / 0.995) + 0.5 * np.log2(100), 0])
    assert js_miscalibration(history, listed) == pytest.approx(jensenshannon(history, listed, 2, axis=1) ** 2)


def test_popularity_by_hand():
    assert item_bands(np.array([2, 4, 1, 3, 1, 3, 2, 2, 1, 1])).tolist() == [1, 0, 2, 1, 2, 1, 1, 1, 2, 2]
    assert user_types(np.arange(10)).tolist() == [0, 0, 1, 1, 1, 1, 1, 1, 2, 2]
    assert popularity.lift_terms(np.array([0.1, 0.3]), np.array([0.4, 0.2])).mean() == pytest.approx(0.5)


def test_the_lift_interval_matches_a_bootstrap_over_users():
    rng = np.random.default_rng(0)
    heard = rng.gamma(2, 0.05, 800)
    listed = heard + rng.gamma(2, 0.05, 800)
    draws = rng.integers(800, size=(4000, 800))
    expected = np.quantile(listed[draws].mean(axis=1) / heard[draws].mean(axis=1) - 1, [0.025, 0.975])
    assert list(mean_interval(popularity.lift_terms(heard, listed), "x", LIFT).values())[1:] == pytest.approx(
        expected, abs=0.008
    )


def test_intervals_are_students():
    values = np.array([1.0, 2, 6])
    expected = stats.t.interval(0.95, 2, 3, stats.sem(values))
    assert list(mean_interval(values, "x", UNBOUNDED).values())[1:] == pytest.approx(expected)
    table = summarise(pd.DataFrame({"g": list("aaab"), "x": [*values, 5]}), ["g"], {"x": UNBOUNDED})
    assert table.loc[0, ["x_low", "x_high"]].tolist() == pytest.approx(expected)
    assert table.loc[1, ["x_low", "x_high"]].isna().all()


def test_simultaneous_intervals_are_bonferronis_and_none_leaves_its_range():
    values = np.array([0.1, 0.2, 0.6])
    wide = list(mean_interval(values, "x", UNBOUNDED, tests=5).values())[3:]
    assert wide == pytest.approx(stats.t.interval(0.99, 2, 0.3, stats.sem(values)))
    assert list(mean_interval(values, "x", FRACTION, tests=5).values()) == pytest.approx([0.3, 0, 0.95724, 0, 1], 1e-4)


def test_a_finding_needs_an_interval_and_a_size():
    table = pd.DataFrame(
        {"d": [3, -3, 3, 0.4, 3, 3], "d_low": [2, -4, -1, 0.3, 2, np.nan], "d_high": [4, -2, 7, 0.5, 4, np.nan]}
    )
    found = finding(table, "d", pd.Series([10, 10, 10, 1, 50, 10]), Findings())
    assert found.tolist() == ["above", "below", "none", "none", "none", "no interval"]


def test_accuracy_by_hand():
    relevant = csr_array(np.array([[1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]]))
    found = accuracy(logs.lists([0, 1], [], [2]), relevant, 2)
    assert [found[key] for key in ("recall", "ndcg", "users", "users_without_list")] == [0.5, 0.5, 2, 1]
    found = accuracy(logs.lists([3, 2, 1, 0], [], []), relevant, 3)
    assert [found["recall"], found["ndcg"]] == pytest.approx([0.25, 0.5 / (1 + 1 / np.log2(3)) / 2])


def test_the_split_is_a_seeded_partition_with_no_taste_for_low_ids():
    plays = csr_array(np.vstack([np.ones((2000, 10)), np.eye(10)[:1]]), dtype=np.float32)
    train, test = split(plays, 0.2, 0)
    assert (train + test != plays).nnz == 0
    assert np.diff(test.indptr).tolist() == [2] * 2000 + [0]
    assert test.sum(axis=0) == pytest.approx(np.full(10, 400), rel=0.15)
    assert (split(plays, 0.2, 0)[1] != test).nnz == 0 < (split(plays, 0.2, 1)[1] != test).nnz


def test_accuracy_and_concentration_agree_with_irspack(small):
    irspack = pytest.importorskip("irspack")
    train, test = split(small.log.plays, 0.2, 0)
    model = PaperAls(factors=8).fit(small.cut_to(train), 0)
    lists = model.recommend(train, 10, False, 0)
    peer = irspack.TopPopRecommender(csr_matrix(train)).learn()
    peer.get_score_block = lambda begin, end: (model.user_factors[begin:end] @ model.item_factors.T).astype(float)
    theirs = irspack.Evaluator(csr_matrix(test), cutoff=10).get_score(peer)
    ours, slots = accuracy(lists, test, 10), np.bincount(lists.items, minlength=train.shape[1])
    assert [ours["recall"], ours["ndcg"]] == pytest.approx([theirs["recall"], theirs["ndcg"]])
    assert gini(slots) == pytest.approx(theirs["gini_index"])
    assert concentration.entropy(slots) * np.log(2) == pytest.approx(theirs["entropy"])
    assert np.count_nonzero(slots) == theirs["appeared_item"]


def by_hand(**config):
    """u1 plays a 6 times and c twice; u2 plays b and d once. Item d has no artist."""
    items = pd.DataFrame({"item": list("abcd"), "artist": ["X", "X", "Y", None], "country": ["SE", "se", "NO", None]})
    tags = pd.DataFrame({"item": list("aabc"), "tag": ["rock", "pop", "Rock", "pop"], "weight": [100, 0, 5, 5]})
    plays = logs.pairs(u1="ac", u2="bd").assign(plays=[6, 2, 1, 1])
    return audit(plays, logs.served(u1="ab", u2="ad"), items=items, tags=tags, accuracy={"held_out": 0}, **config)


@pytest.fixture(scope="module")
def worked():
    return by_hand()


def test_artist_shares_by_hand(worked):
    table = worked["artist_exposure"]
    assert table[["artist", "rank", "users_reached", "listeners"]].to_numpy().tolist() == [
        ["X", 1, 2, 2],
        ["Y", 2, 0, 1],
    ]
    assert table["listened_pct"].tolist() == pytest.approx([700 / 9, 200 / 9])
    assert table["recommended_pct"].tolist() == [100, 0]
    assert table["baseline_pct"].tolist() == pytest.approx([200 / 3, 100 / 3])  # both histories, whole


def test_tag_shares_count_every_tag_of_an_item_even_at_weight_zero(worked):
    table = worked["tag_exposure"]
    assert table["tag"].tolist() == ["pop", "rock"]
    assert table["listened_pct"].tolist() == pytest.approx([800 / 15, 700 / 15])
    assert table["recommended_pct"].tolist() == pytest.approx([40, 60])
    assert worked["exposure_bands"][["kind", "entities", "listened_mean_pct"]].iloc[0].tolist() == [
        "tag",
        2,
        pytest.approx(50),
    ]


@pytest.mark.parametrize(
    ("rule", "listened", "recommended"),
    [("once", [8, 7], [2, 3]), ("weight", [605, 10], [205, 0]), ("strong", [6], [2])],
)
def test_each_way_of_counting_tags_by_hand(rule, listened, recommended):
    tables = by_hand(tag_counting={"rule": rule})
    for column, amounts in {"listened_pct": listened, "recommended_pct": recommended}.items():
        assert tables["tag_exposure"][column].tolist() == pytest.approx(100 * np.array(amounts) / sum(amounts))
    assert tables["tag_countings"].set_index("rule")["entities"].to_dict() == {"once": 2, "weight": 2, "strong": 1}


def test_a_rule_under_which_no_tag_counts_is_refused():
    with pytest.raises(AuditError, match="the greatest weight is 100"):
        by_hand(tag_counting={"rule": "strong", "min_weight": 101})


def test_style_and_attribute_shares_by_hand(worked):
    styles = worked["style_exposure"].set_index("style").loc[["rock", "pop", "other"]]
    assert styles["listened_pct"].tolist() == [62.5, 12.5, 25]
    assert styles["baseline_pct"].tolist() == [50, 25, 25]
    assert styles["recommended_pct"].tolist() == [75, 0, 25]
    countries = worked["attribute_exposure"].assign(value=lambda t: t["value"].str.upper()).set_index("value")
    assert countries["recommended_pct"].to_dict() == {"(UNKNOWN)": 25, "NO": 0, "SE": 75}
    assert countries["artists_unlisted"].to_dict() == {"(UNKNOWN)": 0, "NO": 1, "SE": 0}


def test_position_weighted_concentration_by_hand(worked):
    table, second = worked["concentration"].set_index(["recommender", "level", "weighting"]), 1 / np.log2(3)
    assert table.loc[("served", "item", "position"), "gini"] == pytest.approx(gini(np.array([2, second, 0, second])))
    assert table.loc[("(listening)", "item", "plays"), "gini"] == pytest.approx(0.4)


def test_user_groups_are_means_over_their_members_and_small_ones_are_hidden():
    frames = logs.frames(200, 60)
    ids = frames["plays"]["user"].unique()
    users = pd.DataFrame(
        {
            "user": ids,
            "plan": ["free"] * 120 + ["paid"] * 70 + ["staff"] * 10,
            "town": np.char.mod("t%d", np.arange(200) % 50),
        }
    )
    lists = logs.served(**{user: ["s000", "s001"] for user in ids})
    groups = audit(**frames, lists=lists, users=users)["user_groups"].set_index("group")
    assert groups.query("attribute == 'town'")["users"].to_dict() == {"(smaller groups)": 200}
    table = groups.query("attribute == 'plan'")
    assert table["users"].to_dict() == {"free": 120, "(smaller groups)": 80}
    assert table["includes"].tolist() == ["", "paid"]
    share = frames["plays"].groupby("item").size() / 200
    free = frames["plays"][frames["plays"]["user"].isin(ids[:120])]
    heard = free["item"].map(share).groupby(free["user"]).mean().mean()
    assert table.loc["free", "popularity_lift"] == pytest.approx(share[["s000", "s001"]].mean() / heard - 1, rel=1e-5)
