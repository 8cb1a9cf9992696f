"""A table as columns of text, whatever its format. Every fault names the file, the line and the remedy."""

from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from recaudit.compute.threads import thread_count
from recaudit.config.dataset import TableFile
from recaudit.data.reader import numbers
from recaudit.data.reader.columns import Request, Schema
from recaudit.data.reader.delimited import BadQuote, Delimited
from recaudit.data.reader.stream import DAMAGED, Stored, check_rows, format_suffix, open_bytes
from recaudit.data.reader.text import TextColumn
from recaudit.data.reader.typed import NESTED, Frame, JsonLines, Parquet, Typed
from recaudit.errors import AuditError

Source: TypeAlias = Stored | pd.DataFrame
BATCHES_AHEAD = 4
MAX_GROUPS = 300
MAX_ID_LENGTH = 1000
EXPORTED_NULLS, OTHER_NULLS = ["NULL", "\\N", "#N/A"], ["null", "NA", "N/A", "NaN", "nan", "None"]


class Table:
    """The columns that `schema` asks for, by role. `source` overrides the path in `file`."""

    def __init__(self, file: TableFile, schema: Schema, source: Source | None = None, setting: str = "") -> None:
        source = Path(file.path).expanduser() if source is None else source
        given = {role: column for role in schema.usual if (column := getattr(file, role, None)) is not None}
        name = file.path if isinstance(source, pd.DataFrame) else str(source)
        self.request = request = Request(replace(schema, setting=setting or schema.setting), name, given)
        with self._explained(source, file.encoding):
            self.format = _open(source, file, request)
            header, roles = self.format.header, self.format.roles
            self.unused = {at: name for at, name in enumerate(header) if at not in roles.values()}
            self._named_attributes = getattr(file, "attributes", [])
            self._attributes = (
                [at for at, name in self.unused.items() if name]
                if self._named_attributes is None
                else [request.position("attributes", column, header) for column in self._named_attributes]
            )
            self._columns = self._read(sorted({*roles.values(), *self._attributes}))
            self._rows: np.ndarray | None = None  # the rows' places in the file, once blank ones are gone
            self._drop_blank_rows()
            self._refuse_odd_rows()

    def __contains__(self, role: str) -> bool:
        return role in self.format.roles

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    def text(self, role: str) -> pd.Categorical:
        """Trimmed text, with categories in sorted order; an empty cell is missing."""
        return self._columns[self.format.roles[role]]

    def filled(self, role: str) -> pd.Categorical:
        column = self.text(role)
        self.refuse(column.codes < 0, f"the {role} cell is empty. Fill it in or remove the row.")
        odd = (column.categories.str.len() > MAX_ID_LENGTH) | column.categories.str.contains("[\r\n]")
        self._refuse_values(role, odd, f"spans lines or is over {MAX_ID_LENGTH} characters. Look for a stray quote.")
        return column

    def ids(self, role: str) -> pd.Categorical:
        column = self.filled(role)
        rounded = column.categories.str.fullmatch(r"\d(?:[.,]\d+)?[eE]\+\d\d")
        self._refuse_values(role, rounded, "was rounded, as spreadsheets do to long numbers. Export the ids as text.")
        return column

    def optional(self, role: str, nulls: bool | None) -> pd.Categorical:
        """Text in which a word may stand for nothing. `NA` can be a name, unless it is the most common one."""
        column = self.text(role)
        words = column.categories.isin(EXPORTED_NULLS + OTHER_NULLS)
        if nulls is None and words.any():
            rows = np.bincount(column.codes + 1, minlength=len(words) + 1)[1:]
            likely = column.categories.isin(EXPORTED_NULLS) | (rows > rows[~words].max(initial=4))
            remedy = f"may mean that there is none. Set {self.request.key('nulls')} to true if so, or else to false."
            self._refuse_values(role, words & likely, remedy)
        return column.remove_categories(column.categories[words]) if nulls else column

    def numbers(self, role: str, signed: bool = False) -> np.ndarray:
        column = self.filled(role)
        text, codes, fixed = column.categories, column.codes, self.format.decimal
        point, comma = numbers.parse(text, fixed or "."), numbers.parse(text, fixed or ",")
        if getattr(self.format, "delimiter", "") == "," and not text.str.contains(",").any():
            comma = point  # in a comma-separated file, 1.234 has one reading
        if not np.isnan(point).any() and not np.isnan(comma).any():
            remedy = f'can be read in two ways. Set {self.request.key("decimal")} to "." or ",".'
            self._refuse_values(role, point != comma, remedy)
        values = point if np.isnan(point).sum() <= np.isnan(comma).sum() else comma
        self._refuse_values(role, np.isnan(values), "is not a number like the others. Mend or remove the row.")
        self._refuse_values(role, (values < 0) & (not signed), "is negative. Mend or remove the row.")
        if not (values % 1).any() and np.abs(values).max() < 2**31:
            whole = values.astype(np.int32)[codes]  # half the memory, if no sum of counts can overflow
            if signed or whole.sum(dtype=np.int64) < 2**31:
                return whole
        return values[codes]

    def attributes(self) -> dict[str, pd.Categorical]:
        """The columns named as attributes; unasked, those that sort rows into a few groups."""
        columns = {self.format.header[at]: self._columns[at] for at in self._attributes}
        if self._named_attributes is not None:
            return columns
        most = min(MAX_GROUPS, len(self.text(self.request.schema.required[0]).categories) - 1)
        return {name: column for name, column in columns.items() if 2 <= len(column.categories) <= most}

    def how_it_was_read(self, roles: tuple[str, ...], attributes: Collection[str] = ()) -> str:
        """A note for the funnel, so that no column is used or left out unseen. The join adds the `attributes`."""
        header = self.format.header
        used = {role: header[at] for role, at in self.format.roles.items() if role in roles}
        unused = [name for name in header if name and name not in (*used.values(), *attributes)]
        notes = {
            ", ".join(f"{role} from {name}" for role, name in used.items()): True,
            f"not used: {', '.join(unused)}": unused,
            f"title rows skipped: {self.format.title_rows}": self.format.title_rows,
        }
        return "; ".join(note for note, applies in notes.items() if applies)

    def refuse(self, faulty: np.ndarray, problem: str) -> None:
        """Stop at the first row that `faulty` marks."""
        if faulty.any():
            row = int(faulty.argmax() if self._rows is None else self._rows[faulty.argmax()])
            others = f" ({faulty.sum():,} rows are like this.)" if faulty.sum() > 1 else ""
            raise self.request.fail(problem + others, self.format.place(row))

    def _read(self, wanted: list[int]) -> dict[int, pd.Categorical]:
        """One thread encodes the batches in order, while this one parses a few ahead."""
        columns, rows = [TextColumn() for _ in wanted], 0
        waiting: deque[Future[None]] = deque()
        with ThreadPoolExecutor(1) as encoder:
            for batch in self.format.read(wanted):
                check_rows(self.request.name, rows := rows + len(batch[0]))
                waiting += (encoder.submit(column.add, cells) for column, cells in zip(columns, batch, strict=True))
                while len(waiting) > BATCHES_AHEAD * len(columns):
                    waiting.popleft().result()
            for work in waiting:
                work.result()
        with ThreadPoolExecutor(thread_count()) as pool:
            finished = dict(zip(wanted, pool.map(TextColumn.finish, columns), strict=True))
        del columns
        pa.default_memory_pool().release_unused()
        return finished

    def _refuse_values(self, role: str, faulty: np.ndarray, problem: str) -> None:
        if faulty.any():
            rows = np.append(faulty, False)[self.text(role).codes]
            self.refuse(rows, f"the {role} value {self.text(role)[rows.argmax()][:40]!r} {problem}")

    def _drop_blank_rows(self) -> None:
        codes = [column.codes for column in self._columns.values()]
        blank = np.logical_and.reduce([c < 0 for c in codes]) if all(c.min(initial=0) < 0 for c in codes) else np.False_
        if blank.any() and self.format.first_filled(set(np.flatnonzero(blank).tolist())) is None:
            self._rows = np.flatnonzero(~blank)
            self._columns = {at: column[self._rows] for at, column in self._columns.items()}
        if not len(self):
            raise self.request.fail("it has a header but no rows.")

    def _refuse_odd_rows(self) -> None:
        for role in self.format.roles:
            nested = self.text(role).categories.str.contains(NESTED, regex=False)
            if nested.any():
                self.refuse(nested[self.text(role).codes], f"the {role} is a nested object. Flatten it to an id.")
        names = {at: self.format.header[at] for at in self.format.roles.values()}
        if len(names) > 1 and all(name in self._columns[at].categories for at, name in names.items()):
            again = np.logical_and.reduce([self._columns[at] == name for at, name in names.items()])
            self.refuse(again, "the header appears again. Remove this row.")

    @contextmanager
    def _explained(self, source: Source, encoding: str) -> Iterator[None]:
        fail, key = self.request.fail, self.request.key
        try:
            yield
        except FileNotFoundError:
            raise fail(f"there is no such file. Check {key('path')}.") from None
        except UnicodeError:
            remedy = f"Set {key('encoding')}; spreadsheets often save cp1252 or utf-16."
            raise fail(f"this is not {encoding} text. {remedy}", _undecodable_line(source, encoding)) from None
        except BadQuote as error:
            remedy = f"Mend it, or set {key('quotes')} to false if quotes are ordinary characters here."
            raise fail(f"a quoted cell does not end properly. {remedy}", f"line {error}") from None
        except (*DAMAGED, pa.ArrowInvalid) as error:
            raise fail(f"it cannot be read ({error}). Check that it is whole and is what its name says.") from None


def _open(source: Source, file: TableFile, request: Request) -> Delimited | Typed:
    if isinstance(source, pd.DataFrame):
        return Frame(source, request)
    suffix = format_suffix(source)
    if suffix in (".xlsx", ".xls", ".ods"):
        raise AuditError(f"{request.name}: workbooks cannot be read. Save the sheet as CSV UTF-8.")
    if suffix in (".parquet", ".pq"):
        return Parquet(source, request)
    if suffix in (".jsonl", ".ndjson", ".json"):
        return JsonLines(source, file.encoding, request)
    return Delimited(source, file, request)


def _undecodable_line(source: Source, encoding: str) -> str:
    with open_bytes(source) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(1 << 20), b""), start=1):
            if "\ufffd" in line.decode(encoding, "replace") or b"\0" in line:
                return f"line {number}"
    return ""
