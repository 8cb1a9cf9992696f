"""Which slots were clicked. A column holds a yes or no for each slot, or the items that were clicked in a slate."""

import re

import numpy as np
import pandas as pd

from recaudit.data.reader.cells import Cells, side_by_side
from recaudit.data.reader.columns import has_only_times
from recaudit.data.reader.ids import EXPORTED_NULLS, OTHER_NULLS, without_point_zero
from recaudit.data.reader.keep import comparable, is_yes_or_no
from recaudit.data.reader.names import plain
from recaudit.data.reader.numbers import parse
from recaudit.data.reader.splitting import split_at, with_arrays
from recaudit.data.reader.table import Table

_NAMES_ITEMS = re.compile(r"item|article|track|song|video|product|ids?$")


class Clicks:
    """Takes its column out of the table before the arrays are unpacked, since it may be of another length."""

    def __init__(self) -> None:
        self.cells: Cells | None = None

    def take_from(self, table: Table) -> None:
        if "click" not in table:
            return
        pick = table.picks["click"]
        cells = with_arrays(side_by_side([table.cells[at] for at in pick.columns]))
        if mark := getattr(table.file, "joined_by", None):
            cells = split_at(cells, mark)
        self.cells, self.sources, self.name = cells, table.sources, table.label("click")
        for at in set(pick.columns) - table.named:
            table.put(at, Cells(pd.Categorical.from_codes(np.full(len(cells), -1, np.int8), pd.Index([], dtype="str"))))

    def of_slots(self, table: Table) -> np.ndarray | None:
        """For each row that the table now has."""
        if (cells := self.cells) is None:
            return None
        rows = table.sources  # of each slot, among the rows that `cells` has
        if rows is not None and self.sources is not None:
            rows = np.searchsorted(self.sources, rows)
        text = cells.values.categories
        filled = ~text.isin(EXPORTED_NULLS + OTHER_NULLS)
        are_flags = is_yes_or_no(text[filled]) and not _NAMES_ITEMS.search(plain(self.name))
        if cells.lengths is None and table.places is None and not _NAMES_ITEMS.search(plain(self.name)):
            return self._yes(table, cells if rows is None else cells.take(rows))
        rows = np.arange(len(table)) if rows is None else rows
        lengths = np.ones(len(cells), np.int64) if cells.lengths is None else cells.lengths
        if are_flags and table.places is not None:
            problem = f"'{self.name}' does not have a yes or no for each item. Name the clicked items, or click: none."
            table.refuse(table.places > lengths[rows], problem)
            return self._yes(table, Cells(cells.values).take((np.cumsum(lengths) - lengths)[rows] + table.places - 1))
        items = table.text("item")
        codes = np.append(items.categories.get_indexer(text), -1)
        codes[:-1] = np.where(codes[:-1] < 0, items.categories.get_indexer(without_point_zero(text)), codes[:-1])
        if filled.any() and (codes < 0).all():
            raise table.request.fail(f"'{self.name}' holds neither a yes or no nor its items, but {text[0]!r}.")
        size = len(items.categories) + 1
        clicked = (np.repeat(np.arange(len(cells)), lengths) * size + codes[cells.values.codes] + 1)[
            np.append(filled, False)[cells.values.codes]
        ]
        found = pd.Index(rows.astype(np.int64) * size + items.codes + 1).isin(clicked)
        if table.places is not None and (unshown := np.isin(np.unique(clicked) // size, rows).sum() - found.sum()) > 0:
            table.notes.append(f"clicks on items that are not in their slate, left out: {unshown:,}")
        return found

    def _yes(self, table: Table, cells: Cells) -> np.ndarray:
        """An empty cell is a no. So many clicks, or the time of one, are a yes."""
        text = cells.values.categories
        words, numbers = comparable(text, as_flags=True), parse(text, ".")
        yes = words.isin(["true", "y", "t", "click", "clicked"]) | (numbers > 0) | has_only_times(text[:300])
        no = words.isin(["false", "n", "f"]) | (numbers == 0) | text.isin(EXPORTED_NULLS + OTHER_NULLS)
        table.refuse(*table.describe("click", cells, ~(yes | no), "is no yes or no. Write it as 1 or 0."))
        return cells.rows_with(yes)
