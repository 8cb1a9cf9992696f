"""JSON and JSON Lines.

Arrow's reader would make a long id a float, and fail on a field whose type changes, used or not. So Python
decodes the records, with each number as it was written.
"""

import json
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any, TextIO

import pyarrow as pa

from recaudit.data.reader.columns import is_header
from recaudit.data.reader.formats.part import SAMPLE_ROWS, Empty, Part
from recaudit.data.reader.formats.stream import Stored, open_text
from recaudit.data.reader.formats.values import Steps, as_text, field_of, fields_of, first_cells
from recaudit.data.reader.request import NONE, Request

BATCH_RECORDS = 20_000
MAX_DOCUMENT = 1 << 29  # characters; decoding takes about ten times as much memory
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode


class Json(Part):
    """`read` adds to `header` the keys that first appear after the sample."""

    def __init__(self, path: Stored, request: Request) -> None:
        super().__init__(request)
        self.path = path
        self.fields: list[Steps] = []
        self.head: list[dict[str, Any]] = []
        with open_text(path, request.file.encoding) as text:
            first, second = (next(filter(str.strip, iter(lambda: text.readline(MAX_DOCUMENT), "")), "") for _ in "12")
        self.is_lines = bool(second.strip()) and any(
            isinstance(_decoded(line), dict) and not line[0].isspace() and not first.strip().startswith("[")
            for line in (first, second)
        )
        self._learn([record for _, record in islice(self._records(), SAMPLE_ROWS)] if first else [])
        if not self.head:
            raise Empty
        named = [*request.given.values(), *request.file.keep, *(getattr(request.file, "attributes", None) or [])]
        if any(isinstance(name, str) and name not in (NONE, *self.header) for name in named):
            deque(self.read([]), 0)  # it may be a key that first appears far down

    def read(self, columns: list[int]) -> Iterator[list[pa.Array]]:
        self.skipped, records = 0, self._records()
        while batch := [record for _, record in islice(records, BATCH_RECORDS)]:
            for key in sorted(set().union(*batch).difference(steps[0] for steps in self.fields)):
                self._learn(list(islice((record for record in batch if key in record), 10)))
            yield [as_text(self._field(batch, at)) for at in columns]

    def sample(self, at: int) -> list[str]:
        return first_cells(self._field(self.head, at))

    def place(self, row: int) -> str:
        return f"{'line' if self.is_lines else 'record'} {next(islice(self._records(), row, None))[0]}"

    def _learn(self, records: list[dict[str, Any]]) -> None:
        self.head += records
        self.fields = list(dict.fromkeys([*self.fields, *filter(None, fields_of(records))]))
        self.header = [".".join(steps) for steps in self.fields]

    def _field(self, records: list[dict[str, Any]], at: int) -> pa.Array:
        key, *steps = self.fields[at]
        return field_of([record.get(key) for record in records], tuple(steps))

    def _records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        with open_text(self.path, self.request.file.encoding) as text:
            values = _lines(text) if self.is_lines else enumerate(self._document(text.read(MAX_DOCUMENT)), start=1)
            for number, record in values:
                if isinstance(record, dict):
                    yield number, record
                elif self.request.file.bad_rows == "skip":
                    self.skipped += 1
                else:
                    unit = "line" if self.is_lines else "record"
                    problem = f"each {unit} must be one whole JSON object. Mend or remove this one."
                    raise self.request.fail(problem, self.request.skipping(), place=f"{unit} {number}")

    def _document(self, content: str) -> list[Any]:
        """The records of an array, of pandas's objects, or of an object that maps each id to an array or a record."""
        if len(content) == MAX_DOCUMENT:
            raise self.request.fail("one JSON value may be at most 512 MiB. Save it as JSON Lines or Parquet.")
        try:
            value = _decode(content)
        except json.JSONDecodeError as error:
            raise self.request.fail(f"this is not valid JSON ({error.msg}).", place=f"line {error.lineno}") from None
        if not isinstance(value, dict):
            return value if isinstance(value, list) else [value]
        kinds, roles = set(map(type, value.values())), self.request.schema.required
        if kinds == {list} and {"columns", "data"} <= value.keys() and all(isinstance(r, list) for r in value["data"]):
            return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
        if is_header(self.request, list(value)) or not self._are_ids(list(value)):
            if kinds == {dict} and len({tuple(column) for column in value.values()}) == 1 < len(value):
                return [{name: cells[row] for name, cells in value.items()} for row in next(iter(value.values()))]
        elif kinds == {list} and len(roles) == 2:
            return [dict(zip(roles, pair, strict=True)) for pair in value.items()]
        elif kinds == {dict} and not self._are_ids(list({key for row in value.values() for key in row})):
            return [{roles[0]: key} | row for key, row in value.items()]
        return [value]

    def _are_ids(self, keys: list[str]) -> bool:
        """And not the names of columns: they are many, hold digits, or are ids of the plays."""
        known = self.request.known.ids.get(self.request.schema.required[0], ())
        return len(keys) > 50 or 2 * sum(key in known or any(map(str.isdigit, key)) for key in keys) > len(keys)


def _lines(text: TextIO) -> Iterator[tuple[int, Any]]:
    """The value of each line that is not blank. Many are decoded as one array, unless one of them is at fault."""
    first = 1
    while lines := text.readlines(1 << 16):
        values = _decoded(f"[{','.join(lines)}]")
        if values is not None and len(values) == len(lines):
            yield from enumerate(values, start=first)
        else:
            yield from ((number, _decoded(line)) for number, line in enumerate(lines, start=first) if line.strip())
        first += len(lines)


def _decoded(line: str) -> Any:
    try:
        return _decode(line)
    except json.JSONDecodeError:
        return None
