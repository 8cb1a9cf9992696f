"""The sign-off: each rule of `checks` against the tables. What cannot be checked has failed."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from recaudit.config.live import Check
from recaudit.data.reader.keep import comparable
from recaudit.errors import nearest

COLUMNS = ["check", "table", "where", "column", "at_least", "at_most", "rows", "value", "passed", "reason"]


def verdicts(checks: list[Check], tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Of several rows, `value` is the worst."""
    rows = []
    for check in checks:
        where = ", ".join(f"{column} = {' or '.join(values)}" for column, values in check.where.items())
        limits = {"at least": check.at_least, "at most": check.at_most}
        rule = " and ".join(f"{words} {limit:g}" for words, limit in limits.items() if limit is not None)
        name = check.name or f"{check.column} in {check.table}{f' ({where})' if where else ''} is {rule}"
        count, value, reason = _judge(check, tables)
        rows.append((name, check.table, where, check.column, *limits.values(), count, value, not reason, reason))
    return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(["at_least", "at_most", "value"], float))


def failures(checks: pd.DataFrame) -> list[str]:
    return [f"A check failed: {row.check}. {row.reason}" for row in checks[~checks["passed"]].itertuples()]


def _judge(check: Check, tables: Mapping[str, pd.DataFrame]) -> tuple[int, float, str]:
    """The rows that it matches, its value, and why it fails if it does."""
    if check.table not in tables:
        return 0, np.nan, f"This audit has no table '{check.table}'. {nearest(check.table, tables)}"
    table = tables[check.table]
    if table.empty:
        return 0, np.nan, f"The table '{check.table}' has no rows in this audit."
    for column in (*check.where, check.column):
        if column not in table:
            return 0, np.nan, f"The table has no column '{column}'. {nearest(column, table.columns)}"
    if check.table == "exposure_periods":
        table = _with_zeros(table, check.where.get("group"))
    for column, wanted in check.where.items():
        cells, listed = pd.Index(table[column].astype("str")), pd.Index(wanted, dtype="str")
        if table[column].dtype.kind in "biuf":  # `1.0` is `1`, but an id is matched as it is spelt
            cells, listed = comparable(cells), comparable(listed)
        if len(absent := listed.difference(cells)):
            hint = nearest(absent[0], cells.dropna().unique()[:20])
            return 0, np.nan, f"No row is left that has the {column} '{absent[0]}'. {hint}"
        table = table[cells.isin(listed)]
    if table[check.column].dtype.kind not in "biuf":
        return len(table), np.nan, f"'{check.column}' holds no numbers."
    values = table[check.column].to_numpy(float, na_value=np.nan)
    if missing := np.isnan(values).sum():
        return len(table), np.nan, f"The figure is missing in {missing:,} of its {len(table):,} rows."
    low, high = (
        -np.inf if check.at_least is None else check.at_least,
        np.inf if check.at_most is None else check.at_most,
    )
    value, outside = values[np.fmax(low - values, values - high).argmax()], np.sum((values < low) | (values > high))
    if not outside:
        return len(table), value, ""
    several = f" at worst. It fails in {outside:,} of {len(table):,} rows" if len(table) > 1 else ""
    return len(table), value, f"It is {value:.6g}{several}."


def _with_zeros(periods: pd.DataFrame, groups: list[str] | None) -> pd.DataFrame:
    """A provider has no row in a period in which it got nothing, and that must not pass for enough."""
    theirs = periods[(periods["grouping"] == "artist") & (periods["measure"] == "share_pct")]
    names = theirs[["group"]].drop_duplicates()
    names = names if groups is None else names[names["group"].isin(groups)]
    each = theirs.drop(columns=["group", "value"]).drop_duplicates(["recommender", "period"]).merge(names, how="cross")
    filled = each.merge(theirs[["recommender", "period", "group", "value"]], how="left").fillna({"value": 0})
    return pd.concat([periods.drop(theirs.index), filled], ignore_index=True)
