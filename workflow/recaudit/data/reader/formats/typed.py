"""Parquet, Arrow tables and DataFrames: tables whose columns have names and types of their own."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from recaudit.data.reader.formats.part import BATCH_ROWS, SAMPLE_ROWS, Part
from recaudit.data.reader.formats.stream import Stored, check_rows, is_plain_parquet, open_bytes
from recaudit.data.reader.formats.values import as_cells, field_of, fields_of, first_cells, leaves
from recaudit.data.reader.request import Request


class Parquet(Part):
    """Its columns on disk are the leaves of its schema, in order, so a nested field is read by itself."""

    def __init__(self, path: Stored, request: Request) -> None:
        super().__init__(request)
        self.path = path
        with self._open() as file:
            check_rows(request.name, file.metadata.num_rows)
            self.header = [name for name, _ in _leaves_of(file.schema_arrow.empty_table())]
            self.stored = [file.schema.column(at).path for at in range(len(self.header))]
        self._samples: list[list[str]] = []

    def read(self, columns: list[int]) -> Iterator[list[pa.Array]]:
        with self._open() as file:
            coded = [self.stored[at] for at in columns if self._has_few_values(file, at)]
        with self._open(coded) as file:
            values = max((self._values(file, at) for at in columns), default=0)  # more than the rows, in arrays
            rows = max(1, BATCH_ROWS * file.metadata.num_rows // max(values, 1))
            for batch in self._batches(file, columns, min(rows, BATCH_ROWS)):
                yield [as_cells(leaf) for leaf in batch]

    def sample(self, at: int) -> list[str]:
        if not self._samples:
            self._samples = [[] for _ in self.header]
            with self._open() as file:
                for column, cells in enumerate(self._samples):
                    with suppress(pa.ArrowException, OSError, ValueError, StopIteration):
                        cells += first_cells(next(self._batches(file, [column], SAMPLE_ROWS))[0])
        return self._samples[at]

    def _open(self, coded: list[str] | None = None) -> pq.ParquetFile:
        if isinstance(self.path, Path) and is_plain_parquet(self.path):
            return pq.ParquetFile(
                pa.OSFile(str(self.path)), buffer_size=1 << 20, pre_buffer=False, read_dictionary=coded
            )
        with open_bytes(self.path) as packed:  # Parquet is read from its end, which a packed stream cannot do
            return pq.ParquetFile(pa.BufferReader(packed.read()))

    def _has_few_values(self, file: pq.ParquetFile, at: int) -> bool:
        """Text of under a byte a row, such as the name of an arm, is quickest to read as a dictionary."""
        chunks = [file.metadata.row_group(group).column(at) for group in range(file.num_row_groups)]
        is_text = file.schema.column(at).logical_type.type == "STRING" and self.stored[at] in file.schema_arrow.names
        return is_text and sum(chunk.total_uncompressed_size for chunk in chunks) < file.metadata.num_rows

    @staticmethod
    def _values(file: pq.ParquetFile, at: int) -> int:
        return sum(file.metadata.row_group(group).column(at).num_values for group in range(file.num_row_groups))

    def _batches(self, file: pq.ParquetFile, columns: list[int], rows: int) -> Iterator[list[pa.Array]]:
        names = list(dict.fromkeys(self.stored[at] for at in sorted(columns)))
        places = [at for name in names for at, stored in enumerate(self.stored) if stored == name]  # twins come too
        for batch in file.iter_batches(rows, columns=names, use_threads=False):
            found = dict(zip(places, (leaf for _, leaf in _leaves_of(batch)), strict=True))
            yield [found[at] for at in columns]


def _leaves_of(table: pa.Table | pa.RecordBatch) -> Iterator[tuple[str, pa.Array]]:
    for name, column in zip(table.column_names, table.columns, strict=True):
        yield from leaves(name, column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column)


class ArrowTable(Part):
    def __init__(self, table: pa.Table, request: Request) -> None:
        super().__init__(request)
        self.table, self.head = table, list(_leaves_of(table.slice(0, SAMPLE_ROWS)))
        self.header = [name for name, _ in self.head]

    def read(self, columns: list[int]) -> Iterator[list[pa.Array]]:
        has_categories = any(pa.types.is_dictionary(self.head[at][1].type) for at in columns)
        for batch in self.table.to_batches(None if has_categories else BATCH_ROWS):
            found = [leaf for _, leaf in _leaves_of(batch)]
            if len(batch):
                yield [as_cells(found[at]) for at in columns]

    def sample(self, at: int) -> list[str]:
        return first_cells(self.head[at][1])


class Frame(Part):
    def __init__(self, frame: pd.DataFrame, request: Request) -> None:
        super().__init__(request)
        self.frame = frame.reset_index(drop=not any(frame.index.names) or any(n in frame for n in frame.index.names))
        head = self.frame.head(SAMPLE_ROWS)
        self.fields = [
            (at, steps)
            for at, (_, cells) in enumerate(head.items())
            for steps in (fields_of(cells) if cells.dtype.kind == "O" else [()])
        ]
        self.header = [".".join(map(str, (head.columns[at], *steps))) for at, steps in self.fields]

    def read(self, columns: list[int]) -> Iterator[list[pa.Array]]:
        has_categories = any(self.frame.dtypes.iloc[self.fields[at][0]] == "category" for at in columns)
        step = max(len(self.frame), 1) if has_categories else BATCH_ROWS  # each batch would bring all the categories
        for start in range(0, len(self.frame), step):
            yield [as_cells(self._leaf(at, slice(start, start + step))) for at in columns]

    def sample(self, at: int) -> list[str]:
        return first_cells(self._leaf(at, slice(SAMPLE_ROWS)))

    def _leaf(self, at: int, rows: slice) -> pa.Array:
        column, steps = self.fields[at]
        array = field_of(self.frame.iloc[rows, column], steps)
        return array.storage if isinstance(array, pa.ExtensionArray) else array
