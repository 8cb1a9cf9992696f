"""From a row with several items or tags to a row for each."""

import numpy as np

from recaudit.data.reader.cells import Cells, side_by_side
from recaudit.data.reader.formats.stream import check_rows
from recaudit.data.reader.marks import joining_ids, joining_tags
from recaudit.data.reader.names import is_sequence
from recaudit.data.reader.splitting import are_objects, split_at, with_arrays
from recaudit.data.reader.table import Table


def unpack(table: Table) -> None:
    """Arrays beside the one that leads must be as long, and go with it value by value. Other cells are repeated."""
    request = table.request
    for role, pick in table.picks.items():
        if pick.per_rank:
            if not table.named.isdisjoint(pick.columns):
                raise request.fail(f"no setting can name one of {table.label(role)}, which are read as one array.")
            table.put(table.at(role), side_by_side([table.cells.pop(at) for at in pick.columns]))
    for role in request.schema.required:
        for at in table.key_parts(role):
            table.put(at, _split(table, role, at))
    roles = [role for role in request.schema.required if table.cells[table.at(role)].lengths is not None]
    if not roles:
        return
    leader, ids = roles[-1], {at for role in request.schema.required for at in table.key_parts(role)}
    for at in table.cells.keys() - ids:
        table.put(at, _written_out(table, at))
    _reject_uneven(table, leader)
    lengths = table.cells[table.at(leader)].lengths
    assert lengths is not None
    arrays = {at: table.cells.pop(at) for at, cells in list(table.cells.items()) if cells.lengths is not None}
    table.repeated = set(table.cells)
    even = {at: Cells(cells.values) for at, cells in arrays.items() if np.all(cells.lengths == lengths)}
    _spread(table, leader, lengths, even)
    if len(roles) > 1:  # whole columns as arrays, and not a list for each user
        table.places = None


def refuse_objects(table: Table, role: str, cells: Cells, also_as_text: bool = True) -> None:
    problem = "is a nested object, or an array that is not plain. Save one plain value, or an array of them."
    table.refuse(*table.describe(role, cells, are_objects(cells, also_as_text), problem))


def _split(table: Table, role: str, at: int) -> Cells:
    cells, request = table.cells[at], table.request
    can_be_joined = role == request.schema.required[-1] and hasattr(table.file, "joined_by")
    mark = getattr(table.file, "joined_by", None) if can_be_joined else None
    is_whole = mark == "" or len(table.key_parts(role)) > 1 or isinstance(request.given.get(role), list)
    refuse_objects(table, role, cells, also_as_text=not is_whole)
    if is_whole:
        return cells
    if (cells := with_arrays(cells)) is not table.cells[at] or not can_be_joined:
        return cells
    if mark is None and is_sequence(table.header[at]):
        mark = " "
    elif mark is None and cells.lengths is None:
        mark = (joining_tags if role == "tag" else joining_ids)(table, cells)
    return split_at(cells, mark) if mark else cells


def _reject_uneven(table: Table, leader: str) -> None:
    """Of the arrays that are used. Those of another length that are not used are passed over."""
    for at in sorted({*table.named, *(at for role in table.picks for at in table.key_parts(role))}):
        if at in table.cells and table.cells[at].lengths is not None:
            uneven = np.asarray(table.cells[at].lengths != table.cells[table.at(leader)].lengths)
            problem = f"'{table.header[at]}' holds another number of values than '{table.label(leader)}'. Mend the row."
            if table.file.bad_rows == "skip" and not uneven.all():
                table.skipped += int(uneven.sum())
                table.take(np.flatnonzero(~uneven))
            else:
                table.refuse(uneven, problem, *([] if uneven.all() else [table.request.skipping()]))


def _written_out(table: Table, at: int) -> Cells:
    """Scores or counts beside the items, as an array in text."""
    cells = table.cells[at]
    if cells.lengths is None and table.header[at].lower().endswith("float_seq"):
        return split_at(cells, " ")
    return with_arrays(cells) if cells.lengths is None and not are_objects(cells).any() else cells


def _spread(table: Table, leader: str, lengths: np.ndarray, arrays: dict[int, Cells]) -> None:
    """An empty place in an array is no row, but the others keep their places."""
    check_rows(table.request.name, int(lengths.sum()))
    rows, is_empty = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths), arrays[table.at(leader)].is_empty
    if is_empty.all():
        raise table.request.fail(f"every array in '{table.label(leader)}' is empty.")
    places = np.arange(1, len(rows) + 1, dtype=np.int32)
    places -= np.repeat((np.cumsum(lengths) - lengths).astype(np.int32), lengths)
    if is_empty.any():
        filled = np.flatnonzero(~is_empty)
        rows, places, arrays = rows[filled], places[filled], {at: cells.take(filled) for at, cells in arrays.items()}
    if empty := len(lengths) - 1 - np.count_nonzero(np.diff(rows)):
        table.notes.append(f"rows with no {leader}: {empty:,}")
    table.take(rows)
    table.places = places
    for at, cells in arrays.items():
        table.put(at, cells)
