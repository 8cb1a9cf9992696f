"""What the tables of items and of users share: one row for each id, one value for each cell, and attributes."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from recaudit.config.tables import DescribingFile
from recaudit.data.attributes import Attributes
from recaudit.data.reader import names
from recaudit.data.reader.arrays import refuse_objects
from recaudit.data.reader.cells import Cells, differs
from recaudit.data.reader.ids import EXPORTED_NULLS
from recaudit.data.reader.marks import joining_names
from recaudit.data.reader.splitting import are_objects, split_at, with_arrays
from recaudit.data.reader.table import Table
from recaudit.errors import Answer

MAX_GROUPS = 300


def one_value(table: Table, file: DescribingFile, at: int, what: str) -> pd.Categorical:
    """A column whose cells might name several providers or groups, though a row can have only one."""
    cells = table.cells[at]
    refuse_objects(table, what, cells, also_as_text=file.several != "whole")
    if file.several == "whole" and cells.lengths is None:
        return cells.values
    split = _split(table, at)
    if file.several != "first" and split.lengths is not None:
        answers = [table.request.answer("to take the first", several="first")]
        if cells.lengths is None:
            answers.append(table.request.answer("if each cell is one name", several="whole"))
        problem = f"'{table.header[at]}' seems to hold several values here, but a row can have only one {what}."
        table.refuse(split.lengths > 1, problem, *answers)
    return split.first()


def attribute_columns(
    table: Table, file: DescribingFile, role: str, never: Collection[int] = ()
) -> dict[int, pd.Categorical]:
    """The columns named as attributes; unasked, those that sort the ids into a few groups."""
    if file.attributes is not None:
        return {at: _known(one_value(table, file, at, "group"), file) for at in table.attributes}
    ids, found = table.text(role), {}
    for at in table.attributes:
        if at in never or at not in table.cells or not 2 <= len(table.cells[at].values.categories) <= MAX_GROUPS:
            continue
        if are_objects(table.cells[at]).any() or table.public_name(at) != table.header[at]:
            continue
        split = table.cells[at] if file.several == "whole" else _split(table, at)
        if file.several != "first" and split.lengths is not None and split.lengths.max() > 1:
            table.notes.append(f"not grouped by {table.header[at]}, which holds several values in a cell")
        elif len(np.unique(ids.codes[differs(ids, column := split.first())])) > max(1, len(ids.categories) / 20):
            table.notes.append(f"not grouped by {table.header[at]}, which differs between the rows of one {role}")
        elif 2 <= len(column.categories) < len(ids.categories):
            found[at] = _known(column, file)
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


def _known(column: pd.Categorical, file: DescribingFile) -> pd.Categorical:
    """`\\N` is no group. `NA` may be Namibia."""
    words = column.categories.intersection([] if file.nulls is False else EXPORTED_NULLS)
    return column.remove_categories(words)


def _split(table: Table, at: int) -> Cells:
    cells = with_arrays(table.cells[at])
    if cells.lengths is not None:
        return cells
    is_sequence = names.is_sequence(table.header[at]) and at in table.unused
    for mark in [" "] if is_sequence else joining_names(cells.values.categories):
        cells = split_at(cells, mark)
    return cells
