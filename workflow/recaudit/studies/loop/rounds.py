"""The feedback loop of Ferraro et al. (2019): recommend, add what users play, and retrain from scratch."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.compute.seeds import derive, round_seed
from recaudit.config.code import Code
from recaudit.config.feedback import Run, user_model
from recaudit.data.dataset import PICKS, Dataset, no_picks
from recaudit.data.log import typical_count
from recaudit.data.slates import Slates
from recaudit.measures.collector import Collector
from recaudit.plugins.users import own_label
from recaudit.recommenders.model import Model
from recaudit.recommenders.system import System
from recaudit.studies.loop.record import Record

# Both by scenario. What was taken is the loop's whole state, and holds whole numbers, so the split into jobs cannot
# change a result.
Taken = Mapping[str, Mapping[str, Any]]
Recorded = Mapping[str, Mapping[str, Any]]


def run_rounds(
    runs: Mapping[str, Run],
    system: System,
    data: Dataset,
    measure: Collector,
    seed: int,
    replicate: int,
    rounds: Iterable[int],
    taken: Taken,
) -> tuple[Recorded, Taken]:
    """These rounds of scenarios that have the same `training_key`, and so share each round's fit of `system`."""
    courses = {name: Course(run, system, data, measure, **taken.get(name, {})) for name, run in runs.items()}
    train = _training(next(iter(runs.values())), system, data, seed, replicate)
    for number in rounds:
        model = None
        for course in courses.values():
            log = course.log()
            learnt_from = data if course.run.stale else log
            model = model or train(learnt_from, number)
            course.play(model, learnt_from, log, number, round_seed(seed, replicate, number))
            del log, learnt_from  # before the next log is made
    recorded = {name: course.record.tables() | {"settled": course.settled} for name, course in courses.items()}
    return recorded, {name: {"counts": course.counts, "picks": course.picks} for name, course in courses.items()}


def _training(run: Run, system: System, data: Dataset, seed: int, replicate: int) -> Callable[[Dataset, int], Model]:
    """Round 1 is the audit's own fit."""
    if run.frozen:  # it is refolded in round 1 too, or the change of solver would pass for a trend
        fold_in = system.nth_fit(data, seed, replicate).fold_in(data.plays)
        return lambda log, number: fold_in(log.plays)

    def train(log: Dataset, number: int) -> Model:
        if number == 1:
            return system.nth_fit(data, seed, replicate)
        return system.settings.fit(log, round_seed(seed, replicate, number))

    return train


class Course:
    """One scenario. `counts` is how often each user has taken each item, and `picks` the same in order."""

    def __init__(
        self,
        run: Run,
        system: System,
        data: Dataset,
        measure: Collector,
        counts: csr_array | None = None,
        picks: pd.DataFrame | None = None,
    ) -> None:
        self.run, self.data, self.users, self.record = run, data, user_model(run.users), Record(data, measure)
        self.system = System(system.name, run.model, system.settled)  # with this scenario's repeats and re-ranker
        self.plays_added = run.plays_added or typical_count(data.plays)
        self.settled: dict[str, Any] = system.settled | {"plays_added": self.plays_added}
        if isinstance(run.users, Code):
            self.settled["users_label"] = own_label(run.users)
        self.counts = csr_array(data.plays.shape, dtype=np.float32) if counts is None else counts
        self.picks = no_picks() if picks is None else picks
        # Both cost much memory on a large log, so they are kept only if something reads them.
        self.keeps_picks = bool(run.plugins) or self.users.follows_the_log or measure.follows_the_log
        self.keeps_counts = self.keeps_picks or run.model.learns or not run.model.repeats or bool(run.model.rerank)

    def log(self) -> Dataset:
        if not self.counts.nnz:
            return self.data
        added = self.counts if self.plays_added == 1 else self.counts * np.float32(self.plays_added)
        return self.data.grown_to(self.data.plays + added, self.picks)

    def play(self, model: Model, learnt_from: Dataset, log: Dataset, number: int, seed: int) -> None:
        """One round: show the lists, let the users choose, measure, and keep what they took."""
        shown = self.system.serve(model, learnt_from, self.run.k, seed, heard=log.plays)
        shown = replace(shown, time=np.full(len(shown.lengths), number))
        seen = log if self.users.follows_the_log else self.data
        taken = self.users.choose(seen, shown, self.run.picks, derive(seed, "users"))
        self.record.add(number, log, shown, taken)
        self._keep(taken, number)

    def _keep(self, taken: Slates, number: int) -> None:
        if self.keeps_counts:
            new = taken.matrix(self.data.plays.shape[1])
            new.sum_duplicates()
            self.counts = self.counts + new
        if self.keeps_picks:
            rows = pd.DataFrame({"user": taken.users, "item": taken.items, "plays": self.plays_added, "round": number})
            self.picks = pd.concat([self.picks, rows.astype(PICKS)], ignore_index=True)
