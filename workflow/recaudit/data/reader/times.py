"""Times as exports spell them."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from recaudit.data.reader.names import plain
from recaudit.data.reader.numbers import parse
from recaudit.data.reader.stamps import EMPTY, compact_form, unix_unit
from recaudit.data.reader.table import Table

_BY_NUMBERS = r"^(\d\d?)([./-])(\d\d?)[./-]\d\d"  # either the day or the month comes first
_PLAUSIBLE = np.array(["1971", "2200"], "datetime64[us]")
_LIKE_A_TIME = re.compile(
    r"\d[-/.]\d\d?[-/.]\d|[A-Za-z]{3}.*[ /-]\d{4}"
    r"|^\W*(([89]\d{8}|1\d{9}(\d{3}){0,3})|(19|20)\d\d[01]\d[0-3]\d(\d\d){0,3})\b"
)
_UNLIKE = "is not a time like the others. Write it as in 2024-01-31 18:05, or remove the row."
_TIME_NAME = re.compile(r".*(time|date).*|ts|dt|day|when|.*(ed|wn)(at|on)")
_OF_OTHER_THINGS = re.compile(r".*(releas|publish|birth|regist|signup|join|updat|modif|load|ingest|expir|end$|next).*")


def find_time(table: Table) -> dict[str, int]:
    """For a table in which none is named. A date gives way to a column with the time of day."""
    names = {at: plain(name) for at, name in table.unused.items()}
    named = [at for at, name in names.items() if _TIME_NAME.fullmatch(name) and not _OF_OTHER_THINGS.fullmatch(name)]
    samples = {at: sample for at in named if _look_like_times(sample := table.parts.sample(at))}
    found = [at for at, sample in samples.items() if re.search(r":|\d{9}", "".join(sample[:9]))] or list(samples)
    if len(found) > 1:
        answers = [table.request.answer(time=table.spelling(at)) for at in found]
        raise table.request.fail(f"the time could be any of {[table.header[at] for at in found]}.", *answers)
    return {"time": found[0]} if found else {}


def _look_like_times(sample: list[str]) -> bool:
    """Durations, such as a `read_time` of 13 or 0:03:20, do not. An array may be written out."""
    cells = [cell for cell in sample if cell]
    return 2 * sum(bool(_LIKE_A_TIME.search(cell)) for cell in cells) > len(cells)


def read_times(table: Table) -> Callable[[np.ndarray | slice], np.ndarray]:
    """Checks the times, which may drop bad rows. The result gives those of any rows, also after later drops."""
    empty = "the time cell is empty. Fill it in or remove the row."
    if "time" in table.stamps:
        table.reject(table.stamps["time"] == EMPTY, empty)
        table.reject(_are_placeholders(table.stamps["time"].view("datetime64[us]")), f"this {_UNLIKE}")
        return lambda rows: table.stamps["time"][rows].view("datetime64[us]")
    at = table.at("time")
    if table.cells[at].lengths is not None:
        raise table.request.fail(
            f"'{table.label('time')}' holds arrays, but a row has only one item. Save one of each."
        )
    table.reject(table.cells[at].is_empty, empty)
    text = table.cells[at].values.categories
    found = pd.Series(times_of(table, text), text)
    if found.dtype.kind != "M":
        table.notes.append("its times are plain numbers, which give an order but no periods")
    odd = found.isna().to_numpy() | _are_placeholders(found.to_numpy())
    table.reject(*table.describe("time", table.cells[at], odd, _UNLIKE))
    return lambda rows: found[table.text("time").categories].to_numpy()[table.text("time").codes[rows]]


def _are_placeholders(times: np.ndarray) -> np.ndarray:
    """Such as 1970-01-01 or 9999-12-31 among the times of a log."""
    if times.dtype.kind != "M":
        return np.zeros(len(times), bool)
    first, last = _PLAUSIBLE.view(np.int64)
    micros = times.astype("datetime64[us]", copy=False).view(np.int64)
    outside = (micros < first) | (micros > last)
    return outside if 2 * np.count_nonzero(outside) <= len(outside) else np.zeros(len(times), bool)


def times_of(table: Table, text: pd.Index) -> pd.Index:
    """In UTC, or missing where a cell is unlike most. Numbers that are no Unix times or dates stay numbers."""
    numbers = parse(text[:: 1 + len(text) // 1000], table.file.decimal or ".")
    if 2 * np.isnan(numbers).sum() < len(numbers):
        return _from_numbers(parse(text, table.file.decimal or "."))
    return _from_text(table, text, table.file.day_first)


def _from_numbers(numbers: np.ndarray) -> pd.Index:
    usual = np.nanquantile(numbers, [0.5], method="higher")
    if form := compact_form(usual):
        digits = pd.Index(numbers).round().astype("Int64").astype("str")
        return pd.to_datetime(digits, format=form, errors="coerce").as_unit("us")
    if unit := unix_unit(usual):
        is_like_it = (numbers > usual / 30) & (numbers < usual * 5)
        return pd.to_datetime(np.where(is_like_it, np.rint(numbers * (1e6 / unit)), np.nan), unit="us").as_unit("us")
    if 30_000 < np.nanmin(numbers) <= np.nanmax(numbers) < 70_000 and np.nanmax(numbers % 1):  # a spreadsheet's days
        return pd.to_datetime(np.rint((numbers - 25_569) * 86_400), unit="s").as_unit("us")
    return pd.Index(numbers)


def _from_text(table: Table, text: pd.Index, day_first: bool | None) -> pd.Index:
    """A zone is honoured, and a time without one is taken as UTC."""
    text = text.where(text.str.contains(rf"\d{{4}}|{_BY_NUMBERS.replace('(', '(?:')}"))  # `now` would be read too
    found = pd.Series(pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce").as_unit("us"))
    if (is_left := found.isna().to_numpy() & text.notna()).any():
        # The parser would reverse the sign in GMT+0900, as POSIX does.
        rest = text[is_left].str.replace(r"(?:GMT|UTC) ?(?=[-+]\d)| \(.*\)$", "", regex=True)
        rest = rest.str.replace(r"(/\d{4}):", r"\1 ", regex=True)  # as web servers write it
        if rest.str.match(r"\d\d-\d\d-\d\d\b").any():
            raise table.request.fail(
                "in a date such as 24-01-07, the year could be first or last. Write all its digits."
            )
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
