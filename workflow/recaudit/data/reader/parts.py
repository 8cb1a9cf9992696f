"""The files of one table as if they were one. Columns go by name, and Hive partitions are columns too."""

import filecmp
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from recaudit.data.reader.formats.delimited import Delimited
from recaudit.data.reader.formats.part import Empty, Part
from recaudit.data.reader.formats.records import Json
from recaudit.data.reader.formats.stream import DAMAGED, Stored, check_rows, format_suffix, open_bytes
from recaudit.data.reader.formats.typed import ArrowTable, Frame, Parquet
from recaudit.data.reader.paths import files_in
from recaudit.data.reader.request import Request
from recaudit.errors import Answer, AuditError

Source: TypeAlias = Stored | pd.DataFrame | pa.Table
Name: TypeAlias = tuple[str, int]  # a column's name, and how many of that name come before it
_WORKBOOKS = (".xlsx", ".xls", ".ods")
_OTHER_FORMATS = re.compile(r"\.(avro|orc|feather|arrow|pkl|npy|npz|h5|db|sqlite|tar|tgz)")


class Parts:
    """`source` overrides the path in the request."""

    def __init__(self, request: Request, source: Stored | None) -> None:
        self.request = request
        self.parts: list[Part] = []
        self.partitions: list[dict[str, str | None]] = []
        self.header: list[str] = []
        self._paths: list[Source] = []
        self._starts: list[int] = []  # the row at which each part begins
        if (whole := source or request.file.frame) is not None:
            self._add(whole, request, {})
        else:
            files = files_in(request.file.paths)
            for file, root in files.items():
                name = str(file) if len(files) > 1 else request.name
                self._add(file, replace(request, name=name), _partitions(file.parent.relative_to(root)))
        if not self.parts:
            raise request.fail("the file is empty.")
        self.has_header = self.parts[0].has_header
        self.list_columns()
        self._refuse_copies()

    def list_columns(self) -> bool:
        """Gathers the parts' columns in `header`, and says whether there are new ones."""
        before = len(self.header)
        self._places = [_places(part.header) for part in self.parts]
        names = {name: None for places in self._places for name in places}
        self._names = list(names | {(key.casefold(), 0): None for keys in self.partitions for key in keys})
        spellings = {key.casefold(): key for keys in self.partitions for key in keys}
        spellings |= {name.casefold(): name for part in reversed(self.parts) for name in part.header}
        first = self.parts[0].header
        self.header = first + [spellings[name] for name, _ in self._names[len(first) :]]
        return len(self.header) > before

    def sample(self, at: int) -> list[str]:
        """From the first part that has cells in this column."""
        name = self._names[at]
        for part, places in zip(self.parts, self._places, strict=True):
            if name in places and (cells := part.sample(places[name])):
                return cells
        return [self._partition(keys, name) or "" for keys in self.partitions if self.header[at] in keys]

    def read(self, columns: list[int], needed: set[int]) -> Iterator[list[pa.Array]]:
        """Batches of these columns. A part must have the `needed` ones, and has empty cells for the others."""
        self._starts, rows = [], 0
        for path, part, places, keys in zip(self._paths, self.parts, self._places, self.partitions, strict=True):
            self._starts.append(rows)
            names = [self._names[at] for at in columns]
            held = [name for name in names if name in places]
            for at in sorted(needed):
                if self._names[at] not in places and self.header[at] not in keys:
                    raise part.request.fail(
                        f"it has no column '{self.header[at]}', as other parts of {self.request.name} do. Name only "
                        "the files of one table, as in plays/*.csv."
                    )
            with _explained(path, part.request):
                for batch in part.read([places[name] for name in held] or [0]):
                    check_rows(self.request.name, rows := rows + len(batch[0]))
                    own = dict(zip(held, batch, strict=False))
                    yield [own[n] if n in own else _constant(self._partition(keys, n), len(batch[0])) for n in names]

    def fail(self, row: int, problem: str, *answers: Answer) -> AuditError:
        """A fault in this row of `read`."""
        at = bisect_right(self._starts, row) - 1
        part = self.parts[at]
        return part.request.fail(problem, *answers, place=part.place(row - self._starts[at]))

    def filled(self, rows: list[int]) -> list[int]:
        """Those of these rows that hold anything, also in the columns that were not read."""
        by_part: dict[int, set[int]] = {}
        for row in rows:
            at = bisect_right(self._starts, row) - 1
            by_part.setdefault(at, set()).add(row - self._starts[at])
        return [self._starts[at] + row for at, own in by_part.items() for row in self.parts[at].filled(own)]

    def _add(self, source: Source, request: Request, partitions: dict[str, str | None]) -> None:
        if self.parts and self.parts[0].delimiter:  # a short part may be too short to tell
            first = self.parts[0]
            layout = {"header": True} if first.has_header else {"header": False, "delimiter": first.delimiter}
            request = replace(request, file=request.file.model_copy(update=layout))
        with _explained(source, request), suppress(Empty):
            self.parts.append(_open(source, request))
            self.partitions.append(partitions)
            self._paths.append(source)

    def _refuse_copies(self) -> None:
        """Such as `plays (1).csv`. Parts with few rows or none can be equal by chance."""
        first: dict[tuple[Path, int], Path] = {}
        for path, part in zip(self._paths, self.parts, strict=True):
            if isinstance(path, Path):
                other = first.setdefault((path.parent, path.stat().st_size), path)
                if other != path and filecmp.cmp(other, path, shallow=False) and len(part.sample(0)) > 2:
                    raise part.request.fail(f"it is a copy of {other.name}. Remove one, or name only the other.")

    @staticmethod
    def _partition(keys: dict[str, str | None], name: Name) -> str | None:
        return next((value for key, value in keys.items() if (key.casefold(), 0) == name), None)


def _open(source: Source, request: Request) -> Part:
    if isinstance(source, pd.DataFrame):
        return Frame(source, request)
    if isinstance(source, pa.Table):
        return ArrowTable(source, request)
    suffix = format_suffix(source)
    if suffix in _WORKBOOKS:
        raise request.fail("workbooks cannot be read. Save the sheet as CSV UTF-8.")
    if _OTHER_FORMATS.fullmatch(suffix):
        raise request.fail(f"{suffix} files cannot be read. Save the table as Parquet or CSV.")
    if suffix in (".parquet", ".pq"):
        return Parquet(source, request)
    if suffix in (".jsonl", ".ndjson", ".json"):
        return Json(source, request)
    return Delimited(source, request)


def _partitions(folders: Path) -> dict[str, str | None]:
    """As text, so that the partition `user=007` keeps its zeros."""
    keys = [name.partition("=")[0] for name in folders.parts if "=" in name]
    if not keys:
        return {}
    from pyarrow import dataset  # slow to import, and seldom needed

    hive = dataset.HivePartitioning(pa.schema(dict.fromkeys(keys, pa.string())))
    return dataset.get_partition_keys(hive.parse(f"{folders.as_posix()}/"))


def _places(header: list[str]) -> dict[Name, int]:
    seen: Counter[str] = Counter()
    places = {}
    for at, name in enumerate(map(str.casefold, header)):
        places[name, seen[name]] = at
        seen[name] += 1
    return places


def _constant(value: str | None, rows: int) -> pa.Array:
    return pa.DictionaryArray.from_arrays(pa.repeat(0, rows), pa.array([value or ""]))


@contextmanager
def _explained(source: Source, request: Request) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        encoding = request.file.encoding
        with open_bytes(source) as stream:
            lines = enumerate(iter(lambda: stream.readline(1 << 20), b""), start=1)
            faulty = ((at, line) for at, line in lines if "\ufffd" in line.decode(encoding, "replace") or b"\0" in line)
            number, line = next(faulty, (1, b""))
        if b"\0" in line and number > 1:
            raise request.fail(
                "this line holds a NUL byte, which no text does. Remove it.", place=f"line {number}"
            ) from None
        other = "utf-16" if b"\0" in line else "cp1252"
        answers = [request.answer("as spreadsheets often save; any other can be named", encoding=other)]
        problem = f"this is not {encoding} text."
        raise request.fail(problem, *(answers if other != encoding else []), place=f"line {number}") from None
    except (*DAMAGED, pa.ArrowException) as error:
        problem = f"it cannot be read ({error}). Check that it is whole and is what its name says."
        raise request.fail(problem) from None
