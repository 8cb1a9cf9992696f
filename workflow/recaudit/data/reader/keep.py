"""The setting `keep`: only some rows of a table count."""

from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from recaudit.config.tables import ALL, Between
from recaudit.data.reader.cells import Cells
from recaudit.data.reader.numbers import of_categories
from recaudit.data.reader.table import Table
from recaudit.errors import Answer, nearest

_SAME = dict.fromkeys(("true", "yes", "on"), "1") | dict.fromkeys(("false", "no", "off"), "0")


def keep_rows(table: Table) -> None:
    kept = np.ones(len(table), bool)
    for at, rule in table.kept.items():
        if isinstance(rule, Between):
            kept &= table.cells[at].rows_with(_within(table, at, rule))
        elif isinstance(rule, list):
            kept &= _listed(table, at, rule)
    table.drop(~kept, "rows left out by keep")


def keeping(table: Table, rules: dict[int, Any], when: str) -> Answer:
    """The answer that adds these rules. A dot in a column's name would start a key of its own."""
    names = {at: str(table.spelling(at)) for at in rules}
    keys = {at: at + 1 if set(".=") & set(name) else name for at, name in names.items()}
    return table.request.answer(when, **{f"keep.{keys[at]}": rule for at, rule in rules.items()})


def keeping_all(table: Table, columns: list[int], when: str) -> Answer:
    return keeping(table, dict.fromkeys(columns, ALL), when)


def values_of(cells: Cells) -> list[str]:
    """From the most common on, with "" for an empty cell."""
    rows = np.bincount(cells.values.codes.astype(np.int32) + 1)
    return [cells.values.categories[at - 1] if at else "" for at in np.argsort(-rows, kind="stable")[:100] if rows[at]]


def comparable(text: pd.Index) -> pd.Index:
    """`Yes`, `true`, `1` and `1.0` are one value, as YAML and exports turn each into the others."""
    plain = text.str.casefold().str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
    return pd.Index(pd.Series(plain).replace(_SAME))


def _listed(table: Table, at: int, values: list[str]) -> np.ndarray:
    cells, wanted = table.cells[at], comparable(pd.Index(values, dtype="str"))
    held = comparable(cells.values.categories)
    marked, others = held.isin(wanted), values_of(cells)
    left_out = [value for value in comparable(pd.Index(others, dtype="str")) if value not in wanted]
    for value, word in zip(values, wanted, strict=True):
        is_typo = word.isalpha() and get_close_matches(word, left_out, cutoff=0.8)
        if word and word not in held and (is_typo or not marked.any()):
            problem = f"no row has the {table.header[at]} '{value}', which {table.request.key('keep')} names."
            raise table.request.fail(f"{problem} {nearest(value, others[:20])}")
    return cells.rows_with(marked) | (cells.is_empty & ("" in wanted))


def _within(table: Table, at: int, limits: Between) -> np.ndarray:
    name, cells = table.header[at], table.cells[at]
    numbers = of_categories(table, name, cells)
    table.refuse(*table.describe(name, cells, np.isnan(numbers), "is not a number, so `keep` needs a list of values."))
    low, high = (-np.inf if limits.at_least is None else limits.at_least), limits.at_most
    return (numbers >= low) & (numbers <= (np.inf if high is None else high))
