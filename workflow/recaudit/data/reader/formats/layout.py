"""Finds the delimiter and the header in the first lines of a text table.

A general CSV sniffer takes ragged rows at the top for a title and drops them. We know which
columns to look for, so we can tell a title from data, or say that we cannot.
"""

import csv
import re
from collections import Counter

from recaudit.config.tables import SPACES
from recaudit.data.reader.columns import columns_of, is_header
from recaudit.data.reader.formats.part import Empty
from recaudit.data.reader.names import ITEM, USER, is_one_of
from recaudit.data.reader.request import NONE, Request

DELIMITERS = ("<SEP>", "\t", ";", ",", "::", "|", SPACES, " ")  # of two that fit alike, the earlier wins
MAX_TITLE_ROWS = 30
_VERSION = re.compile(r"\d+\.\d\d?\.[\d.]+")  # 5.1.0, but not 5.100.000
Row = tuple[int, list[str]]  # a line number and its cells


def find_layout(lines: list[str], request: Request) -> tuple[str, list[Row], int | None]:
    """The delimiter, the rows that are not blank, and which of them is the header, if any."""
    file = request.file
    is_quoted = file.quotes is not False and any('"' in line for line in lines)
    marks = [file.delimiter] if file.delimiter else [mark for mark in DELIMITERS if mark != SPACES or not is_quoted]
    heads = {mark: _split(lines, mark, is_quoted) for mark in marks}
    if heads.get(SPACES, []) == heads.get(" "):  # the faster of the two
        heads.pop(SPACES, None)
    delimiter, at = _find_header(heads, request)
    return delimiter, heads[delimiter], at


def _find_header(heads: dict[str, list[Row]], request: Request) -> tuple[str, int | None]:
    """The header is the first row that names the columns we need; any rows above it are a title."""
    if not all(heads.values()):  # nothing, or nothing but delimiters
        raise Empty
    header = request.file.header
    by_fit = sorted(heads, key=lambda mark: -_fit(heads[mark], mark))
    for delimiter in by_fit if header is not False else []:
        rows = heads[delimiter]
        for at, (_, cells) in enumerate(rows[:MAX_TITLE_ROWS]):
            if is_header(request, cells) and sum(_filled(row) >= _filled(cells) for _, row in rows[:at]) < 4:
                return delimiter, at
    _refuse_two_delimiters(heads, by_fit[0], request)
    if header is False:
        return by_fit[0], None
    rows = heads[by_fit[0]]
    width = _usual_width(rows)
    at = next((at for at, (_, cells) in enumerate(rows) if len(cells) == width and _filled(cells) > 1), 0)
    first, rest = rows[at][1], [cells for _, cells in rows[at + 1 :] if len(cells) == width]
    given = [column for key in request.given.values() for column in columns_of(key)]
    by_name = any(not str(column).isdigit() and column != NONE for column in given)
    columns = list(zip(first, *rest, strict=False))
    like_names = any(map(_labels_numbers, columns)) or (width > 2 and first == list(map(str, range(width))))
    like_names = like_names or is_one_of(first[0], f"{USER} {ITEM}")
    like_data = any(is_number(top) or (top and top in below) for top, *below in columns)
    if header or by_name or (like_names and not like_data):
        return by_fit[0], at
    if like_data and not like_names:
        return by_fit[0], None
    raise request.fail(
        f"cannot tell whether {first[:20]} is a header.",
        request.answer("if it is", header=True),
        request.answer("if it is data", header=False),
        place=f"line {rows[at][0]}",
    )


def _refuse_two_delimiters(heads: dict[str, list[Row]], best: str, request: Request) -> None:
    """With no header to decide. `::` and spaces are also found within cells, but seldom in each row alike."""
    if best != "::" and "::" in heads and _fit(heads["::"], "::") == _fit(heads[best], best) > 0:
        rival = "::"
    elif best == "\t" and SPACES in heads and all(re.fullmatch(r"\d+( +\d+)+", cells[0]) for _, cells in heads[best]):
        rival = SPACES
    else:
        return
    answers = [request.answer(delimiter=mark) for mark in (rival, best)]
    raise request.fail(f"its cells could be split at {rival!r} or at {best!r}.", *answers)


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d[\d.,]*([eE][-+]?\d+)?", cell))


def is_numeric(sample: list[str]) -> bool:
    """Whether most of these cells are numbers, or arrays of them."""
    cells = [cell.strip("[]{}").split(", ")[0] for cell in sample if cell]
    return 2 * sum(is_number(cell) and not _VERSION.fullmatch(cell) for cell in cells) > len(cells)


def split_unquoted(line: str, delimiter: str) -> list[str]:
    return re.split(r"\s+", line.strip(), flags=re.ASCII) if delimiter == SPACES else line.split(delimiter)


def _labels_numbers(column: tuple[str, ...]) -> bool:
    top, *below = column
    return bool(top and below) and not is_number(top) and all(map(is_number, below))


def _split(lines: list[str], delimiter: str, is_quoted: bool) -> list[Row]:
    """The rows that are not blank, line by line."""
    if is_quoted and len(delimiter) == 1:
        rows = (next(csv.reader([line], delimiter=delimiter), []) for line in lines)
    else:
        rows = (split_unquoted(line, delimiter) for line in lines)
    trimmed = ([cell.strip() for cell in cells] for cells in rows)
    return [(line, cells) for line, cells in enumerate(trimmed, start=1) if any(cells)]


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _usual_width(rows: list[Row]) -> int:
    return Counter(len(cells) for _, cells in rows).most_common(1)[0][0]


def _fit(rows: list[Row], delimiter: str) -> float:
    """The share of rows that the delimiter splits alike. Spaces are the last resort."""
    if (width := _usual_width(rows)) < 2:
        return 0
    return sum(len(cells) == width for _, cells in rows) / len(rows) * (0.1 if delimiter in (SPACES, " ") else 1)
