"""A user's measure, as one of ours."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from recaudit.compute.stats import MIN_GROUP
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
        if hasattr(given, "schema"):  # a frame of Arrow's or of Polars'
            given = pa.table(given).to_pandas()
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
    return Measure(compute, {name: wording}, of_histories=True, follows_the_log=True)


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
    if len(keys) > MOST_GROUPS:
        raise plugin.fail(f"measure gave {len(keys):,} groups, and the limit is {MOST_GROUPS:,}.")
    if len(twice := keys["group"][keys.duplicated()]):
        raise plugin.fail(f"measure must name each group once, and gave '{twice.iloc[0]}' twice.")
    for grouping, groups in keys.groupby("grouping")["group"]:
        if _may_be_users(str(grouping), pd.Index(groups), data):
            raise plugin.fail(
                f"measure seems to give a value for each user ({grouping}), which no report may show. To have them "
                "averaged, give a NumPy array with a number for each slate. If they are no users, name the index "
                "after their column in data.items or data.users, or put a word before each number."
            )
    values = _numbers(plugin, given["value"].infer_objects())
    return dict(zip(keys.itertuples(index=False, name=None), values.tolist(), strict=True))


def _may_be_users(grouping: str, groups: pd.Index, data: Dataset) -> bool:
    """By their ids or their rows. Numbers match by chance, so the name of another numbered thing clears them."""
    if grouping == "user" or holds_user_ids(grouping, groups, data.log.users):
        return True
    if grouping in {*data.items, *data.users, *data.item_groups, "tag", "rank", "round"}:
        return False
    rows = pd.to_numeric(groups, errors="coerce")
    are_rows = len(groups) >= min(MIN_GROUP, len(data.log.users)) and rows.isin(range(len(data.log.users))).all()
    return are_rows or groups.isin(data.log.users).all()
