"""CSV and its kin: reads the rows with Arrow, and finds the line of any fault."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from recaudit.config.tables import SPACES
from recaudit.data.reader.columns import is_serial, position
from recaudit.data.reader.formats.layout import Row, find_layout, split_unquoted
from recaudit.data.reader.formats.part import SAMPLE_ROWS, Part
from recaudit.data.reader.formats.stream import (
    BLOCK_LINES,
    Stored,
    blocks_of_lines,
    check_rows,
    open_bytes,
    open_text,
)
from recaudit.data.reader.request import Request
from recaudit.errors import AuditError

MAX_LINE = 16 << 20
csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))  # a cell may hold a whole history


class Delimited(Part):
    def __init__(self, path: Stored, request: Request) -> None:
        super().__init__(request)
        self.path, self.file = path, request.file
        lines = self._first_lines()
        self.delimiter, rows, at = find_layout(lines, request)
        self.has_header = at is not None
        if at is None:
            self.skip, self.header = 0, [f"column {number}" for number in range(1, len(rows[0][1]) + 1)]
        else:
            self.title_rows, (self.skip, self.header) = at, rows[at]
            longer = [
                cells[0] if len(cells) == len(self.header) + 1 and cells[-1] else "" for _, cells in rows[at + 1 :]
            ]
            if is_serial(longer) and lines[self.skip].startswith('"1"') and '\\"' not in "".join(lines):
                self.header = ["", *self.header]  # R gives its row numbers no heading
        self.quotes, self.escapes = self.file.quotes is not False, bool(self.file.escapes)
        # With `items_from`, the last column is an array of all the cells from there on.
        self.has_tail = request.items_from is not None and not (self.quotes and '"' in "".join(lines))
        if self.has_tail:
            assert request.items_from is not None
            names = self.header if self.has_header else [f"column {number}" for number in range(1, 100)]
            self.header = names[: position(request, "items_from", request.items_from, names) + 1]
        self.by_lines = self.has_tail or len(self.delimiter) > 1  # which Arrow's CSV parser cannot split
        self.head = [cells for line, cells in rows if line > self.skip and self._fits(cells)]

    def read(self, columns: list[int]) -> Iterator[list[pa.Array]]:
        self.skipped, cuts = 0, self._settle_quotes()
        try:
            for at, block in enumerate(blocks_of_lines(self.path, self.file.encoding, cuts)):
                if self.escapes:
                    block = pa.py_buffer(self._with_escapes(block.to_pybytes().decode()).encode())
                yield (self._split_lines if self.by_lines else self._split_cells)(
                    block, 0 if at else self.skip, columns
                )
        except pa.ArrowInvalid as error:
            if sum(1 for _ in self.rows()):  # names the line at fault, if one is
                raise self.request.fail(f"it cannot be read as a table: {error}") from None

    def sample(self, at: int) -> list[str]:
        return [cells[at] for cells in self.head if at < len(cells)]

    def place(self, row: int) -> str:
        return f"line {next(islice(self.rows(), row, None))[0]}"

    def filled(self, rows: set[int]) -> set[int]:
        candidates = enumerate(islice(self.rows(), max(rows) + 1))
        return {at for at, (_, cells) in candidates if at in rows and "".join(cells).strip()}

    def rows(self) -> Iterator[Row]:
        """The rows that `read` gives, with their line numbers. Slow, and only used to explain faults."""
        for line, cells in self._records():
            if self._fits(cells):
                yield line, cells
            elif self.file.bad_rows == "stop" and any(cell.strip() for cell in cells):
                raise self._ragged(line, cells)

    def _first_lines(self) -> list[str]:
        lines: list[str] = []
        with open_text(self.path, self.file.encoding) as text:
            while len(lines) < SAMPLE_ROWS and sum(map(len, lines)) < MAX_LINE and (line := text.readline(MAX_LINE)):
                if "\0" in line:
                    raise UnicodeError
                if len(line) == MAX_LINE:
                    raise self.request.fail("a line may be at most 16 MiB.", place=f"line {len(lines) + 1}")
                lines.append(line)
        if isinstance(self.path, Path) and len(lines) == SAMPLE_ROWS:  # a low guess, to refuse a huge file unread
            check_rows(self.request.name, self.path.stat().st_size // (2 * max(map(len, lines))))
        return lines

    def _fits(self, cells: list[str]) -> bool:
        return len(cells) >= len(self.header) - 1 if self.has_tail else len(cells) == len(self.header)

    def _split_cells(self, block: pa.Buffer, skip: int, columns: list[int]) -> list[pa.Array]:
        def invalid(row: Any) -> str:
            if row.text.strip(' "\t' + self.delimiter):
                self.skipped += 1
                return "skip" if self.file.bad_rows == "skip" else "error"
            return "skip"

        parsing = arrow_csv.ParseOptions(
            delimiter=self.delimiter,
            quote_char='"' if self.quotes else False,
            escape_char="\\" if self.escapes else False,
            newlines_in_values=self.quotes or self.escapes,
            invalid_row_handler=invalid,
        )
        cells = _parse(block, skip, parsing, len(self.header), columns)
        return [_unquote_padded(column) if self.quotes else column for column in cells]

    def _split_lines(self, block: pa.Buffer, skip: int, columns: list[int]) -> list[pa.Array]:
        (lines,) = _parse(block, skip, arrow_csv.ParseOptions(delimiter="\x1f", quote_char=False), 1, [0])
        trimmed = pc.ascii_trim_whitespace(lines)
        cells = (
            pc.ascii_split_whitespace(trimmed) if self.delimiter == SPACES else pc.split_pattern(lines, self.delimiter)
        )
        width, lengths, filled = len(self.header), pc.list_value_length(cells), pc.not_equal(trimmed, "")
        fits = pc.and_(filled, pc.greater_equal(lengths, width - 1) if self.has_tail else pc.equal(lengths, width))
        if fits.false_count:
            self.skipped += filled.true_count - fits.true_count
            if self.skipped and self.file.bad_rows == "stop":
                raise pa.ArrowInvalid("a row has too many or too few cells")
            cells = cells.filter(fits)
        tail = width - 1 if self.has_tail else None
        return [pc.list_slice(cells, at) if at == tail else pc.list_element(cells, at) for at in columns]

    def _records(self) -> Iterator[Row]:
        with open_text(self.path, self.file.encoding) as text:
            deque(islice(text, self.skip), 0)
            if self.by_lines:
                numbered = enumerate(text, start=self.skip + 1)
                yield from ((at, split_unquoted(line, self.delimiter)) for at, line in numbered if line.strip())
            else:
                yield from self._quoted_records(map(self._with_escapes, text) if self.escapes else text)

    def _quoted_records(self, text: Iterable[str]) -> Iterator[Row]:
        # Padding after a closing quote is harmless, but the strict parser would refuse it.
        padding = re.compile(f'(?<=") +(?=[{re.escape(self.delimiter)}\r\n]|$)')
        reader = csv.reader(
            (padding.sub("", line) if '" ' in line else line for line in text),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE,
            escapechar="\\" if self.escapes else None,
            strict=True,
        )
        # In a TSV, two stray quotes are likelier than a cell of several lines.
        line, one_line = self.skip + 1, self.delimiter == "\t" and self.file.quotes is None and self.quotes
        try:
            for cells in reader:
                if one_line and reader.line_num + self.skip > line:
                    raise _BadQuote(line)
                yield line, cells
                line = self.skip + reader.line_num + 1
        except csv.Error:
            raise _BadQuote(line) from None

    def _with_escapes(self, text: str) -> str:
        """Doubles each backslash that escapes nothing, or `AC\\DC` and the null word `\\N` would lose theirs."""
        escape = re.compile(rf'\\(["\\\r\n{re.escape(self.delimiter)}])?')
        return escape.sub(lambda match: match[0] if match[1] else "\\\\", text)

    def _settle_quotes(self) -> list[int] | None:
        """Decides `quotes` and `escapes`. Returns the lines at which a batch may start, or None if all may.

        Arrow would let a stray quote swallow the rows after it, so this pass also checks the quotes.
        """
        self.escapes = bool(self.file.escapes) and not self.by_lines
        self.quotes = self.file.quotes is not False and not self.by_lines and self._holds(b'"')
        if not (self.quotes or self.escapes):
            return None
        try:
            return self._cuts()
        except _BadQuote as error:
            line = error.args[0]
        if self.file.escapes is None and self._holds(b'\\"'):
            self.escapes = True
            with suppress(_BadQuote):
                return self._cuts()
            self.escapes = False
        if self.delimiter == "\t" and self.file.quotes is None:
            self.quotes = False
            return self._cuts() if self.escapes else None
        answer = self.request.answer("if quotes are ordinary characters here", quotes=False)
        raise self.request.fail("a quoted cell does not end properly. Mend it.", answer, place=f"line {line}")

    def _holds(self, mark: bytes) -> bool:
        with open_bytes(self.path) as stream:
            return any(mark in block for block in iter(lambda: stream.read(1 << 20), b""))

    def _cuts(self) -> list[int]:
        return [line for line, _ in islice(self._records(), BLOCK_LINES, None, BLOCK_LINES)]

    def _ragged(self, line: int, cells: list[str]) -> AuditError:
        request, answers = self.request, [self.request.skipping()]
        if not self.escapes and not self.by_lines and any(cell.endswith("\\") for cell in cells[:-1]):
            answers.insert(0, request.answer("if a backslash makes it text", escapes=True))
        if self.delimiter == " " and "" in cells and not self.quotes:
            answers.insert(0, request.answer("if any run of spaces is one delimiter", delimiter=SPACES))
        if not self.has_header and hasattr(self.file, "items_from") and not request.given:
            answers.append(request.answer("if each row is a user, and then their items", items_from=2))
        return request.fail(
            f"{len(cells)} cells where the table has {len(self.header)} columns, split at {self.delimiter!r}. Mend or "
            "remove the row, or put any cell that holds the delimiter in quotes.",
            *answers,
            place=f"line {line}",
        )


class _BadQuote(Exception):
    """Its argument is the line of a cell whose quotes do not pair up, or that is far too long."""


def _parse(block: pa.Buffer, skip: int, parsing: Any, width: int, columns: list[int]) -> list[pa.Array]:
    names = [str(at) for at in range(width)]
    reading = arrow_csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=names, skip_rows=skip)
    converting = arrow_csv.ConvertOptions(
        include_columns=[names[at] for at in columns], column_types=dict.fromkeys(names, pa.large_string())
    )
    table = arrow_csv.read_csv(pa.BufferReader(block), reading, parsing, converting)
    return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]


def _unquote_padded(column: pa.Array) -> pa.Array:
    """To Arrow, a quote after a space is text; in `a, "b"` it is not meant so."""
    padded = pc.any(pc.starts_with(column, " ")).as_py()
    return pc.replace_substring_regex(column, r'^ +"([^"]*)" *$', r"\1") if padded else column
