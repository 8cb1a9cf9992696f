"""A user's measure, as one of ours."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from recaudit.config.code import Code
from recaudit.data.attributes import holds_user_ids
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.measures.measure import ByGroup, Measure, Value, Wording
from recaudit.plugins.plugin import Joint, Plugin

JOINT = Joint("Measure", {"measure": "data, slates"})
MOST_GROUPS = 10_000  # each is a row in every round
SHAPES = "a number, an array with a number for each slate, or numbers by group"


def own_measure(name: str, code: Code) -> Measure:
    plugin = Plugin(code, JOINT)

    def compute(data: Dataset, slates: Slates) -> dict[str, Value]:
        if not len(slates.items):
            return {name: {}}
        given = plugin.call(data, slates)
        if isinstance(given, Mapping | pd.Series | pd.DataFrame):
            return {name: _by_group(plugin, given, data)}
        values = _numbers(plugin, given)
        if values.shape not in ((), slates.lengths.shape):
            raise plugin.fail(
                f"measure must give {SHAPES}. There are {len(slates.lengths):,} slates, and it gave "
                f"shape {values.shape}."
            )
        return {name: values if values.ndim else float(values)}

    wording = Wording(plugin.text("label", name), plugin.text("meaning", ""))
    return Measure(compute, {name: wording}, follows_the_log=True)


def _numbers(plugin: Plugin, given: Any) -> np.ndarray:
    values = np.asarray(np.nan if given is pd.NA else given)
    if values.dtype.kind not in "biuf":
        raise plugin.fail(f"measure must give {SHAPES}, and gave {type(given).__name__} with values of {values.dtype}.")
    return values.astype(np.float64)


def _by_group(plugin: Plugin, given: Any, data: Dataset) -> ByGroup:
    """From a mapping, from a Series whose index is named after the grouping, or from tidy rows."""
    if not isinstance(given, pd.DataFrame):
        series = pd.Series(given, dtype=None if len(given) else float)
        grouping = " and ".join(str(name or "group") for name in series.index.names)
        groups = [", ".join(map(str, key)) if isinstance(key, tuple) else key for key in series.index]
        given = pd.DataFrame({"grouping": grouping, "group": groups, "value": series.array})
    if set(given.columns) != {"grouping", "group", "value"}:
        raise plugin.fail(f"a table from measure needs just the columns grouping, group and value, not {list(given)}.")
    keys = given[["grouping", "group"]].astype("str").fillna("(unknown)")
    for grouping, groups in keys.groupby("grouping")["group"]:
        is_by_row = len(groups) == len(data.log.users) and set(groups) == set(map(str, range(len(groups))))
        if grouping == "user" or is_by_row or holds_user_ids(str(grouping), pd.Index(groups), data.log.users):
            raise plugin.fail(
                "measure gave a value for each user, which no report may show. To have them averaged, give a NumPy "
                "array with a number for each slate."
            )
    if len(keys) > MOST_GROUPS or keys.duplicated().any():
        raise plugin.fail(
            f"measure must name each group once, and at most {MOST_GROUPS:,}. It gave {len(keys):,} rows."
        )
    values = _numbers(plugin, given["value"].infer_objects())
    return dict(zip(keys.itertuples(index=False, name=None), values.tolist(), strict=True))
