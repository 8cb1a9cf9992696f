"""The stand-in: tuned on the log, and free of the counts' unit."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from recaudit import audit
from recaudit.config.config import Accuracy
from recaudit.measures.accuracy import split
from recaudit.recommenders.als import tuning
from recaudit.recommenders.als.tuning import Point, climb, tune
from recaudit.recommenders.kinds.als import Als

from tests import logs


def hill(top, noise):
    """Scores of 400 users that fall with the distance from `top`."""

    def score(point):
        distance = abs(point.alpha - top[0]) + abs(point.penalty - top[1])
        return 0.5 - 0.01 * distance + noise * np.random.default_rng(point).standard_normal(400)

    return score


def test_the_search_climbs_a_clear_slope_and_says_if_it_could_not_finish():
    assert climb(hill((5, 6), 0.01), Point(2, 2), Point(9, 9))[::2] == ((5, 6), "")
    assert climb(hill((8, 2), 0.01), Point(6, 2), Point(9, 9))[::2] == ((8, 2), tuning.UNFINISHED)
    assert climb(hill((9, 9), 0.01), Point(1, 1), Point(12, 12))[::2] == ((6, 6), tuning.UNFINISHED)


def test_the_search_does_not_follow_noise():
    best, scores, _ = climb(hill((3, 3), 1), Point(3, 3), Point(9, 9))
    assert best == (3, 3) and max(scores.values()) > scores[best]


def test_tuning_never_sees_the_items_of_the_accuracy_test(small, monkeypatch):
    seen, fit, score = [], tuning.fit_als, tuning.recall_and_ndcg
    monkeypatch.setattr(tuning, "fit_als", lambda m, plays, seed: seen.append(plays) or fit(m, plays, seed))
    monkeypatch.setattr(tuning, "recall_and_ndcg", lambda lists, rows, k: seen.append(rows) or score(lists, rows, k))
    tune(Als(factors=8), small.log, Accuracy(held_out=0.3), 7)
    hidden = split(small.log.plays, 0.3, 7)[1]
    assert len(seen) >= 14 and not any((plays * hidden).nnz for plays in seen)
    assert not (seen[0] * seen[1]).nnz and (seen[0] + seen[1] + hidden != small.log.plays).nnz == 0


@pytest.mark.parametrize(("given", "free"), [({"alpha": 3}, "regularization"), ({"regularization": 7}, "alpha")])
def test_only_what_is_left_open_is_tuned(small, given, free):
    found = tune(Als(factors=8, **given), small.log, Accuracy(), 0)
    assert found.settled.items() >= given.items() and found.trials[free].is_unique and len(found.trials) >= 3
    assert found.trials.query("chosen")[free].item() == found.settled[free]


def test_with_both_set_only_the_unit_is_found(small):
    found = tune(Als(alpha=3, regularization=7), replace(small.log, plays=5 * small.plays), Accuracy(), 0)
    assert found.settled == {"typical_plays": 5} and found.trials.empty


def test_the_accuracy_test_can_be_turned_off_without_changing_the_model(small):
    with_test, without = (tune(Als(factors=8), small.log, Accuracy(held_out=part), 0) for part in (0.2, 0))
    pd.testing.assert_frame_equal(with_test.trials, without.trials)


def test_the_tuned_model_beats_the_papers():
    tables = audit(**logs.frames(), recommenders={"als": {"kind": "als"}, "paper": {"kind": "als"} | logs.PAPER})
    ndcg = tables["accuracy"].set_index("recommender")["ndcg"]
    assert ndcg["als"] > max(ndcg["paper"], ndcg["popular"]) + 0.03


def test_a_log_too_small_to_tune_says_so_and_its_model_still_knows_tastes():
    tables = audit(logs.pairs(u1="abc", u2="abc", u3="ab", v1="xyz", v2="xyz", v3="xyz", v4="xy"), k=1)
    assert tables["tuning"]["note"].str.startswith("too small to tune").all() and tables["tuning"]["ndcg"].isna().all()
    reached = tables["artist_exposure"].query("recommender == 'als'").set_index("artist")["users_reached"]
    assert reached[list("abc")].sum() == 3


@pytest.mark.parametrize("factor", [200_000, 0.001])
def test_any_unit_gives_the_same_conclusions(factor):
    frames = logs.frames(200, 80)
    plain, scaled = audit(**frames), audit(**frames | {"plays": frames["plays"].eval("plays = plays * @factor")})
    pd.testing.assert_frame_equal(plain["exposure_summary"], scaled["exposure_summary"], atol=0.002)
    for name, key in {"artist_exposure": "artist", "style_exposure": "style"}.items():
        ours, theirs = (t[name].set_index(["recommender", key])["gain_points"].sort_index() for t in (plain, scaled))
        assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), abs=0.11)  # rounding can move a slot or two
    assert plain["style_exposure"]["finding"].equals(scaled["style_exposure"]["finding"])
