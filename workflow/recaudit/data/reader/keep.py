"""The setting `keep`: only some rows of a table count."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from recaudit.config.tables import ALL, Between
from recaudit.data.reader.cells import Cells, rows_of_each
from recaudit.data.reader.ids import without_point_zero
from recaudit.data.reader.numbers import of_categories
from recaudit.data.reader.table import Table
from recaudit.errors import Answer, nearest

_SAME = dict.fromkeys(("yes", "on"), "true") | dict.fromkeys(("no", "off"), "false")
_DIGITS = {"1": "true", "0": "false"}


def keep_rows(table: Table) -> None:
    """Lists of values come first, as they may leave out the rows that have no number."""
    step, kept = "rows left out by keep", np.ones(len(table), bool)
    for at, rule in table.kept.items():
        if isinstance(rule, list):
            kept &= _listed(table, at, rule)
    table.drop(~kept, step)
    for at, rule in table.kept.items():
        if isinstance(rule, Between):
            table.drop(~_within(table, at, rule), step)


def keeping(table: Table, rules: dict[int, Any], when: str) -> Answer:
    """The answer that adds these rules. A dot in a column's name would start a key of its own."""
    names = {at: str(table.spelling(at)) for at in rules}
    keys = {at: at + 1 if set(".=") & set(name) else name for at, name in names.items()}
    return table.request.answer(when, **{f"keep.{keys[at]}": rule for at, rule in rules.items()})


def keeping_each(table: Table, at: int, values: list[str]) -> list[Answer]:
    """An answer for each of the first few values."""
    return [keeping(table, {at: [value]}, "") for value in values[:4]]


def keeping_all(table: Table, columns: list[int], when: str) -> Answer:
    return keeping(table, dict.fromkeys(columns, ALL), when)


def values_of(cells: Cells) -> list[str]:
    """From the most common on, with "" for an empty cell."""
    rows = rows_of_each(cells.values)
    return [cells.values.categories[at - 1] if at else "" for at in np.argsort(-rows, kind="stable")[:100] if rows[at]]


def comparable(values: Collection[str], as_flags: bool = False) -> pd.Index:
    """`Yes` is `true` and `1.0` is `1`, as YAML and exports turn one into the other. In a flag, `1` is `true` too."""
    plain = pd.Series(without_point_zero(pd.Index(values, dtype="str").str.casefold()))
    return pd.Index(plain.replace(_SAME | _DIGITS if as_flags else _SAME))


def is_yes_or_no(values: Collection[str]) -> bool:
    return set(comparable(list(values), as_flags=True)) <= {"true", "false", "y", "n", "t", "f", ""}


def _listed(table: Table, at: int, values: list[str]) -> np.ndarray:
    cells = table.cells[at]
    are_flags = is_yes_or_no(others := values_of(cells))
    wanted, held = comparable(values, are_flags), comparable(cells.values.categories, are_flags)
    marked, left_out = held.isin(wanted), [value for value in comparable(others, are_flags) if value not in wanted]
    for value, word in zip(values, wanted, strict=True):
        is_typo = word.isalpha() and get_close_matches(word, left_out, cutoff=0.8)
        if word and word not in held and (is_typo or not marked.any()):
            problem = f"no row has the {table.header[at]} '{value}', which {table.request.key('keep')} names."
            raise table.request.fail(f"{problem} {nearest(value, others[:20])}")
    return cells.rows_with(marked) | (cells.is_empty & ("" in wanted))


def _within(table: Table, at: int, limits: Between) -> np.ndarray:
    name, cells = table.header[at], table.cells[at]
    odd = np.isnan(of_categories(table, name, cells))
    table.reject(*table.describe(name, cells, odd, "is not a number, and `keep` has limits for it."))
    numbers = of_categories(table, name, cells := table.cells[at])
    low, high = (-np.inf if limits.at_least is None else limits.at_least), limits.at_most
    return cells.rows_with((numbers >= low) & (numbers <= (np.inf if high is None else high)))
