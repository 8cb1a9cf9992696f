"""Takes every measure of some slates. The audit, its mirror lists, the remedies and each round all call this."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from recaudit.compute.stats import MIN_GROUP
from recaudit.config.code import Code
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.errors import AuditError
from recaudit.measures import NAMES, concentration
from recaudit.measures.measure import Measure, Value
from recaudit.plugins.measure import own_measure

ALL = "all"  # the grouping and the group of a figure that has none
KEYS = ["measure", "grouping", "group"]
COLUMNS = [*KEYS, "value"]
Row = tuple[str, str, str, float]


class Measured(NamedTuple):
    values: dict[str, Any]  # as the measures gave them
    rows: list[Row]  # with the mean over the slates that are not empty in place of each array

    @property
    def overall(self) -> dict[str, float]:
        return {name: value for name, grouping, _, value in self.rows if grouping == ALL}


class Collector:
    """Our measures, and then the user's."""

    def __init__(self, own: Mapping[str, Code] | None = None) -> None:
        self.measures: list[Measure] = [import_module(f"recaudit.measures.{name}").MEASURE for name in NAMES]
        self.own = own or {}
        if taken := [name for measure in self.measures for name in measure.wording if name in self.own]:
            raise AuditError(f"measures.{taken[0]}: a built-in measure has this name. Give yours another.")
        self.measures += [own_measure(name, code) for name, code in self.own.items()]
        self.follows_the_log = any(measure.follows_the_log for measure in self.measures)

    def __call__(self, data: Dataset, slates: Slates, of: str = "shown") -> Measured:
        """`of` is `shown`, `consumed` or `mirror`. The last two are the users' own doing, so a few users' are blank."""
        filled, hidden = slates.lengths > 0, self.hidden(data, slates, of)
        values: dict[str, Value] = {}
        rows: list[Row] = []
        for measure in self.measures:
            if measure.of_mirror or of != "mirror":
                values |= (found := measure.compute(data if measure.follows_the_log else data.audited, slates))
                its = [row for name, value in found.items() for row in rows_of(name, value, filled)]
                rows += [(*row[:3], np.nan) if row[0] in hidden else row for row in its]
        return Measured(values, rows)

    def hidden(self, data: Dataset, slates: Slates, of: str = "shown") -> set[str]:
        return self.telling(of) if are_few(data, slates) else set()

    def telling(self, of: str) -> set[str]:
        """The figures that would tell what a few users have done."""
        telling = (measure for measure in self.measures if measure.of_histories or of != "shown")
        return {name for measure in telling for name in measure.wording} - {"list_length"}

    @property
    def grow_with_size(self) -> list[str]:
        """The figures that may differ between more slates and fewer of one system. Of a plug-in, that is not known."""
        return [*concentration.MEASURE.wording, *self.own]

    def table(self) -> pd.DataFrame:
        """The table `measures`."""
        rows = [(name, *words, name in self.own) for its in self.measures for name, words in its.wording.items()]
        return pd.DataFrame(rows, columns=["measure", "label", "meaning", "is_plugin"])


def are_few(data: Dataset, slates: Slates) -> bool:
    """Whether a figure of their users' own doing would single somebody out."""
    return not slates.anonymous and slates.people < MIN_GROUP <= data.plays.shape[0]


def rows_of(name: str, value: Value, filled: np.ndarray) -> list[Row]:
    if isinstance(value, dict):
        return [(name, grouping, group, number) for (grouping, group), number in value.items()]
    if isinstance(value, np.ndarray):
        counted = value[filled & ~np.isnan(value)]
        value = counted.mean(dtype=np.float64) if len(counted) else np.nan
    return [(name, ALL, ALL, float(value))]
