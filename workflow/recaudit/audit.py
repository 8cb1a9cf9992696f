"""The stages of an audit, in order. Each is one method here, and the rule of that name in `workflow/rules/`.

Under Snakemake, each job calls one of them. For `recaudit.audit`, `run` at the end calls them all. A stage imports its
own code, so that a job loads no more than it runs, and is run again only if that code has changed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

from recaudit.config.config import Config
from recaudit.config.plan import Plan
from recaudit.config.scenarios import describe

if TYPE_CHECKING:
    import numpy as np
    from pandas import DataFrame

    from recaudit.config.feedback import Run
    from recaudit.config.paradox import Population
    from recaudit.data.catalogue import Catalogue
    from recaudit.data.dataset import Dataset
    from recaudit.data.log import Filtering, Log
    from recaudit.data.slates import Slates
    from recaudit.data.tastes import Tastes
    from recaudit.recommenders.kind import Saved, Tuning
    from recaudit.recommenders.system import System
    from recaudit.studies.loop.rounds import Recorded, Taken

    Tables = dict[str, DataFrame]

Progress = Callable[[Iterable[Any], str], Iterable[Any]]  # passes on some steps, and shows how far they are


class Finished(NamedTuple):
    data: Dataset
    slates: dict[str, Slates]  # by recommender
    tables: Tables


class Audit:
    def __init__(self, config: Config, progress: Progress = lambda steps, label: steps) -> None:
        self.config, self.progress = config, progress

    # From files to a Dataset

    def download(self, download: Any, folder: Path) -> Path:
        from recaudit.data.download import fetch

        return fetch(download, folder)

    def synthesize(self, folder: Path) -> None:
        """Invents a log in the Million Song Dataset's file formats."""
        from recaudit.data.synthetic.files import write_synthetic

        source: Any = self.config.dataset
        write_synthetic(folder, source.users, self.config.seed)

    def filter_plays(self, folder: Path) -> tuple[Log, Filtering]:
        """Rows become a matrix of users × items. From here on, an id is a row or a column of it."""
        from recaudit.data.log import build_log, no_plays
        from recaudit.data.sources import module_of

        source = self.config.dataset
        if source.source == "files" and source.interactions is None:
            return no_plays()
        return build_log(module_of(source.source).interactions(source, folder), self.config.filter)

    def read_lists(self, system: System, log: Log) -> Saved:
        """What a live system served becomes slates. Users and items that only they hold will widen the log."""
        from recaudit.data.tables.lists import read_impressions

        file: Any = system.settings
        return read_impressions(file, f"recommenders.{system.name}", log, self.config.k, self.config.seed).save()

    def join_catalogue(self, folder: Path, log: Log, filtering: Filtering) -> tuple[Catalogue, DataFrame]:
        """Each item gets its artist, title, tags and attributes. The funnel counts what each step has lost."""
        from recaudit.data.catalogue import build_catalogue
        from recaudit.data.sources import module_of

        source = self.config.dataset
        return build_catalogue(log, filtering, module_of(source.source).metadata(source, folder, log))

    def join_users(
        self, log: Log, filtering: Filtering, catalogue: Catalogue, funnel: DataFrame
    ) -> tuple[DataFrame, DataFrame]:
        """The users' attributes, and the whole funnel."""
        from recaudit.data.users import join_users

        source = self.config.dataset
        return join_users(source.users if source.source == "files" else None, log, filtering, catalogue.credit, funnel)

    def find_tastes(self, log: Log, catalogue: Catalogue) -> Tastes:
        """Chooses the styles, and measures each user's taste for them."""
        from recaudit.data.tastes import build_tastes

        return build_tastes(log.plays, catalogue.tags, self.config.styles)

    def checksum_inputs(self, files: list[tuple[str, list[str]]]) -> Tables:
        from recaudit.data.checksums import checksums

        return {"inputs": checksums(files)}

    # From the Dataset to Models, and from those to Slates. A System is a recommender with its tuning and its fits.

    def tune(self, system: System, data: Dataset) -> Tuning:
        """Chooses the settings that the config leaves open."""
        return system.settings.tune(data.heard, self.config.accuracy, self.config.seed)

    def train(self, system: System, data: Dataset, numbers: range) -> Iterator[tuple[int, Saved]]:
        """The fits to the audited log, each from its own seed. All later stages share them."""
        can_be_saved = True
        for number in self.progress(numbers, f"fits of {system.name}"):
            saved = system.nth_fit(data.heard, self.config.seed, number).save() if can_be_saved else {}
            can_be_saved = bool(saved)
            yield number, saved

    def save_model(self, fit: Saved, log: Log, path: Path) -> None:
        """The factors of a fit, with their ids."""
        from recaudit.storage.factors import write_factors

        write_factors(path, fit, log)

    def recommend(self, system: System, data: Dataset, number: int = 1) -> dict[str, Slates]:
        """Every user's list under one fit, or the slates that were served. Each arm is named `<name>.<value>`."""
        from recaudit.compute.seeds import round_seed

        known = system.view(data)
        model = system.nth_fit(known, self.config.seed, number)
        arms = model.record() or {"": system.serve(model, known, self.config.k, round_seed(self.config.seed, number))}
        return {
            f"{system.name}.{arm}" if arm else system.name: its.for_all(len(data.log.users))
            for arm, its in arms.items()
        }

    def refit(self, system: System, data: Dataset) -> np.ndarray:
        """The slots that each item gets under each other fit. Who gains most under one fit can be chance."""
        import numpy as np

        others = (self.recommend(system, data, number)[system.name] for number in range(2, self.config.fits + 1))
        return np.array([np.bincount(slates.items, minlength=data.plays.shape[1]) for slates in others])

    # From Slates to tables

    def measure_exposure(
        self,
        data: Dataset,
        shown: Mapping[str, Slates],
        refits: Mapping[str, np.ndarray],
        trials: Mapping[str, DataFrame],
        funnels: Mapping[str, DataFrame],
    ) -> Tables:
        """Who is shown how much, and who bears it. The arguments are by recommender."""
        from recaudit.compute.tabular import stacked
        from recaudit.measures.collector import Collector
        from recaudit.studies.exposure.tables import Exposure

        config = self.config
        study = Exposure(data, Collector(config.measures), config.findings, config.tag_counting, config.seed)
        tables = study.tables(shown, refits)
        return tables | {"list_funnel": stacked(funnels, "recommender"), "tuning": stacked(trials, "recommender")}

    def observe(self, data: Dataset, shown: Mapping[str, Slates], served: list[str]) -> Tables:
        """Systems against each other, each period, and what was shown beside what people chose."""
        from recaudit.measures.collector import Collector
        from recaudit.studies.observed.estimates import Estimator
        from recaudit.studies.observed.over_time import period_tables
        from recaudit.studies.observed.systems import system_tables

        config = self.config
        if not config.measures:  # only a plug-in reads the ranks, and each part of the slates would copy them
            shown = {name: replace(slates, given_ranks=None) for name, slates in shown.items()}
        estimator = Estimator(data, Collector(config.measures), config.seed)
        tables = system_tables(estimator, shown, served, config.compare.against, config.findings)
        return tables | period_tables(estimator, shown, config.period, config.compare, config.findings)

    def test_accuracy(self, alike: list[System], data: Dataset, rivals: Mapping[str, System]) -> tuple[Tables, Saved]:
        """One fit without some of each user's items, and each of these systems' rows of the table `accuracy`."""
        from recaudit.studies.accuracy import HeldOut

        held_out = HeldOut(alike[0], data, self.config.accuracy, self.config.seed)
        saved = held_out.model.save()
        return {system.name: held_out.score(system, self.config.k, rivals) for system in alike}, saved

    def gather_accuracy(self, rows: Tables, order: Iterable[str]) -> Tables:
        import pandas as pd

        return {"accuracy": pd.concat([rows[name] for name in order], ignore_index=True)}

    def try_remedies(self, system: System, data: Dataset, held_out_fit: Saved) -> Tables:
        """Exposure against accuracy, for each re-ranker and strength."""
        from recaudit.measures.collector import Collector
        from recaudit.studies.accuracy import HeldOut
        from recaudit.studies.remedies import remedy_tables

        config = self.config
        held_out = HeldOut(system, data, config.accuracy, config.seed, held_out_fit)
        return remedy_tables(system, data, held_out, config.remedies, Collector(config.measures), config.k, config.seed)

    # Users respond, and their plays join the log

    def run_rounds(
        self, runs: Mapping[str, Run], system: System, data: Dataset, replicate: int, rounds: range, taken: Taken
    ) -> tuple[Recorded, Taken]:
        """Some rounds of the scenarios that share their fits, from what was `taken` in the rounds before."""
        from recaudit.measures.collector import Collector
        from recaudit.studies.loop.rounds import run_rounds

        steps = self.progress(rounds, f"rounds of {next(iter(runs))}, replicate {replicate}")
        return run_rounds(
            runs, system, data.heard, Collector(self.config.measures), self.config.seed, replicate, steps, taken
        )

    def gather_rounds(
        self, stretches: Iterable[tuple[int, Recorded]], scenarios: list[dict[str, Any]], items: DataFrame
    ) -> Tables:
        """Curves, trends and amplification, with intervals over replicates."""
        from recaudit.studies.loop.tables import feedback_tables

        return feedback_tables(stretches, scenarios, self.config.feedback.rounds, items, self.config.findings)

    def walk_new_users(self, system: System, data: Dataset) -> Tables:
        """New users follow several fits of the model, blindly or by taste."""
        from recaudit.studies.walks.tables import walk_tables

        return walk_tables(system, data.heard, self.config.walks, self.config.k, self.config.findings, self.config.seed)

    # The agent-based model, which needs no Dataset

    def simulate_worlds(self, population: Population, worlds: range) -> DataFrame:
        from recaudit.studies.paradox.world import simulate

        return simulate(population, self.config.seed, self.progress(worlds, "worlds"))

    def simulate_worlds_with_als(self, population: Population, worlds: range) -> DataFrame:
        from recaudit.studies.paradox.with_als import simulate_with_als

        steps = self.progress(worlds, "worlds with ALS")
        return simulate_with_als(population, self.config.paradox.als, self.config.seed, steps)

    def gather_worlds(self, worlds: Mapping[str, DataFrame], populations: Mapping[str, Population]) -> Tables:
        """Means and intervals over worlds, and whether the paradox holds."""
        from recaudit.studies.paradox.tables import paradox_tables

        return paradox_tables(worlds, populations, self.config.findings)

    # From tables to verdicts, and to the page

    def run_checks(self, tables: Mapping[str, DataFrame]) -> Tables:
        from recaudit.studies.checks import verdicts

        return {"checks": verdicts(self.config.checks, tables)}

    def write_report(self, tables: Mapping[str, DataFrame], page: Path, figures: Path | None = None) -> None:
        """With `figures`, each figure also goes into that folder."""
        from recaudit.report.page import write_report

        write_report(self.config, tables, page, figures)

    # That is all. The rest hands each stage's results to the next in one process, as the rules do with files.

    def run(self) -> Finished:
        """Every stage that the config asks for, up to the tables."""
        from recaudit.plugins.imports import forget_earlier_audits

        forget_earlier_audits()
        plan = Plan(self.config)
        with self._step("reading"):
            data, served, tables = self.read(plan)
        systems, trials = self._fit(plan, data, served)
        with self._step("exposure"):
            shown: dict[str, Slates] = {}
            for name in self.config.recommenders:
                shown |= self.recommend(systems[name], data)
            refits = {name: self.refit(systems[name], data) for name in plan.refitted}
            funnels = {name: served[plan.fitted_as(lists)]["funnel"] for name, lists in self.config.served.items()}
            tables |= self.measure_exposure(data, shown, refits, trials, funnels)
        if plan.observes:
            with self._step("comparisons and periods"):
                tables |= self.observe(data, shown, [name for name in shown if name.split(".")[0] in funnels])
        if plan.tested:
            tables |= self._accuracy_and_remedies(plan, data, systems)
        if plan.runs:
            tables |= self._loop(plan, data, systems)
        if plan.walked:
            with self._step("walks"):
                tables |= self.walk_new_users(systems[plan.walked], data)
        if plan.worlds:
            tables |= self._paradox(plan)
        if self.config.checks:
            tables |= self.run_checks(tables)
        return Finished(data, shown, tables)

    def read(self, plan: Plan) -> tuple[Dataset, dict[str, Saved], Tables]:
        """The stages of the target `data`. The second result is the served lists."""
        from recaudit.data.dataset import Dataset
        from recaudit.data.impressions import widened
        from recaudit.data.sources.located import SourceFiles
        from recaudit.recommenders.system import System

        with TemporaryDirectory() as scratch:
            files = SourceFiles(plan, synthetic=Path(scratch))
            for download in files.downloads.values():
                self.download(download, files.folder)
            if self.config.dataset.source == "synthetic":
                self.synthesize(files.folder)
            log, filtering = self.filter_plays(files.folder)
            served = {name: self.read_lists(System(name, plan.recommenders[name]), log) for name in plan.read}
            log = widened(log, served.values())
            catalogue, funnel = self.join_catalogue(files.folder, log, filtering)
            attributes, funnel = self.join_users(log, filtering, catalogue, funnel)
            tastes, inputs = self.find_tastes(log, catalogue), self.checksum_inputs(files.by_table())
        tables = {"data_funnel": funnel, "styles": tastes.table()} | inputs
        return Dataset(log, catalogue, tastes, attributes), served, tables

    def _fit(self, plan: Plan, data: Dataset, served: Mapping[str, Saved]) -> tuple[dict[str, System], Tables]:
        from recaudit.recommenders.system import System

        tunings, settled, fits = {}, {}, {name: {1: lists} for name, lists in served.items()}
        for name in self.progress([name for name in plan.fitted if name not in served], "fitting"):
            if (model := plan.recommenders[name]).needs_tuning:
                settled[name], tunings[name] = self.tune(System(name, model), data)
            numbers = range(1, plan.fits.get(name, 0) + 1)
            fits[name] = dict(self.train(System(name, model, settled.get(name)), data, numbers))
        first = {name: plan.fitted_as(model) for name, model in plan.recommenders.items()}
        systems = {
            name: System(name, plan.recommenders[name], settled.get(its), fits[its]) for name, its in first.items()
        }
        return systems, {name: tunings[first[name]] for name in self.config.recommenders if first[name] in tunings}

    def _accuracy_and_remedies(self, plan: Plan, data: Dataset, systems: Mapping[str, System]) -> Tables:
        rivals = {kind: systems[f"{kind}.rival"] for kind in plan.rivals}
        rows: Tables = {}
        for names in self.progress(plan.tested_together.values(), "accuracy"):
            scores, saved = self.test_accuracy([systems[name] for name in names], data, rivals)
            rows |= scores
            if plan.remedied in names:
                held_out_fit = saved
        tables = self.gather_accuracy(rows, plan.tested)
        if plan.remedied:
            with self._step("remedies"):
                tables |= self.try_remedies(systems[plan.remedied], data, held_out_fit)
        return tables

    def _loop(self, plan: Plan, data: Dataset, systems: Mapping[str, System]) -> Tables:
        loop, stretches = self.config.feedback, []
        for names, replicate in self.progress(
            product(plan.run_together.values(), range(1, loop.replicates + 1)), "loop"
        ):
            runs = {name: plan.runs[name].run for name in names}
            system = systems[plan.fitted_as(runs[names[0]].model)]
            recorded, _ = self.run_rounds(runs, system, data, replicate, range(1, loop.rounds + 1), {})
            stretches.append((replicate, recorded))
        return self.gather_rounds(stretches, [describe(*its) for its in plan.runs.items()], data.catalogue.items)

    def _paradox(self, plan: Plan) -> Tables:
        worlds, populations = {}, {}
        for name, batch in self.progress(plan.worlds.items(), "paradox"):
            simulate = self.simulate_worlds_with_als if batch.with_als else self.simulate_worlds
            populations[name] = plan.populations[batch.scenario]
            worlds[name] = simulate(populations[name], range(1, batch.total + 1))
        return self.gather_worlds(worlds, populations)

    @contextmanager
    def _step(self, label: str) -> Iterator[None]:
        """Progress of something that cannot be counted."""
        yield from self.progress([None], label)
