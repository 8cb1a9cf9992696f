"""What `recaudit.audit` returns."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from recaudit.audit import Audit, Finished
from recaudit.config.config import Config
from recaudit.errors import AuditError, nearest
from recaudit.storage.recommendations import as_tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from recaudit.report.page import Report


class ByName(dict[str, Any]):
    def __missing__(self, name: str) -> Any:
        raise KeyError(
            f"There is no '{name}'. {nearest(str(name), self)} The loop, the walks, the remedies and the paradox run "
            "only if they are asked for, as in feedback=True."
        )


class Result(ByName):
    """The tables, by name. `data` and `slates` are what a plug-in would be given, to try one out on."""

    def __init__(self, config: Config, finished: Finished) -> None:
        super().__init__(finished.tables)
        self.config, self.data, self.slates = config, finished.data, ByName(finished.slates)

    @property
    def figures(self) -> dict[str, "Figure"]:
        """Each figure of the report, by name, as Matplotlib's."""
        return ByName(self._report.figures)

    def recommendations(self, recommender: str) -> pd.DataFrame:
        """Its lists, with ids as text, as in recommendations/<recommender>.parquet."""
        return pa.concat_tables(as_tables(self.slates[recommender], self.data.log)).to_pandas()

    def write_report(self, path: str | PathLike[str] = "report.html") -> Path:
        """One page that needs no other file. Into a folder, it goes as report.html."""
        page = Path(path).expanduser()
        page = page / "report.html" if page.is_dir() or not page.suffix else page
        if page.suffix.lower() not in (".html", ".htm"):
            raise AuditError(f"{page}: the report is a web page, so its name must end in .html.")
        Audit(self.config).write_report(self, page)
        return page

    @cached_property
    def _report(self) -> "Report":
        from recaudit.report.page import Report

        return Report(self.config, self)

    def _repr_html_(self) -> str:
        return self._report.html("summary.html", figures=self.figures)

    def __repr__(self) -> str:
        kind = "synthetic " if self.config.dataset.source == "synthetic" else ""
        return f"<{kind}audit of {', '.join(self.config.recommenders)}, with the tables {', '.join(self)}>"

    def __getstate__(self) -> dict[str, Any]:
        """Tables get passed on, so a pickle leaves out `data` and `slates`, which hold the users' ids."""
        return {"config": self.config}
