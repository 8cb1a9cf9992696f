"""The config that Snakemake hands over, as a plan."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from recaudit.config.load import parse
from recaudit.config.plan import Plan
from recaudit.config.text import refuse_repeated_keys
from recaudit.data.sources.located import SourceFiles
from recaudit.jobs.guard import ending_in_one_line
from recaudit.jobs.params import Params


def wants_demo(config: Mapping[str, Any], configfiles: Any) -> bool:
    """Snakemake would merge the demo into a user's config, so it is loaded only when there is none."""
    dataset = config.get("dataset")
    return not configfiles and not (isinstance(dataset, Mapping) and "source" in dataset)


@ending_in_one_line()
def read_config(config: Mapping[str, Any], configfiles: Iterable[Path], here: str) -> tuple[Plan, SourceFiles, Params]:
    for file in configfiles:
        refuse_repeated_keys(Path(file).read_bytes(), str(file))
    plan = Plan(parse(config))
    sources = SourceFiles(plan, synthetic=Path("resources", "synthetic", plan.config.name))
    return plan, sources, Params(sources, Path("results", plan.config.name), Path(here, "workflow", "scripts"))
