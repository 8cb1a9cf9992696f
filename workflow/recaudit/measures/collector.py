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
from recaudit.measures import NAMES
from recaudit.measures.measure import Measure, Value
from recaudit.plugins.measure import own_measure

ALL = "all"  # the grouping and the group of a figure that has none
COLUMNS = ["measure", "grouping", "group", "value"]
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
        filled = slates.lengths > 0
        reached = np.count_nonzero(filled) if slates.owners is None else len(np.unique(slates.owners[filled]))
        are_few = reached < MIN_GROUP <= data.plays.shape[0]
        values: dict[str, Value] = {}
        rows: list[Row] = []
        for measure in self.measures:
            if measure.of_mirror or of != "mirror":
                values |= (found := measure.compute(data if measure.follows_the_log else data.audited, slates))
                its = [row for name, value in found.items() for row in _rows(name, value, filled)]
                is_telling = are_few and (measure.of_histories or of != "shown") and "list_length" not in found
                rows += [(*row[:3], np.nan) for row in its] if is_telling else its
        return Measured(values, rows)

    def table(self) -> pd.DataFrame:
        """The table `measures`."""
        rows = [(name, *words, name in self.own) for its in self.measures for name, words in its.wording.items()]
        return pd.DataFrame(rows, columns=["measure", "label", "meaning", "is_plugin"])


def _rows(name: str, value: Value, filled: np.ndarray) -> list[Row]:
    if isinstance(value, dict):
        return [(name, grouping, group, number) for (grouping, group), number in value.items()]
    if isinstance(value, np.ndarray):
        counted = value[filled & ~np.isnan(value)]
        value = counted.mean(dtype=np.float64) if len(counted) else np.nan
    return [(name, ALL, ALL, float(value))]
