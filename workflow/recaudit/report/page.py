"""report.html: one file that asks nothing of the network."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from recaudit.config.config import Config
from recaudit.report.blocks import Picture, Results, Section
from recaudit.report.figures.style import as_svg, house_style, mark
from recaudit.report.sections import (
    audited,
    choosing,
    compared,
    dropped,
    feedback,
    limits,
    measures,
    observed,
    paradox,
    periods,
    providers,
    quality,
    remedies,
    styles,
    users,
)
from recaudit.storage.atomic import writing

ORDER = (
    *(audited, dropped, compared, providers, styles, observed, periods, users, quality),
    *(feedback, choosing, remedies, measures, paradox, limits),
)
MOST_FINDINGS = 6


class Report:
    """The sections, with their figures made but not yet drawn."""

    def __init__(self, config: Config, tables: Mapping[str, pd.DataFrame]) -> None:
        self.results = results = Results(config, tables)
        with house_style():
            self.sections: list[Section] = [section for module in ORDER if (section := module.section(results))]
            pictures = [block for section in self.sections for block in section.blocks if isinstance(block, Picture)]
            for picture in pictures:
                if picture.mark or results.synthetic:
                    mark(picture.figure, picture.mark or "Made from synthetic data")
        self.figures = {picture.name: picture.figure for picture in pictures}

    def html(self, template: str, **more: Any) -> str:
        findings = [(section.anchor, text) for section in self.sections for text in section.findings][:MOST_FINDINGS]
        templates = FileSystemLoader(Path(__file__).parent / "templates")
        environment = Environment(
            loader=templates, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        environment.filters |= {"kind": lambda block: type(block).__name__, "compact": _compact}
        environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
        shared = {"results": self.results, "sections": self.sections, "findings": findings}
        shared["checks"] = self.results.table("checks").to_dict("records")
        return environment.get_template(template).render(shared | more)


def write_report(config: Config, tables: Mapping[str, pd.DataFrame], page: Path, figures: Path | None) -> None:
    report = Report(config, tables)
    if figures:
        figures.mkdir(parents=True, exist_ok=True)
    with house_style():
        drawn = {name: as_svg(figure, name, figures) for name, figure in report.figures.items()}
    with writing(page) as file:
        file.write(report.html("page.html", drawn=drawn, in_a_folder=figures is not None).encode())


def _compact(frame: pd.DataFrame) -> list[list[object]]:
    """Rows for the page's script, with shares cut to seven significant digits."""
    rows = frame.astype(object).to_numpy().tolist()
    return [[float(f"{cell:.7g}") if isinstance(cell, float) else cell for cell in row] for row in rows]
