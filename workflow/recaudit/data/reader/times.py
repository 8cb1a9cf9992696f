"""Times as exports spell them."""

import numpy as np
import pandas as pd

from recaudit.data.reader.numbers import parse
from recaudit.data.reader.table import Table

_PER_SECOND = (1, 1e3, 1e6, 1e9)
_YEARS_1973_TO_2100 = (1e8, 4.1e9)
_BY_NUMBERS = r"^(\d\d?)([./-])(\d\d?)[./-]\d\d"  # either the day or the month comes first


def times(table: Table, role: str, day_first: bool | None) -> pd.Series:
    """The time of each distinct cell, in UTC; numbers that are no Unix times stay numbers. It may drop bad rows."""
    at = table.at(role)
    if table.cells[at].lengths is not None:
        raise table.request.fail(f"'{table.label(role)}' holds arrays, but a row has only one item. Save one of each.")
    table.reject(table.cells[at].is_empty, f"the {role} cell is empty. Fill it in or remove the row.")
    text = table.cells[at].values.categories
    numbers = parse(text, table.file.decimal or ".")
    found = _from_numbers(numbers) if 2 * np.isnan(numbers).sum() < len(text) else _from_text(table, text, day_first)
    problem = "is not a time like the others. Write it as in 2024-01-31 18:05, or remove the row."
    table.reject(*table.describe(role, table.cells[at], found.isna(), problem))
    return pd.Series(found, text)


def _from_numbers(numbers: np.ndarray) -> pd.Index:
    first, last = _YEARS_1973_TO_2100
    for per_second in _PER_SECOND:
        if first <= np.nanmin(numbers) / per_second and np.nanmax(numbers) / per_second < last:
            return pd.to_datetime(np.rint(numbers * (1e6 / per_second)), unit="us")
    return pd.Index(numbers)


def _from_text(table: Table, text: pd.Index, day_first: bool | None) -> pd.Index:
    """A zone is honoured, and a time without one is taken as UTC."""
    text = text.where(text.str.contains(rf"\d{{4}}|{_BY_NUMBERS.replace('(', '(?:')}"))  # `now` would be read too
    found = pd.Series(pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce").as_unit("us"))
    if (is_left := found.isna().to_numpy() & text.notna()).any():
        rest = text[is_left]
        is_day_first = _is_day_first(table, rest.str.extract(_BY_NUMBERS).dropna(), day_first)
        found[is_left] = pd.to_datetime(rest, format="mixed", dayfirst=is_day_first, utc=True, errors="coerce")
    return pd.Index(found.dt.tz_localize(None))


def _is_day_first(table: Table, parts: pd.DataFrame, given: bool | None) -> bool:
    """pandas would read each date in whichever order fits it."""
    if not len(parts):
        return False
    shown = {order for order, column in ((True, 0), (False, 2)) if (parts[column].astype(int) > 12).any()}
    if len(orders := shown | ({given} - {None})) > 1:
        raise table.request.fail(
            "its dates do not all have the day first, or all the month first, or not as day_first says. Write them as "
            "in 2024-01-31."
        )
    if not orders and (parts[1] != ".").any():
        raise table.request.fail(
            "no date shows whether the day or the month comes first.",
            table.request.answer("if 01/02 is in February", day_first=True),
            table.request.answer("if it is in January", day_first=False),
        )
    return orders != {False}
