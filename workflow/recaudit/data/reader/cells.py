"""A column of text in which a cell may hold several values, and the ways to make one column of several."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from recaudit.compute.threads import row_blocks
from recaudit.data.reader.formats.values import as_text, is_whole, lengths_of, lists_of
from recaudit.data.reader.integers import IntegerColumn
from recaudit.data.reader.text import TextColumn, encoded


@dataclass(frozen=True)
class Cells:
    values: pd.Categorical  # trimmed text, with its categories sorted and all in use; an empty cell is missing
    lengths: np.ndarray | None = None  # how many values each row has, if the cells are arrays

    def __len__(self) -> int:
        return len(self.values if self.lengths is None else self.lengths)

    @property
    def is_empty(self) -> np.ndarray:
        return self.values.codes < 0 if self.lengths is None else self.lengths == 0

    def take(self, rows: np.ndarray) -> "Cells":
        """These rows, of which −1 is empty."""
        if self.lengths is None:
            return Cells(_in_use(np.append(self.values.codes, np.int8(-1))[rows], self.values.categories))
        taken = lists_of(self.values.codes, self.lengths).take(pa.array(rows, mask=rows < 0))
        return Cells(_in_use(taken.flatten().to_numpy(), self.values.categories), lengths_of(taken))

    def first(self) -> pd.Categorical:
        """Each row's first value."""
        if self.lengths is None:
            return self.values
        starts = np.cumsum(self.lengths) - self.lengths
        return Cells(self.values).take(np.where(self.lengths > 0, starts, -1)).values

    def rows_with(self, marked: np.ndarray) -> np.ndarray:
        """The rows that hold one of the marked categories."""
        hits = np.append(marked, False)[self.values.codes]
        if self.lengths is None:
            return hits
        return np.bincount(np.repeat(np.arange(len(self)), self.lengths)[hits], minlength=len(self)) > 0


class CellsReader:
    """Gathers a column from batches, of which some or all may be arrays."""

    def __init__(self) -> None:
        self.text: IntegerColumn | TextColumn = IntegerColumn()  # until a batch holds anything else
        self.lengths: list[np.ndarray] = []
        self.has_arrays = False

    def add(self, batch: pa.Array) -> None:
        is_array = pa.types.is_list(batch.type) or pa.types.is_large_list(batch.type)
        values = batch.flatten() if is_array else batch
        if isinstance(self.text, IntegerColumn) and not is_whole(values.type):
            self.text = self.text.as_text()
        self.text.add(values if isinstance(self.text, IntegerColumn) else as_text(values))
        self.lengths.append(lengths_of(batch) if is_array else np.broadcast_to(np.int32(1), len(batch)))
        self.has_arrays |= is_array

    def finish(self) -> Cells:
        return Cells(self.text.finish(), np.concatenate(self.lengths) if self.has_arrays else None)


def side_by_side(columns: list[Cells]) -> Cells:
    """A column per rank as one array a row."""
    if len(columns) == 1:
        return columns[0]
    both = encoded(pa.concat_arrays([in_arrow(column.values.categories) for column in columns]))
    starts = np.cumsum([0, *(len(column.values.categories) for column in columns)])
    codes = [
        np.append(both.codes[a:b], -1)[c.first().codes] for c, a, b in zip(columns, starts, starts[1:], strict=False)
    ]
    values = pd.Categorical.from_codes(np.column_stack(codes).ravel(), both.categories, validate=False)
    return Cells(values, np.full(len(columns[0]), len(columns)))


def renamed(column: pd.Categorical, names: pd.Index) -> pd.Categorical:
    """With these names for its categories, of which some may be equal or empty."""
    return Cells(encoded(in_arrow(names))).take(column.codes).values


def as_key(parts: list[pd.Categorical]) -> pd.Categorical:
    """Several columns as one id, such as `Björk | Intro`. A row that lacks a part has none."""
    key = parts[0] if len(parts) == 1 else _escaped(parts[0])
    for part in map(_escaped, parts[1:]):
        width = len(part.categories)
        pairs = np.where((key.codes < 0) | (part.codes < 0), -1, key.codes.astype(np.int64) * width + part.codes)
        codes, distinct = pd.factorize(pairs)
        halves = [side.categories[at] for side, at in zip((key, part), np.divmod(distinct, width), strict=True)]
        names = (halves[0] + " | " + halves[1]).where(distinct >= 0, "")
        key = Cells(encoded(in_arrow(names))).take(codes).values
    return key


def rows_of_each(column: pd.Categorical) -> np.ndarray:
    """The number of empty cells, and then that of each category."""
    size = len(column.categories) + 1
    blocks = row_blocks(len(column), max(1 << 20, size))
    return sum(
        (np.bincount(column.codes[rows].astype(np.int64) + 1, None, size) for rows in blocks), np.zeros(size, int)
    )


def differs(ids: pd.Categorical, column: pd.Categorical) -> np.ndarray:
    """Marks the rows whose value is not that of their id's first row."""
    first = np.empty(len(ids.categories), column.codes.dtype)
    first[ids.codes[::-1]] = column.codes[::-1]
    return first[ids.codes] != column.codes


def _escaped(part: pd.Categorical) -> pd.Categorical:
    return part.rename_categories(part.categories.str.replace(r"([|\\])", r"\\\1", regex=True))


def _in_use(codes: np.ndarray, categories: pd.Index) -> pd.Categorical:
    used = np.zeros(len(categories) + 1, bool)
    used[codes] = True
    if not used[:-1].all():
        codes, categories = (
            np.append(np.cumsum(used[:-1], dtype=np.int32) - 1, np.int32(-1))[codes],
            categories[used[:-1]],
        )
    return pd.Categorical.from_codes(codes, categories, validate=False)


def in_arrow(text: pd.Index) -> pa.Array:
    array = pa.array(text, pa.large_string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
