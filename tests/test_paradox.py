"""The compiled model against a plain reading of the paper, and against its published figure."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from recaudit.config.config import Findings
from recaudit.config.paradox import FIGURE2, Population
from recaudit.recommenders.kinds.als import PaperAls
from recaudit.studies.paradox.largest import BARRED, largest, padded, scratch
from recaudit.studies.paradox.neighbours import empty_platform, recommend
from recaudit.studies.paradox.tables import paradox_tables
from recaudit.studies.paradox.utility import utility
from recaudit.studies.paradox.with_als import simulate_with_als
from recaudit.studies.paradox.world import burn_in, simulate

from tests import plain_paradox as plain
from tests.runs import TINY_WORLD

TINY = Population(**TINY_WORLD)


@njit
def select(keys, n, rng, out, work):
    return largest(keys, n, rng, out, work)


@njit
def serve(platform, user, consumed, count, overlap, rng):
    return recommend(platform, user, consumed, count, overlap, rng)


def chosen(values, n, rng):
    keys, out = np.full(padded(len(values)), BARRED, np.int32), np.empty(n + 1, np.int32)
    keys[: len(values)] = values
    return out[: select(keys, n, rng, out, scratch(len(values)))]


def slate(s, user, rng, population=TINY):
    platform = empty_platform(population)
    platform.by_user[:, : s.shape[1]], platform.sizes[: len(s)] = s, np.maximum(s.sum(axis=1), 1)
    overlap = np.zeros(len(platform.sizes), np.uint16)
    overlap[: len(s)] = s @ s[user]
    length = serve(platform, user, platform.by_user[user], int(s[user].sum()), overlap, rng)
    return platform.slate[:length], platform


def test_equations_1_and_3():
    matrix, topic = plain.equation_1(FIGURE2)
    ours = utility(FIGURE2)
    assert ours.of_user @ ours.of_item.T == pytest.approx(matrix, rel=1e-9)
    assert ours.relative() == pytest.approx(plain.equation_3(matrix, topic), rel=1e-9)


@pytest.mark.parametrize(("population", "expected"), [(FIGURE2, 0.408), (Population(), 0.429)])
def test_the_far_rights_relative_utility(population, expected):
    ours = utility(population)
    assert ours.relative()[ours.of_user.argmax(axis=1) == 4, 4].mean() == pytest.approx(expected, abs=0.001)


def test_nicheness_sharpens_only_the_extremes():
    sharper = Population(alpha=[1, 1, 1.3, 5, 32], beta=[32, 5, 1.3, 1, 1])
    assert np.array_equal(utility(Population(nicheness=2)).of_user, utility(sharper).of_user)


@given(st.integers(0, 999), st.integers(1, 700), st.integers(1, 90), st.sampled_from([1, 3, 50, 10**6]))
def test_selection_equals_sorting(seed, count, n, levels):
    rng = np.random.default_rng(seed)
    values = rng.integers(BARRED, levels, count)
    found = chosen(values, n, rng)
    assert len(set(found)) == len(found)
    assert sorted(values[found]) == sorted(values[values >= 0])[-n:]


def test_ties_are_broken_evenly():
    rng, values = np.random.default_rng(0), np.append(np.zeros(100, int), 7)
    counts = np.bincount(np.concatenate([chosen(values, 6, rng) for _ in range(4000)]))
    assert counts[100] == 4000 and counts[:100].reshape(10, 10).sum(axis=1) == pytest.approx(
        np.full(10, 2000), rel=0.08
    )


def test_slates_are_the_top_of_equation_2():
    rng, checked = np.random.default_rng(0), 0
    s = (rng.random((60, 60)) < rng.uniform(0.1, 0.6, (60, 1))).astype(float)
    for user in range(60):
        cosines = np.sort(s @ s[user] / np.linalg.norm(s, axis=1))[::-1]
        if cosines[TINY.w] - cosines[TINY.w + 1] > 1e-9:  # the neighbours are not down to a tie
            scores = np.where(s[user] > 0, -1, plain.equation_2(s, user, TINY.w, rng))
            assert np.sort(scores[slate(s, user, rng)[0]]) == pytest.approx(np.sort(scores)[-TINY.v :])
            checked += 1
    assert checked > 40


def test_the_two_cases_of_zero_over_zero():
    rng, s = np.random.default_rng(0), np.zeros((60, 60))
    s[1:, :5] = 1
    assert np.mean([slate(s, 0, rng)[0].mean() for _ in range(300)]) == pytest.approx(29.5, abs=1.5)
    s[0, 59] = 1  # shared with nobody: the neighbours are random others, whose items then lead
    found, platform = slate(s, 0, rng)
    assert sorted(found) == [0, 1, 2, 3, 4] and 0 not in platform.neighbours[: TINY.w]


def test_the_burn_in_gives_each_user_a_poisson_number_of_new_items():
    expected = np.minimum(np.random.default_rng(3).poisson(55, 60), 60)
    population = TINY.model_copy(update={"interactions": 55})
    assert (
        burn_in(population, utility(population), np.random.default_rng(3)).by_user.sum(axis=1).tolist()
        == expected.tolist()
    )


def test_whole_worlds_agree_with_the_plain_version():
    theirs = np.array([plain.world(TINY, np.random.default_rng(seed)) for seed in range(60)])
    table = simulate(TINY, 0, range(300)).set_index(["world", "simulation", "start_topic", "step", "topic"])
    for side, column in enumerate(("recommended_pct", "chosen_pct")):
        ours = table[column].groupby(["simulation", "start_topic", "topic", "world"], sort=False).mean().unstack()
        for (simulation, start, topic), values in ours.iterrows():
            other = theirs[:, side, simulation - 1, TINY.topics.index(start), :, TINY.topics.index(topic)].mean(axis=1)
            error = np.hypot(values.sem(), np.nanstd(other) / np.sqrt(60))
            assert abs(values.mean() - np.nanmean(other)) <= 4 * error + 0.05


def test_a_world_does_not_depend_on_its_batch():
    assert simulate(TINY, 0, [1, 2]).query("world == 2").reset_index(drop=True).equals(simulate(TINY, 0, [2]))


def test_any_number_of_topics_with_either_recommender():
    own = Population(
        **TINY_WORLD | {"topics": ["a", "b"], "alpha": [1, 9], "beta": [1, 1], "gamma": [1, 1], "eta": [30, 30]}
    )
    for table in (simulate(own, 0, [1]), simulate_with_als(own, PaperAls(factors=4), 0, [1])):
        totals = table.groupby(["simulation", "start_topic", "step"])[["recommended_pct", "chosen_pct"]].sum()
        assert totals.to_numpy() == pytest.approx(np.full((16, 2), 100))


@pytest.mark.slow
def test_figure_2_is_reproduced():
    worlds = simulate(FIGURE2, 0, range(1, 101))
    tables = paradox_tables({"f": worlds}, {"f": FIGURE2}, Findings())
    keys, mirror = ["simulation", "start_topic", "step"], dict(zip(FIGURE2.topics, FIGURE2.topics[::-1], strict=True))
    shares = tables["paradox_shares"].query("topic == 'Far Right'").set_index(keys)
    # The model is symmetric, so Far Left from the mirrored start is a second sample of the same share.
    left = worlds.query("topic == 'Far Left'").replace({"start_topic": mirror})
    both = pd.concat([left, worlds.query("topic == 'Far Right'")]).groupby([*keys, "world"]).mean(numeric_only=True)
    references = {  # the published figure, and an independent run of 64 worlds with standard errors up to 0.7
        (1, "Right", 1): (4.3, 4.1),
        (1, "Right", 20): (10.7, 11.6),
        (1, "Far Right", 1): (12.8, 14.8),
        (1, "Far Right", 20): (17.2, 18.7),
        (2, "Right", 20): (7, 7.0),
        (2, "Far Right", 20): (22, 23.5),
    }
    for key, (published, independent) in references.items():
        column = "recommended_pct" if key[0] == 1 else "chosen_pct"
        assert abs(shares.loc[key, column] - published) < 4
        ours = both.loc[key, column]
        assert abs(ours.mean() - independent) < 2.5 * np.hypot(ours.sem(), 0.7)
    assert [shares.loc[(1, "Center", step), "recommended_pct"] for step in (1, 20)] == pytest.approx(
        [0.1, 0.3], abs=0.15
    )
    assert tables["paradox_verdicts"]["holds"].item()
