"""From an Audit to file names, inputs and parameters. The rules only name what is here."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from recaudit.config.audit import Audit
from recaudit.config.recommenders import first_fitted_alike, fit_settings, needs_tuning
from recaudit.config.scenarios import loop_scenarios, paradox_scenarios, refitted, tested_for_accuracy
from recaudit.data import sources
from recaudit.fingerprint import fingerprint, module_path
from recaudit.jobs.resources import SMALL, Sizing
from recaudit.jobs.sources import Sources, files_of
from recaudit.jobs.stretches import stretches
from recaudit.recommenders import kinds

EXPOSURE = (
    "artist_exposure tag_exposure exposure_bands exposure_summary concentration lorenz popularity_bands "
    "style_exposure attribute_exposure user_groups list_funnel tag_countings tuning"
)
LOOP = (
    "scenarios feedback_rounds feedback_curves feedback_trends tracked_items "
    "style_amplification style_curves style_findings"
)
WALKS = "walks walk_findings"
PARADOX = "paradox_scenarios paradox_shares paradox_verdicts paradox_utility"


class Plan:
    def __init__(self, audit: Audit, scripts: Path) -> None:
        self.audit, self.scripts, self.root = audit, scripts, f"results/{audit.name}"
        self.log, self.catalogue, self.tastes = (self.work(f"{part}.zip") for part in ("log", "catalogue", "tastes"))
        self.libraries = " ".join(map(version, ("numpy", "scipy", "numba", "implicit")))  # they decide last digits
        self.sources = Sources(audit, self.root)
        self.sizing = Sizing(self.log, self.sources.rows())
        self.runs, self.tested = loop_scenarios(audit), tested_for_accuracy(audit)
        self.populations = paradox_scenarios(audit.paradox)
        self.with_als = list(self.populations)[: min(1, audit.paradox.als_worlds)]
        self.recommenders, self.refitted = audit.recommenders | self.tested, refitted(audit)
        # A sweep point that changes the fit is tuned too. Its name has a dot, so it is no recommender's.
        swept = {name: planned.run.model for name, planned in self.runs.items() if planned.role == "sweep"}
        self.to_tune = {name: model for name, model in (audit.recommenders | swept).items() if needs_tuning(model)}

    def work(self, name: str) -> str:
        return f"{self.root}/work/{name}"

    def tables(self, names: str) -> list[str]:
        return [f"{self.root}/tables/{name}.{kind}" for name in names.split() for kind in ("parquet", "csv")]

    def log_file(self, job: str) -> str:
        return f"{self.root}/logs/{job}.log"

    def timing(self, job: str) -> str:
        return f"{self.root}/benchmarks/{job}.tsv"

    def factors(self, name: str) -> str:
        return f"{self.root}/models/{name}.npz"

    def lists(self, name: str) -> str:
        return f"{self.root}/recommendations/{name}.parquet"

    def tuning(self, model: Any) -> dict[str, str]:
        """The input that settles a model, if it needs one. Models that are fitted alike share that of the first."""
        if not needs_tuning(model):
            return {}
        return {"tuning": self.work(f"tuning/{first_fitted_alike(model, self.to_tune)}.zip")}

    def targets(self) -> dict[str, list[str]]:
        audit, remedies = self.audit, self.audit.remedies
        remedied = bool(self.tested and remedies.recommender and remedies.methods)
        walks = bool(audit.has_tags and audit.walks.recommender and audit.walks.per_style)
        saved = [self.factors(name) for name, model in audit.recommenders.items() if model.kind in kinds.FACTOR_KINDS]
        exposure = f"{EXPOSURE} {'accuracy' * bool(self.tested)} {'remedies' * remedied}"
        return {
            "data": self.tables("data_funnel inputs styles"),
            "exposure": [*self.tables(exposure), *saved, *map(self.lists, audit.recommenders)],
            "feedback": self.tables(f"{LOOP * bool(self.runs)} {WALKS * walks}"),
            "paradox": self.tables(PARADOX * bool(self.populations)),
            "report": [f"{self.root}/report.html"],
        }

    def all_tables(self) -> list[str]:
        tables = f"{self.root}/tables/"
        return [f for files in self.targets().values() for f in files if f.startswith(tables) and f.endswith("parquet")]

    def code(self, script: str, *modules: str) -> str:
        """Snakemake sees no edit to imported code unless a hash of it is among a rule's params."""
        return f"{fingerprint(self.scripts / f'{script}.py', *map(module_path, modules))} {self.libraries}"

    def source_code(self, script: str) -> str:
        return self.code(script, sources.MODULES[self.audit.dataset.source])

    def system(self, script: str, model: Any, fit_only: bool = False) -> dict[str, Any]:
        """A recommender as a parameter: its settings, its code and its files."""
        return {
            "settings": fit_settings(model) if fit_only else model.model_dump(mode="json"),
            "code": self.code(script, *kinds.modules(model)[: 1 if fit_only else None]),
            "stamps": [self.sources.stamps[file] for file in files_of(model)],
        }

    def needed_by(self, model: Any, always_catalogue: bool = False) -> dict[str, Any]:
        described = {"catalogue": self.catalogue, "tastes": self.tastes}
        inputs = {"log": self.log, "files": [str(file) for file in files_of(model)]} | self.tuning(model)
        return inputs | (described if always_catalogue or kinds.needs_catalogue(model) else {})

    def recommend_inputs(self, wildcards: Any) -> dict[str, Any]:
        model = self.recommenders[wildcards.recommender]
        trained = {"factors": self.factors(wildcards.recommender)} if model.kind in kinds.FACTOR_KINDS else {}
        return self.needed_by(model) | trained

    def rounds(self, scenario: str, replicate: int | str, total: int) -> list[str]:
        length = self.audit.feedback.rounds_per_job or (30 if self.sizing.guessed_rows < SMALL else 10)
        return stretches(self.work(f"feedback/{scenario}/{replicate}"), total, length)

    def all_rounds(self) -> list[str]:
        loop = self.audit.feedback
        replicates = range(1, loop.replicates + 1)
        return [file for name in self.runs for r in replicates for file in self.rounds(name, r, loop.rounds)]

    def round_inputs(self, wildcards: Any) -> dict[str, Any]:
        previous = self.rounds(wildcards.scenario, wildcards.replicate, int(wildcards.first) - 1)[-1:]
        return self.needed_by(self.runs[wildcards.scenario].run.model, always_catalogue=True) | {"previous": previous}

    def round_work(self, wildcards: Any) -> tuple[Any, int, int]:
        run, last = self.runs[wildcards.scenario].run, int(wildcards.last)
        return run.model, last - int(wildcards.first) + 1, run.picks * last

    def all_worlds(self) -> list[str]:
        paradox = self.audit.paradox
        totals = {f"neighbours/{name}": paradox.worlds for name in self.populations}
        totals |= {f"als/{name}": min(paradox.als_worlds, paradox.worlds) for name in self.with_als}
        folders = {self.work(f"paradox/{name}"): total for name, total in totals.items()}
        return [file for folder, total in folders.items() for file in stretches(folder, total, paradox.worlds_per_job)]

    def world_need(self, wildcards: Any) -> tuple[float, float]:
        p, worlds = self.populations[wildcards.scenario], int(wildcards.last) - int(wildcards.first) + 1
        steps = p.users * p.interactions + p.steps * (len(p.topics) * p.blind_walks + p.choosing_walks)
        return 4 * p.users * (p.users + sum(p.eta)) / 1e6, worlds * steps * (p.users + sum(p.eta)) * 2e-8
