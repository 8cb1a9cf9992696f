# The paths that depend on the config, and what the wildcards stand for.

from pathlib import Path
from typing import Any

from recaudit.config.feedback import Run
from recaudit.config.plan import Worlds
from recaudit.jobs.resources import Size, memory, minutes
from recaudit.jobs.stretches import span_of, stretches
from recaudit.recommenders.kind import Kind

ENVIRONMENT = "../envs/recaudit.yaml"
audit = plan.config


def results(path: str) -> str:
    return f"results/{audit.name}/{path}"


size = Size(results("work/log.zip"), sources.rows(), sources.slots())


def tables(*names: str) -> list[str]:
    return [results(f"tables/{name}.{kind}") for name in names for kind in ("parquet", "csv")]


def source_files(files: list[Path]) -> list[str]:
    """A download has a receipt in its place, so that Snakemake never deletes the file."""
    return [results(f"work/downloads/{file.name}.checked") if sources.downloads else str(file) for file in files]


def recommender(wildcards: Any) -> Kind:
    return plan.recommenders[wildcards.recommender]


def run_together(wildcards: Any) -> dict[str, Run]:
    return {name: plan.runs[name].run for name in plan.run_together[wildcards.scenario]}


def looped(wildcards: Any) -> Kind:
    return plan.runs[wildcards.scenario].run.model


def span(wildcards: Any) -> int:
    return int(wildcards.last) - int(wildcards.first) + 1


def tuning(model: Kind) -> list[str]:
    return [results(f"work/tuning/{plan.fitted_as(model)}.zip")] if model.needs_tuning else []


def fits(model: Kind, first: int, last: int) -> list[str]:
    """The files that hold these of a model's fits, or its served lists."""
    name = plan.fitted_as(model)
    if model.is_served:
        return [results(f"work/served/{name}/1-1.zip")]
    files = stretches(results(f"work/fits/{name}"), plan.fits.get(name, 0), 5 if size.is_small else 1)
    return [file for file in files if first <= span_of(file)[-1] and span_of(file)[0] <= last]


def rounds(scenario: str, replicate: int | str, last: int) -> list[str]:
    length = audit.feedback.rounds_per_job or (30 if size.is_small else 10)
    return stretches(results(f"work/feedback/{scenario}/{replicate}"), last, length)


def worlds(batch: Worlds) -> list[str]:
    folder = results(f"work/paradox/{'als' if batch.with_als else 'neighbours'}/{batch.scenario}")
    return stretches(folder, batch.total, audit.paradox.worlds_per_job)


def catalogue_for(*models: Kind) -> dict[str, str]:
    described = {"catalogue": results("work/catalogue.zip"), "tastes": results("work/tastes.zip")}
    return described if any(model.needs_catalogue for model in models) else {}


def own_files(*parts: Kind | Run, plugins: Any = ()) -> dict[str, Any]:
    """The user's tables and code that these recommenders or runs need. Only a plug-in may see the users' attributes."""
    plugins = [*(code for part in parts for code in part.plugins), *(c for c in plugins if not isinstance(c, str))]
    files = sources.of(*(table for part in parts for table in getattr(part, "tables", [])), *plugins)
    return {"files": list(map(str, files))} | ({"users": results("work/users.zip")} if plugins else {})


def tested_together(wildcards: Any) -> dict[str, Kind]:
    return {name: plan.tested[name] for name in plan.tested_together[wildcards.recommender]}


def rivals(wildcards: Any) -> dict[str, Kind]:
    return plan.rivals if recommender(wildcards).is_served else {}


def gained(wildcards: Any) -> int:
    """The most items that each user has taken by the end of a stretch, in all of its scenarios."""
    return int(wildcards.last) * sum(run.picks for run in run_together(wildcards).values())
