"""No fit is done twice, and sharing one changes no number."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from recaudit import audit
from recaudit.compute.seeds import round_seed
from recaudit.recommenders.als import model as als
from recaudit.recommenders.als import tuning
from recaudit.recommenders.kinds.knn import Knn

from tests import logs, runs
from tests.loops import loop_tables

COUNTING = """
import zlib
import numpy as np
class Recommender:
    def __init__(self, noise={1: 20}):
        self.noise = noise[1]
    def fit(self, plays, seed):
        with open("fits.txt", "a") as file:
            print(seed, zlib.crc32(plays.toarray()), file=file)
        self.row = plays.sum(axis=0).A1 + np.random.default_rng(seed).random(plays.shape[1]) * self.noise
    def scores(self, users):
        return np.tile(self.row, (len(users), 1))
"""
SCENARIOS = {
    "paper": {"recommender": "a"},
    "unheard": {"recommender": "b"},
    "blind": {"recommender": "b", "users": "random"},
    "short": {"recommender": "a", "users": "position", "k": 5},
}


def study(model, **more):
    return {
        "recommenders": {"a": model, "b": model | {"repeats": False}},
        "fits": 3,
        "remedies": {"strengths": [0.5], "candidates": 20},
        "feedback": {"rounds": 3, "replicates": 2, "scenarios": SCENARIOS},
    } | more


def test_in_a_whole_study_no_als_is_fitted_twice_and_the_loop_is_that_of_scenarios_run_alone(monkeypatch):
    fits, fit = Counter(), als.fit_als

    def counted(settings, plays, seed):
        fits[settings.fit_key, plays.toarray().tobytes(), seed] += 1
        return fit(settings, plays, seed)

    for module in (als, tuning):
        monkeypatch.setattr(module, "fit_als", counted)
    model = {"kind": "als", "factors": 4, "iterations": 2, "alpha": 2, "regularization": 1, "typical_plays": 1}
    config = study(model, walks={"steps": 2, "fits": 4}, sweep={"settings": {"frozen": [True], "k": [10]}})
    result = audit(**logs.frames(120, 60), **config)
    # 4 fits and the held-out one; then 2 later rounds × 2 replicates of 4 scenarios, 2 replays and 1 with no feedback.
    assert set(fits.values()) == {1} and len(fits) == 5 + 2 * 2 * 7
    for name, table in loop_tables(result.data, result.config).items():
        pd.testing.assert_frame_equal(table, result[name], check_exact=True)


def test_the_rivals_of_several_served_lists_share_their_fit(monkeypatch):
    fits, fit, frames = [], Knn.fit, logs.frames(40, 40)
    monkeypatch.setattr(Knn, "fit", lambda self, data, seed: fits.append(seed) or fit(self, data, seed))
    lists = logs.unbiased(frames["plays"], np.random.default_rng(0))
    outcomes = {name: {"outcomes": frames["plays"]} for name in "xy"}
    audit(**frames, lists={"x": lists, "y": lists}, recommenders=outcomes | {"knn": {"kind": "knn"}}, fits=2)
    assert len(fits) == len(set(fits)) == 3


def test_served_lists_with_other_outcomes_are_not_taken_for_the_same(put):
    put("served.csv", "user,item,rank", "u,a,1")
    weeks = {item: {"kind": "lists", "path": "served.csv", "outcomes": logs.pairs(u=item)} for item in "ab"}
    table = audit(logs.pairs(u="ab"), recommenders=weeks)["accuracy"].set_index("recommender")
    assert table.loc[["a", "b"], "recall"].tolist() == [1, 0]


class Fixed:
    def __init__(self, scores):
        self.row = [scores[0], scores[1]]

    def fit(self, plays, seed):
        pass

    def scores(self, users):
        return [self.row] * len(users)


def test_options_arrive_as_given_and_any_difference_in_them_is_another_fit():
    rows = [[np.inf, 0], [-np.inf, 0], {0: 1, 1: 2}, np.array([2, 1]), np.array([1, 2])]
    mine = {f"r{n}": {"kind": "python", "path": Fixed, "options": {"scores": row}} for n, row in enumerate(rows)}
    result = audit(logs.pairs(u="ab"), recommenders=mine, k=1)
    assert [result.recommendations(name)["item"].item() for name in mine] == list("abbab")


class Chancy:
    def fit(self, plays, seed):
        self.rng, self.items = np.random.default_rng(seed), plays.shape[1]

    def scores(self, users):
        return self.rng.random((len(users), self.items))


def test_a_plugin_that_draws_in_its_scores_gives_each_list_as_after_a_fresh_fit():
    result = audit(**logs.frames(40, 40), **study({"kind": "python", "path": Chancy}))
    first = np.random.default_rng(round_seed(0)).random(result.data.plays.shape).argmax(axis=1)
    assert result.slates["a"].items[::10].tolist() == first.tolist()
    assert result["accuracy"]["ndcg"][0] == result["accuracy"]["ndcg"][1] == result["remedies"]["ndcg"][0]
    pd.testing.assert_frame_equal(loop_tables(result.data, result.config)["feedback_rounds"], result["feedback_rounds"])


@pytest.mark.slow
def test_the_workflow_fits_a_plugin_as_often_as_python_does_and_never_twice(put, tmp_path):
    put("mine.py", COUNTING)
    mine = {"kind": "python", "path": "mine.py", "options": {"noise": {1: 30, 2: np.inf}}}
    config = runs.small_config(tmp_path, **study(mine), paradox={"worlds": 0})
    runs.snakemake(tmp_path, config, "data", "exposure", "feedback")
    by_jobs = (tmp_path / "fits.txt").read_text().splitlines()
    assert len(by_jobs) == len(set(by_jobs)) == 4 + 2 * 2 * 7
    runs.snakemake(tmp_path, config | {"fits": 2, "remedies": {"strengths": [0.3]}}, "exposure")
    assert (tmp_path / "fits.txt").read_text().splitlines() == by_jobs
    runs.snakemake(tmp_path, config)
    runs.assert_as_written(audit(**config), tmp_path / "results" / "t")
    assert sorted((tmp_path / "fits.txt").read_text().splitlines()[len(by_jobs) :]) == sorted(by_jobs)


@pytest.mark.parametrize(
    "change",
    [
        "Recommender.__reduce__ = None",
        "Recommender.__getstate__ = lambda self: {'row': 0 * self.row}",
        "Recommender.row = property(lambda self: ROW, lambda self, row: globals().update(ROW=row))",
    ],
    ids=["cannot be pickled", "loses its state", "keeps it in a global"],
)
def test_a_plugin_that_a_pickle_does_not_hold_gives_the_same_tables(put, change):
    put("plain.py", COUNTING)
    put("odd.py", COUNTING, change)
    frames, loop = logs.frames(40, 40), {"rounds": 2, "replicates": 2}
    plain, odd = (
        audit(**frames, **study({"kind": "python", "path": path}, feedback=loop)) for path in ("plain.py", "odd.py")
    )
    for name in plain.keys() - {"inputs", "scenarios"}:
        pd.testing.assert_frame_equal(plain[name], odd[name], check_exact=True, obj=name)
