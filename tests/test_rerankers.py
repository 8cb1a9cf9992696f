"""One contract for every re-ranker, and then what is particular to each."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from recaudit import Slates
from recaudit.config.given import Given
from recaudit.config.remedies import METHODS, Rerank
from recaudit.errors import AuditError
from recaudit.measures.calibration import kl_miscalibration
from recaudit.measures.concentration import spread
from recaudit.recommenders.rerank import rerank

from tests import logs
from tests.test_recommenders import ALS, EXAMPLES, lists_of

EXAMPLE = str(EXAMPLES / "varied_artists.py")


@pytest.fixture(scope="module")
def candidates(small):
    return logs.lists(*lists_of(ALS, small, k=40))


def reranked(candidates, small, method, strength):
    return rerank(candidates, Rerank(method=method, strength=strength), small, 10, 0)


@pytest.fixture(params=[*METHODS, EXAMPLE], ids=lambda method: Path(method).stem)
def method(request):
    return request.param


@pytest.mark.parametrize("strength", [0, 1e-9])
def test_no_strength_changes_nothing(candidates, small, method, strength):
    assert logs.rows(reranked(candidates, small, method, strength)) == [row[:10] for row in logs.rows(candidates)]


def test_a_list_is_k_of_its_own_candidates_or_all_of_fewer(candidates, small, method):
    ragged = candidates.where(candidates.places <= candidates.rows % 41)
    before = logs.rows(ragged)
    found = logs.rows(reranked(ragged, small, method, 0.8))
    assert [len(set(ours) & set(row)) for ours, row in zip(found, before, strict=True)] == list(map(len, found))
    assert list(map(len, found)) == [min(10, len(row)) for row in before]
    assert found != [row[:10] for row in before] and logs.rows(ragged) == before


def test_the_threads_change_nothing(candidates, small, method, monkeypatch):
    expected = logs.rows(reranked(candidates, small, method, 0.5))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert logs.rows(reranked(candidates, small, method, 0.5)) == expected


def test_served_candidates_keep_their_slots_and_may_hold_new_releases(small, method):
    new, lists = (
        small.plays.shape[1],
        {"live": {"kind": "lists", "path": Given("l", logs.served(**{"listener-0000": ["new", "s000"]}))}},
    )
    data = logs.dataset(**logs.frames(), time="none", recommenders=lists)
    served = Slates.from_pairs([0] * 4, [new, 0, 60, 1], 600, np.array([1, 2, 4, 11]))
    found = reranked(served, data, method, 0.1)
    assert found.ranks.tolist() == [1, 2, 4] and new in found.items


def test_the_popularity_penalty_by_hand():
    data = logs.dataset(logs.pairs(**{f"u{n}": "a" + "b" * (n < 3) + "c" * (n < 7) for n in range(15)}))
    # Bonuses 0, 1/2 and 1/4 against relevances 1, 2/3 and 1/3.
    found = rerank(logs.lists([0, 1, 2]), Rerank(method="popularity", strength=0.5), data, 2, 0)
    assert logs.rows(found) == [[1, 0]]


def test_the_example_by_hand(small):
    """Items 0, 60 and 120 are of one artist."""
    found = rerank(logs.lists([0, 60, 120, 1, 2]), Rerank(method=EXAMPLE, strength=1), small, 4, 0)
    assert logs.rows(found) == [[0, 1, 2, 60]]


def own(function, small):
    return logs.rows(rerank(logs.lists([5, 6, 7], [8]), Rerank(method=Given("mine", function)), small, 2, 0))


def test_a_plugins_ties_keep_the_order_and_minus_infinity_bars(small):
    assert own(lambda *_: [1, 2, 2, 0], small) == [[6, 7], [8]]
    assert own(lambda *_: [-np.inf, -np.inf, -9, -np.inf], small) == [[7], []]


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ([1, 2], "each of the 4 candidates"),
        (None, "type object"),
        ([np.nan] * 4, "gave NaN"),
        (pd.Series(range(4))[::-1], "labels are in another order"),
    ],
)
def test_a_faulty_plugin_is_explained(small, scores, message):
    with pytest.raises(AuditError, match=f"mine: .*{message}"):
        own(lambda *_: scores, small)


def test_calibration_is_stecks_greedy_rule():
    frames = logs.frames(60, 80)
    frames["tags"] = pd.concat([frames["tags"], frames["tags"][::3].assign(tag="folk")]).drop_duplicates()
    data = logs.dataset(**frames)
    candidates, member = logs.lists(*lists_of(ALS, data, k=25)), data.tastes.membership.astype(float)
    found = logs.rows(reranked(candidates, data, "calibration", 0.7))
    for options, history, ours in zip(logs.rows(candidates), data.tastes.history.astype(float), found, strict=True):
        chosen = []
        for item in ours:
            values = {
                j: 0.3 * (1 - at / 25) / 10
                - 0.7 * np.log(2) * kl_miscalibration(history[None], member[[*chosen, j]].mean(axis=0)[None])[0]
                for at, j in enumerate(options)
                if j not in chosen
            }
            assert values[item] == pytest.approx(max(values.values()), abs=1e-6)
            chosen.append(item)


def test_lifting_providers_evens_out_their_reach(candidates, small):
    ginis = [spread(small, reranked(candidates, small, "providers", s))["artist_gini"] for s in (0, 0.5, 1)]
    assert ginis[0] > ginis[1] + 0.03 > ginis[2] + 0.06
