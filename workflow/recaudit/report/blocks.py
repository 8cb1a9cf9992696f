"""What a section is made from, and what it is made of. All text is plain: the template escapes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from recaudit.config.config import Config
from recaudit.recommenders.kind import Kind
from recaudit.studies.observed.systems import is_control

NEWNESS = {"new": "new items", "not new": "items that have plays", "filtered out": "items that the filter dropped"}


@dataclass(frozen=True)
class Results:
    config: Config
    tables: Mapping[str, pd.DataFrame]

    def table(self, name: str, **equal: Any) -> pd.DataFrame:
        """The rows with these values; no rows if the audit has no such table."""
        table = self.tables.get(name, pd.DataFrame())
        for column, value in equal.items() if len(table) else ():
            table = table[table[column].isin(value if isinstance(value, list) else [value])]
        return table

    def row(self, name: str, **equal: Any) -> pd.Series:
        return self.table(name, **equal).iloc[0]

    @cached_property
    def recommenders(self) -> dict[str, Kind]:
        """With one for each arm of a file, whose names have a dot."""
        names = self.table("exposure_summary").get("recommender", self.config.recommenders)
        return {name: self.config.recommenders[name.split(".")[0]] for name in names}

    @cached_property
    def lead(self) -> str:
        """The recommender that the findings speak of: production lists if there are any, and not their control.

        Of a file's arms it is the largest.
        """
        against, files = set(self.table("comparisons").get("against", [])), list(self.config.recommenders)
        summary = self.table("exposure_summary")
        slots = dict(zip(summary.get("recommender", []), summary.get("slots", []), strict=True))

        def order(name: str) -> tuple[int, ...]:
            is_other = name in against or ("." in name and is_control(name))
            return not self.recommenders[name].is_served, is_other, files.index(name.split(".")[0]), -slots.get(name, 0)

        return min(self.recommenders, key=order)

    @property
    def has_baseline(self) -> bool:
        return self.row("exposure_summary", recommender=self.lead)["history"] != "none"

    @cached_property
    def labels(self) -> dict[str, str]:
        """Of the measures."""
        words = self.table("measures")
        return dict(zip(words["measure"], words["label"].str.replace("{artist}", self.artist), strict=True))

    def titles(self, rows: pd.DataFrame) -> pd.Series:
        """What to call each row's figure, from its grouping, its group and any measure."""
        names = self.table("artist_exposure", recommender=self.lead).set_index("artist_id")["artist"]
        group = rows["group"].mask(rows["grouping"] == "artist", rows["group"].map(names)).fillna(rows["group"])
        titles = rows["grouping"].replace({"artist": self.artist}) + " “" + group.astype("str").str.slice(stop=60) + "”"
        titles = titles.mask(rows["grouping"] == "new", rows["group"].map(NEWNESS).fillna(titles))
        if "measure" not in rows:
            return titles
        label = rows["measure"].map(self.labels).astype("str")
        return label.where(
            rows["grouping"] == "all", titles.where(rows["measure"] == "share_pct", label + ", " + titles)
        )

    @property
    def artist(self) -> str:
        return {"files": "provider", "movielens-small": "film"}.get(self.config.dataset.source, "artist")

    @property
    def levels(self) -> dict[str, str]:
        """What to call each level of the catalogue. Where each item is its own provider, one level says it all."""
        size = self.row("data_funnel", step="audited")
        return {"artist": self.artist} | ({} if size["artists"] == size["items"] else {"item": "item"})

    @property
    def synthetic(self) -> bool:
        return self.config.dataset.source == "synthetic"

    @property
    def rule(self) -> str:
        limits = self.config.findings
        return (
            f"A difference counts as a finding if it is at least {limits.min_points:g} points and "
            f"{limits.min_relative:.0%} of its baseline, and its interval is clear of zero. The intervals are "
            "simultaneous: wide enough that all of one kind hold together 95% of the time."
        )


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Picture:
    name: str
    figure: Figure
    caption: str
    mark: str = ""  # replaces the mark that the dataset gives its figures


@dataclass(frozen=True)
class Grid:
    caption: str
    columns: Mapping[str, Any]  # heading → one value per row

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*([str(cell) for cell in cells] for cells in self.columns.values()), strict=True))

    @property
    def numeric(self) -> list[bool]:
        """Which columns to align to the right."""
        starts = ([str(cell)[:1] in "0123456789+−–" for cell in cells] for cells in self.columns.values())
        return [at > 0 and all(column) for at, column in enumerate(starts)]


@dataclass(frozen=True)
class Lookup:
    """A table that the reader can search and sort. Its first column is the name."""

    name: str
    caption: str
    frame: pd.DataFrame


@dataclass(frozen=True)
class Verbatim:
    summary: str
    text: str


Block = str | list[str] | Heading | Picture | Grid | Lookup | Verbatim


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    blocks: list[Block]
    findings: list[str] = field(default_factory=list)  # for the top of the page
    warnings: list[str] = field(default_factory=list)  # for above the findings: what limits them gravely
