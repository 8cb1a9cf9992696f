"""Ids are text. These checks catch text that is no id, or one of two spellings of an id."""

from collections.abc import Collection
from uuid import UUID

import numpy as np
import pandas as pd

from recaudit.data.reader.cells import Cells, renamed, rows_of_each
from recaudit.data.reader.table import Table
from recaudit.errors import Answer

MAX_ID_LENGTH = 1000
_NO_UUID = str(UUID(int=0))
EXPORTED_NULLS = ["NULL", "\\N", "#N/A", "<NA>", "(null)", "(not set)", "#REF!", "#VALUE!", "#NAME?", _NO_UUID]
OTHER_NULLS = ["null", "NA", "N/A", "NaN", "nan", "None"]  # which can also be names
# These count only among users and items. As a tag, `unknown` says something.
NO_ID = ["undefined", "none", "nil", "n/a", "unknown", "Unknown", "anonymous", "guest", "[deleted]", "-", "?", "-1"]
NO_ID += ["Total", "TOTAL"]
_POINT_ZERO = r"^(-?\d+)\.0+$"


def check_ids(table: Table, role: str) -> None:
    for at in table.key_parts(role):
        table.reject(table.cells[at].is_empty, f"the {role} cell is empty. Fill it in or remove the row.")
        text = table.cells[at].values.categories
        odd = (text.str.len() > MAX_ID_LENGTH) | text.str.contains("[\r\n]")
        problem = f"spans lines or is over {MAX_ID_LENGTH} characters. Look for a stray quote."
        table.refuse(*table.describe(role, table.cells[at], odd, problem))
        refuse_rounded(table, role, table.cells[at])
        nulls = _likely_nulls(table.cells[at].values, OTHER_NULLS + NO_ID)
        nulls |= is_padding(table.cells[at].values)
        if (rule := text.str.startswith("---")).any():  # as under the header of a database's printout
            nulls |= rule & (text.str.strip("-") == "")
        if table.file.nulls is None:
            _ask_about_nulls(table, role, table.cells[at], nulls, "to leave out and count such rows")
        elif table.file.nulls and nulls.any():
            table.drop(table.cells[at].rows_with(nulls), f"rows with a null word as {role} left out")


def without_nulls(table: Table, role: str, cells: Cells, suspects: Collection[str] = ()) -> pd.Categorical:
    """For a provider or a tag, which a row may lack. `suspects` are further values that seem to stand for none."""
    column = cells.values
    suspected = column.categories.isin(list(suspects))
    if table.file.nulls is None:
        _ask_about_nulls(table, role, cells, _likely_nulls(column, OTHER_NULLS) | suspected, "if so")
    words = column.categories.isin(EXPORTED_NULLS + OTHER_NULLS) | suspected
    return column.remove_categories(column.categories[words]) if table.file.nulls else column


def settle_decimal_points(table: Table, role: str) -> None:
    """A missing value makes pandas write `100.0` for `100`, in one file or in some parts of it."""
    parts = table.key_parts(role)
    for at in parts:
        others = table.request.known.ids.get(role) if len(parts) == 1 else None
        table.put(at, Cells(whole(table, role, table.cells[at], others), table.cells[at].lengths))


def whole(table: Table, role: str, cells: Cells, in_plays: pd.Index | None = None) -> pd.Categorical:
    column, text, request = cells.values, cells.values.categories, table.request
    if table.file.whole_ids is not None:
        return renamed(column, without_point_zero(text)) if table.file.whole_ids else column
    pointed = text.str.contains(_POINT_ZERO.replace("(", "(?:"))
    apart = request.answer("if they are two ids", whole_ids=False)
    if pointed.any():
        stems = without_point_zero(text[pointed])
        twins = _among(stems, text)
        if in_plays is not None:
            twins |= _among(stems, in_plays) & ~_among(text[pointed], in_plays)
        pointed[pointed] = twins
        problem = "also occurs without its decimal point, here or in the plays."
        table.refuse(
            *table.describe(role, cells, pointed, problem), request.answer("if it is one id", whole_ids=True), apart
        )
    if in_plays is not None and in_plays.str.endswith(".0").any():
        twins = _among(text + ".0", in_plays) & ~_among(text, in_plays)
        one = Answer({"dataset.interactions.whole_ids": True, request.key("whole_ids"): True}, "if it is one id")
        table.refuse(*table.describe(role, cells, twins, "ends in .0 in the plays."), one, apart)
    return column


def without_point_zero(text: pd.Index) -> pd.Index:
    return text.str.replace(_POINT_ZERO, r"\1", regex=True)


def refuse_rounded(table: Table, role: str, cells: Cells) -> None:
    """A spreadsheet writes a long number as 1.23476E+11, or keeps only its first 15 digits."""
    if table.file.whole_ids is False:
        return
    text = cells.values.categories
    rounded = text.str.fullmatch(r"-?\d(?:(?:[.,]\d+)?[eE]\+\d\d|[.,]\d+[eE]\d\d?)")
    long = text.str.fullmatch(r"-?\d{16,}")
    if long.sum() >= 5 and text[long].str.fullmatch(r"-?\d{15}0+").all():
        rounded |= long
    problem = "was rounded, as spreadsheets and floats do to long numbers. Export the ids as text."
    table.refuse(*table.describe(role, cells, rounded, problem), table.request.answer("if it was not", whole_ids=False))


def is_padding(column: pd.Categorical) -> np.ndarray:
    """Marks the id 0 if it lies far from the other numbers, or is far more common than any."""
    text = column.categories
    if not (zero := text == "0").any() or len(text) <= 5:
        return np.zeros(len(text), bool)
    rows = rows_of_each(column)[1:]
    return zero & ((text[~zero].str.len().min() > 3) | (rows > max(20, 3 * rows[~zero].max())))


def _among(values: pd.Index, ids: pd.Index) -> np.ndarray:
    return ids.get_indexer(values) >= 0


def _likely_nulls(column: pd.Categorical, words: list[str]) -> np.ndarray:
    """Marks the categories that stand for nothing.

    `NA` can be a name. It is none if it is the most common value, or the only such word among ids of one pattern.
    """
    text = column.categories
    exported, maybe = text.isin(EXPORTED_NULLS), text.isin(words)
    if not maybe.any():
        return exported
    rows = rows_of_each(column)[1:]
    others = text[~maybe & ~exported]
    has_pattern = len(others) >= 5 and others.str.contains(r"\d").mean() > 0.9
    has_pattern = has_pattern and 1 in (
        others.str.len().nunique(),
        others.str.replace(r"[\d.]+", "0", regex=True).nunique(),
    )
    is_odd_one = has_pattern and len(set(text[maybe]) & set(OTHER_NULLS)) <= 1
    return exported | (maybe & (is_odd_one | (rows > rows[~maybe & ~exported].max(initial=4))))


def _ask_about_nulls(table: Table, role: str, cells: Cells, marked: np.ndarray, if_so: str) -> None:
    table.refuse(
        *table.describe(role, cells, marked, "may mean that there is none."),
        table.request.answer(if_so, nulls=True),
        table.request.answer("if it is a name", nulls=False),
    )
