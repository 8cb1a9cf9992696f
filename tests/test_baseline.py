"""Mirror lists: they find nothing in lists with no bias, and a planted one at its size."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recaudit import audit
from recaudit.compute.sampling import sample_by_weight
from recaudit.config.config import Findings
from recaudit.data.grouping import Grouping
from recaudit.measures.collector import Collector
from recaudit.studies.exposure.gains import Comparison
from recaudit.studies.exposure.mirror import mirror
from scipy import stats

from tests import logs

FOUND = ["above", "below"]


def described(users, seed=0):
    """A log with skewed counts, countries for its items and plans and towns of 30 for its users."""
    frames = logs.frames(users, seed=seed)
    frames["plays"]["plays"] **= 2
    frames["items"]["country"] = [f"land {item % 7}" for item in range(len(frames["items"]))]
    data = logs.dataset(**frames)
    data.user_attributes["plan"] = pd.Categorical(np.array(["free", "paid", "family"])[np.arange(users) % 3])
    data.user_attributes["town"] = pd.Categorical(
        [f"town {user // 30}" if user < 600 else None for user in range(users)]
    )
    return data


def families(tables):
    """Whether each family has any finding."""
    verdicts = {
        "styles": tables["style_exposure"]["finding"],
        "providers": tables["artist_exposure"]["finding"],
        "attributes": tables["attribute_exposure"]["finding"],
        "user groups": tables["user_groups"].filter(like="_finding").stack(),
        "lift": pd.concat(
            [tables["exposure_summary"]["popularity_lift_finding"], tables["popularity_bands"]["finding"]]
        ),
    }
    return {family: found.isin(FOUND).any() for family, found in verdicts.items()}


@pytest.mark.parametrize(
    ("users", "audits"),
    [(30, 100), *(pytest.param(*size, marks=pytest.mark.slow) for size in [(100, 100), (300, 100), (2000, 60)])],
)
def test_unbiased_lists_give_a_finding_in_at_most_about_5_percent_of_audits(users, audits):
    """With no minimum effect, so that the intervals alone must hold. By chance, 5% can show as up to 9%."""
    data, rng, limits = described(users), np.random.default_rng(0), Findings(min_points=0, min_relative=0)
    found = [families(logs.exposure(data, {"own": logs.own_lists(data, rng)}, limits, seed)) for seed in range(audits)]
    assert pd.DataFrame(found).mean().max() <= 0.09


@pytest.mark.slow
def test_a_planted_gain_is_found_at_its_size_and_covered_about_95_percent_of_the_time():
    """Each audit draws 300 of 3,000 users. Three in ten get one more item, which they have not heard."""
    frames, rng = logs.frames(3000), np.random.default_rng(0)
    everyone = frames["plays"].query("item != 's239'").groupby("user").filter(lambda rows: len(rows) >= 10)
    frames["items"] = frames["items"].assign(country=lambda t: np.where(t["artist"] == "a59", "small", "large"))
    users, rows = everyone["user"].unique(), []

    def planted(plays):
        lists = logs.unbiased(plays, rng)
        slot = lists["rank"] == lists["user"].map(dict(zip(users, rng.integers(1, 11, len(users)), strict=True)))
        lists.loc[slot & (rng.random(len(lists)) < 0.3), "item"] = "s239"
        return lists

    own = pd.concat(logs.unbiased(everyone, rng) for _ in range(10)).merge(frames["items"]).merge(frames["tags"])
    truth = {"provider": 3 * (own["artist"] != "a59").mean(), "style": 3 * (own["tag"] != "folk").mean()}
    truth["attribute"] = truth["provider"]
    for seed in range(200):
        plays = everyone[everyone["user"].isin(rng.choice(users, 300, replace=False))]
        log = pd.concat([plays, logs.pairs(its_one_fan=["s239"]).assign(plays=1)])
        tables = audit(
            log, planted(plays), items=frames["items"], tags=frames["tags"], accuracy={"held_out": 0}, seed=seed
        )
        rows += [
            tables["artist_exposure"].query("artist == 'a59'").assign(family="provider"),
            tables["style_exposure"].query("style == 'folk'").assign(family="style"),
            tables["attribute_exposure"].query("value == 'small'").assign(family="attribute"),
        ]
    for family, found in pd.concat(rows).groupby("family"):
        covered = (found["gain_points_low"] < truth[family]) & (truth[family] < found["gain_points_high"])
        assert found["gain_points"].mean() == pytest.approx(truth[family], abs=0.15)
        assert 0.91 <= covered.mean() <= 0.985 and (found["finding"] == "above").mean() > 0.9


def test_a_bias_planted_for_one_group_of_users_is_found_there():
    frames = logs.frames(600)
    users = pd.DataFrame({"user": frames["plays"]["user"].unique(), "plan": ["free", "paid", "family"] * 200})
    lists = logs.unbiased(frames["plays"], np.random.default_rng(0))
    hits = logs.served(**{user: [f"s00{n}" for n in range(10)] for user in users["user"][::3]})
    lists = pd.concat([hits, lists[~lists["user"].isin(hits["user"])]])
    groups = audit(**frames, lists=lists, users=users)["user_groups"].query("attribute == 'plan'").set_index("group")
    assert groups.loc["free", ["popularity_lift_finding", "style_miscalibration_finding"]].tolist() == ["above"] * 2
    assert groups.loc[["paid", "family"], "excess_popularity_lift"].abs().max() < 0.04


def test_a_group_that_is_served_through_new_releases_is_not_said_to_lose():
    """The lists are unbiased, but for a newer item in place of each of the least popular ones."""
    frames = logs.frames()
    frames["items"]["country"] = ["se", "no"] * 60 + ["br"] * 120
    lists = logs.unbiased(frames["plays"], np.random.default_rng(0))
    lists["item"] = lists["item"].where(lists["item"] < "s120", "new " + lists["item"])
    tables = audit(**frames, lists=lists, accuracy={"held_out": 0})
    assert tables["attribute_exposure"].set_index("value")["finding"]["br"] == "new items are not described"
    assert not (tables["artist_exposure"]["finding"] == "below").any()
    new = frames["items"][120:].assign(item=lambda table: "new " + table["item"])
    frames["items"] = pd.concat([frames["items"], new])
    tables = audit(**frames, lists=lists, accuracy={"held_out": 0})
    assert set(tables["attribute_exposure"].query("attribute == 'country'")["finding"]) == {"none"}


@pytest.mark.parametrize("weights", [[6, 3, 1, 2], [1e12, 1e6, 1, 2], [1, 1, 1, 1]])
def test_items_are_drawn_by_plays_and_not_put_back(weights):
    expected, rows = np.zeros(4), 20_000
    for order in permutations(range(4), 3):
        left = [sum(w for item, w in enumerate(weights) if item not in order[:turn]) for turn in range(3)]
        expected[list(order)] += np.prod([weights[item] / rest for item, rest in zip(order, left, strict=True)])
    data = np.tile(np.float32(weights), rows)
    drawn = sample_by_weight(np.arange(rows + 1) * 4, data, np.full(rows, 3), np.random.default_rng(0))
    assert np.bincount(drawn % 4) / rows == pytest.approx(expected, abs=0.012)


@given(st.lists(st.tuples(st.lists(st.floats(1e-6, 1e12), max_size=9), st.integers(0, 9)), min_size=1, max_size=6))
def test_a_draw_holds_distinct_entries_of_its_own_row(rows):
    indptr = np.cumsum([0, *(len(weights) for weights, _ in rows)])
    counts, weights = np.minimum([count for _, count in rows], np.diff(indptr)), [w for row, _ in rows for w in row]
    drawn = sample_by_weight(indptr, np.array(weights, np.float32), counts, np.random.default_rng(0))
    assert len(set(drawn)) == len(drawn)
    assert (np.searchsorted(indptr, drawn, "right") - 1).tolist() == np.repeat(range(len(rows)), counts).tolist()


def test_a_mirror_list_is_as_long_as_its_list_and_a_short_history_stands_for_all_its_slots():
    data = logs.dataset(logs.pairs(u1="abcd", u2="e", u3="f"))
    found = mirror(data, logs.lists([0, 1], [0, 1, 2], []), Collector(), 0)
    assert [found.slots[:4].sum(), *found.slots[4:]] == pytest.approx([2, 3, 0])
    assert found.figures["item_coverage", "all", "all"] == 0.5


def test_the_interval_of_a_gain_matches_a_bootstrap_over_users(small):
    """With lists of unequal length, and half of the items in no group."""
    rng, (users, items) = np.random.default_rng(0), small.log.plays.shape
    lists = logs.lists(*(rng.choice(24, rng.integers(1, 11), replace=False) for _ in range(users)))
    grouping = Grouping.of("abc", np.arange(items) % 6 - 3)
    membership = grouping.membership
    shown = Comparison(small, lists, mirror(small, lists, Collector(), 0), np.empty((0, items)))
    found = shown.gains(grouping, Findings(), 1)
    listed = (lists.matrix(items) @ membership).toarray()
    mirrored = shown.mirror.weight[False][:, None] * (shown.mirror.chance[False] @ membership).toarray()

    def gain(sample):
        ours, theirs = listed[sample].sum(axis=0), mirrored[sample].sum(axis=0)
        return 100 * (ours / ours.sum() - theirs / theirs.sum())

    spread = np.std([gain(rng.integers(users, size=users)) for _ in range(3000)], axis=0)
    assert found["gain_points"].to_numpy() == pytest.approx(gain(slice(None)), abs=1e-4)
    assert (found["gain_points_high"] - found["gain_points"]).to_numpy() == pytest.approx(1.96 * spread, rel=0.05)


def test_an_item_that_chance_could_have_left_out_is_no_loser():
    """Each of 40 users has 20 items and a list of one. Nobody gets `t`, as happens by chance one time in eight."""
    names = "abcdefghijklmnopqrst"
    plays = logs.pairs(**{f"u{n}": names for n in range(40)})
    table = audit(plays, logs.served(**{f"u{n}": names[n % 19] for n in range(40)}))["artist_exposure"]
    row = table.set_index("artist").loc["t"]
    share = row["baseline_pct"] / 100
    binomial = stats.t.ppf(0.975, 39) * 100 * np.sqrt(share * (1 - share) / 40)
    assert row["gain_points_high"] - row["gain_points"] == pytest.approx(binomial, rel=0.1) and row["finding"] == "none"
