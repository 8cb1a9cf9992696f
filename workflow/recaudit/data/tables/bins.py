"""Numbers and dates, such as ages or release years, as a few groups."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from recaudit.data.reader.columns import is_date
from recaudit.data.reader.names import plain
from recaudit.data.reader.numbers import of_categories, parse
from recaudit.data.reader.request import NONE
from recaudit.data.reader.table import Table
from recaudit.data.reader.times import times_of

QUANTILES, FEW_VALUES, MOST_GROUPS = 4, 12, 300
MOSTLY = 0.9  # of the filled cells must be numbers or dates; the others have no group
_QUANTITY = re.compile(r"(user|item)?age|.*(year|price|duration|length|income|runtime)(s|ms|seconds|minutes|mins?)?")


def binned(table: Table, at: int, is_named: bool) -> pd.Categorical | None:
    """None if the column's values are to be groups as they are. A number may be a code, so it takes a reason."""
    cells, rule, name = table.cells[at], table.bins.get(at), table.header[at]
    text = cells.values.categories
    if rule == NONE or cells.lengths is not None or (rule is None and len(text) <= FEW_VALUES):
        return None
    sample = text[:: 1 + len(text) // 300]
    are_dates = 2 * sum(map(is_date, sample)) > len(sample)
    if rule is None:
        numbers = np.fmin(parse(sample, "."), parse(sample, ","))
        has_fractions, would_be_groups = (np.nan_to_num(numbers) % 1).any(), len(text) < min(MOST_GROUPS, len(cells))
        is_fine = (is_named and len(text) > MOST_GROUPS) or (has_fractions and (is_named or would_be_groups))
        if not (are_dates or (np.isfinite(numbers).mean() > 0.5 and (is_fine or _QUANTITY.fullmatch(plain(name))))):
            return None
    edges = rule if isinstance(rule, list) else []
    are_dates = are_dates or any(isinstance(edge, str) for edge in edges)
    values = np.append(_days(table, text) if are_dates else of_categories(table, name, cells), np.nan)[
        cells.values.codes
    ]
    is_known = ~np.isnan(values)
    if is_known.sum() <= MOSTLY * np.count_nonzero(~cells.is_empty):
        if rule is None:
            return None
        raise table.request.fail(f"'{name}' has bins, but holds no numbers or dates. Remove them.")
    if unread := np.count_nonzero(~is_known & ~cells.is_empty):
        table.notes.append(f"rows whose {name} is no number or date: {unread:,}")
    starts = _given(table, name, edges, are_dates) if edges else _quantiles(values[is_known], rule or QUANTILES)
    is_whole = not (values[is_known] % 1).any() and not (starts % 1).any()
    codes = np.where(is_known, np.searchsorted(starts, values, side="right"), -1)
    return pd.Categorical.from_codes(codes, pd.Index(_labels(starts, are_dates, is_whole), dtype="str"), ordered=True)


def _days(table: Table, text: pd.Index) -> np.ndarray:
    """Since 1970. A bare year stands for its first day."""
    times = times_of(table, text.where(~text.str.fullmatch(r"[12]\d{3}"), text + "-01-01"))
    if times.dtype.kind != "M":
        return np.full(len(text), np.nan)
    return np.floor((times - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()


def _given(table: Table, name: str, edges: list[float | str], are_dates: bool) -> np.ndarray:
    text = pd.Index([edge if isinstance(edge, str) else f"{edge:.0f}" for edge in edges], dtype="str")
    starts = _days(table, text) if are_dates else np.array(edges, float)
    if np.isnan(starts).any() or (np.diff(starts) <= 0).any():
        raise table.request.fail(f"the bins of '{name}' must be rising numbers, or dates as in 2024-01-31.")
    return starts


def _quantiles(values: np.ndarray, count: int) -> np.ndarray:
    """Equal values share a group, so there may be fewer."""
    starts = np.unique(np.sort(values)[len(values) * np.arange(1, count) // count])
    short = np.array([float(f"{start:.3g}") for start in starts])  # for labels that can be read
    starts = (
        short
        if (starts % 1).any() and (np.diff(short) > 0).all() and np.ptp(values) > abs(short).max() / 10
        else starts
    )
    starts = starts[starts > values.min()]
    return starts if len(starts) else np.unique(values)[1:2]


def _labels(starts: np.ndarray, are_dates: bool, is_whole: bool) -> list[str]:
    def spelt(value: float) -> str:
        return str(np.datetime64(int(value), "D")) if are_dates else f"{value:.15g}"

    def between(first: float, after: float) -> str:
        if not is_whole:
            return f"{spelt(first)} to under {spelt(after)}"
        return spelt(first) if first == after - 1 else f"{spelt(first)} to {spelt(after - 1)}"

    if not len(starts):
        return ["all"]
    below, above = ("before", "or later") if are_dates else ("under", "or more")
    return [
        f"{below} {spelt(starts[0])}",
        *(between(*ends) for ends in pairwise(starts)),
        f"{spelt(starts[-1])} {above}",
    ]
