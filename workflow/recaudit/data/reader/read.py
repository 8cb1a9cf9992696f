"""The steps from files to rows that each hold one value a column, and sound ids."""

from collections.abc import Callable

import numpy as np

from recaudit.config.tables import TableFile
from recaudit.data.reader.arrays import unpack
from recaudit.data.reader.formats.stream import Stored
from recaudit.data.reader.ids import check_ids, settle_decimal_points
from recaudit.data.reader.keep import keep_rows
from recaudit.data.reader.parts import Parts
from recaudit.data.reader.request import Known, Request, Schema
from recaudit.data.reader.stages import BAD_ROWS
from recaudit.data.reader.table import Table


def read_table(
    file: TableFile,
    schema: Schema,
    source: Stored | None = None,
    known: Known | None = None,
    check_columns: Callable[[Table], None] | None = None,
    check_rows: Callable[[Table], None] | None = None,
) -> Table:
    """`source` stands in for the path: a published file, which the user has no settings for.

    `check_columns` comes before any cell is split, so that nothing is asked of a wrong column. `check_rows` sees the
    rows that `keep` leaves before their ids are checked, as other kinds of row may have none.
    """
    name, setting = (file.label, schema.setting) if source is None else (str(source), "")
    table = Table(Parts(Request(schema, file, name, setting, known or Known()), source))
    _drop_blank_rows(table)
    if check_columns:
        check_columns(table)
    unpack(table)
    for role in schema.required:
        if role != "tag":
            settle_decimal_points(table, role)
    table.record("read", table.skipped)
    table.as_read = {role: table.text(role) for role in table.picks.keys() - {*schema.required, *table.stamps}}
    if table.skipped:
        table.record(BAD_ROWS)
    _reject_repeated_headers(table)
    keep_rows(table)
    if check_rows:
        check_rows(table)
    for role in schema.required:
        if role != "tag":
            check_ids(table, role)
    return table


def _drop_blank_rows(table: Table) -> None:
    blank = np.ones(len(table), bool)
    for cells in table.cells.values():
        if blank.any():
            blank &= cells.is_empty
    if blank.any():
        blank[table.parts.filled(np.flatnonzero(blank).tolist())] = False
        table.take(np.flatnonzero(~blank))
    if not len(table):
        raise table.request.fail("it has a header but no rows.")


def _reject_repeated_headers(table: Table) -> None:
    """As `cat` leaves them."""
    names = {at: table.header[at] for role in table.picks.keys() - table.stamps for at in table.key_parts(role)}
    marks = {
        at: table.cells[at].values.categories.isin([name, f"\ufeff{name}", f'\ufeff"{name}"'])
        for at, name in names.items()
    }
    if len(names) > 1 and all(marked.any() for marked in marks.values()):
        again = np.logical_and.reduce([table.cells[at].rows_with(marked) for at, marked in marks.items()])
        table.reject(again, "the header appears again. Remove this row.")
