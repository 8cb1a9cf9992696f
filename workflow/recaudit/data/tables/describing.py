"""What the tables of items and of users share: one row for each id, one value for each cell, and attributes."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from recaudit.config.tables import DescribingFile
from recaudit.data.attributes import Attributes
from recaudit.data.grouping import JOINED
from recaudit.data.joins import merge_case
from recaudit.data.reader import names
from recaudit.data.reader.arrays import refuse_objects
from recaudit.data.reader.cells import Cells, differs
from recaudit.data.reader.ids import EXPORTED_NULLS
from recaudit.data.reader.marks import joining_names
from recaudit.data.reader.splitting import are_objects, split_at, with_arrays
from recaudit.data.reader.table import Table
from recaudit.data.tables.bins import binned
from recaudit.errors import Answer

MAX_GROUPS = 300


def values_in(table: Table, file: DescribingFile, at: int, what: str, is_sure: bool = False) -> Cells:
    """A column whose cells might name several providers or groups. Only an item can have several.

    With `is_sure`, an array is shared unasked.
    """
    cells, can_share = table.cells[at], "item" in table
    refuse_objects(table, what, cells, also_as_text=file.several != "whole")
    if file.several == "whole" and cells.lengths is None:
        return cells
    split = split_values(table, at)
    if split.lengths is None or file.several == "first" or split.lengths.max() <= 1:
        return Cells(split.first())
    is_array = with_arrays(cells).lengths is not None
    if not can_share or not (file.several == "share" or (is_sure and is_array)):
        answers = [table.request.answer("to share the credit", several="share")] if can_share else []
        answers.append(table.request.answer("to take the first", several="first"))
        if cells.lengths is None:
            answers.append(table.request.answer("if each cell is one name", several="whole"))
        table.refuse(split.lengths > 1, f"'{table.header[at]}' seems to hold several values here.", *answers)
    return split


def attribute_columns(
    table: Table, file: DescribingFile, role: str, never: Collection[int] = ()
) -> dict[int, pd.Categorical]:
    """The columns named as attributes; unasked, those that sort the ids into a few groups."""
    ids, found = table.text(role), {}
    for at in table.attributes:
        is_named = file.attributes is not None or at in table.bins
        if not is_named and (at in never or at not in table.cells or table.public_name(at) != table.header[at]):
            continue
        cells = table.cells[at] if (bins := binned(table, at, is_named)) is None else Cells(bins)
        if is_named:
            found[at] = _as_one(values_in(table, file, at, "group"), file) if bins is None else bins
        elif 2 <= len(cells.values.categories) <= MAX_GROUPS and not are_objects(cells).any():
            split = cells if file.several == "whole" or bins is not None else split_values(table, at)
            column = _as_one(Cells(split.first()) if file.several == "first" else split, file)
            is_shared = file.several == "share" and role == "item"
            if column.categories.str.contains(JOINED, regex=False).any() and split is not cells and not is_shared:
                table.notes.append(f"not grouped by {table.header[at]}, which holds several values in a cell")
            elif len(np.unique(ids.codes[differs(ids, column)])) > max(1, len(ids.categories) / 20):
                table.notes.append(f"not grouped by {table.header[at]}, which differs between the rows of one {role}")
            elif 2 <= len(column.categories) < len(ids.categories):
                found[at] = column
    return found


def first_rows(
    table: Table, role: str, columns: dict[int, pd.Categorical], answers: dict[int, list[Answer]]
) -> np.ndarray:
    """Marks the first row of each id. Rows that say different things of one id are refused.

    `answers` are for the columns that are no attributes.
    """
    ids = table.text(role)
    conflicts = {at: rows for at, column in columns.items() if (rows := differs(ids, column)).any()}
    if conflicts:
        at, rows = next(iter(conflicts.items()))
        sound = [table.spelling(other) for other in columns if other not in conflicts and other not in answers]
        table.refuse(
            rows,
            f"{role} {ids[rows.argmax()]!r} has an earlier row with another '{table.header[at]}'. Remove one, "
            f"or choose rows with {table.request.key('keep')}.",
            *answers.get(at, [table.request.answer("to do without that column", attributes=sound)]),
        )
    return ~pd.Series(ids.codes).duplicated().to_numpy()


def as_attributes(
    table: Table, file: DescribingFile, columns: dict[int, pd.Categorical], rows: np.ndarray
) -> Attributes:
    """Under their names as the user spelt them, or else without a type. A twin gets its number."""
    frame = pd.DataFrame(index=range(len(table)))
    for at, column in columns.items():
        name = table.header[at] if table.header[at] in (file.attributes or []) else names.bare(table.header[at])
        frame[f"{name} (column {at + 1})" if name in frame else name] = column
    named_in = f"{table.request.name}, {table.request.key('attributes')}" if file.attributes else ""
    return Attributes(frame[rows], named_in)


def _as_one(cells: Cells, file: DescribingFile) -> pd.Categorical:
    """Several values become one label, which `Grouping.by` takes apart. `\\N` is no group, but `NA` may be Namibia."""
    words = cells.values.categories.intersection([] if file.nulls is False else EXPORTED_NULLS)
    column = cells.values.remove_categories(words) if len(words) else cells.values
    if cells.lengths is None:
        return column
    rows = np.repeat(np.arange(len(cells)), cells.lengths)
    values = pd.Series(merge_case(column), rows).dropna().astype("str")
    labels = values.groupby(level=0).agg(lambda own: JOINED.join(sorted(set(own)))).reindex(range(len(cells)))
    return pd.Categorical(labels.astype("str"))


def split_values(table: Table, at: int) -> Cells:
    cells = with_arrays(table.cells[at])
    if cells.lengths is not None:
        return cells
    is_sequence = names.is_sequence(table.header[at]) and at in table.unused
    for mark in [" "] if is_sequence else joining_names(cells.values.categories):
        cells = split_at(cells, mark)
    return cells
