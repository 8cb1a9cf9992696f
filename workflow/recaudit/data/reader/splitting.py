"""Splits text that stands for several values: an array that was written out, or values joined by a mark."""

import json
import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recaudit.data.reader.cells import Cells, CellsReader, in_arrow
from recaudit.data.reader.formats.values import OBJECT, lengths_of, lists_of
from recaudit.data.reader.ids import EXPORTED_NULLS, OTHER_NULLS

CELLS_AT_ONCE = 10_000
_BREAK = "\x1f"
_ELEMENT = r"""(?s)\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^,]+))\s*,?"""
_SIMPLE = r""" ?(?:'[^'",\\]*'|"[^'",\\]*"|[^'",\\\s(]*)"""  # an element that only needs its quotes taken off
_GUID = r"\{[0-9A-Fa-f-]{36}\}"
_SURELY_ARRAY = r"""\[\s*\]|[\[{(]\s*(?:["'].*["']|\d+(?:[\s,]+\d+)+)[\s,]*[\]})]|\[np\..*\]"""
_OBJECTS = (
    r"""\{\s*(?:"[^"]*"|'[^']*'|\w+)\s*(?::|=|->).*\}""",  # {"id": 1}
    r"\[\s*(?:[\[{]|\w*\().*[,:=].*[\]})]\s*\]",  # an array of these, of arrays or of pairs
    r"\[.*\s\.\.\.,?\s.*\]",  # an array that was cut short when it was printed
    r"(?:<[\w.#+-]+>){2,}",  # tags as Stack Exchange exports them
    r"(?:c|array|tensor|List|WrappedArray|ArrayBuffer|Row)\(.*\)",
)
_PAIRS = r"\w+:[\d.]+(?:[ ,;|]+\w+:[\d.]+)+"  # item:count


def are_objects(cells: Cells, also_as_text: bool = True) -> np.ndarray:
    """Marks the categories that are neither a name nor a plain array of names."""
    text = cells.values.categories
    closed = _is_closed(text)
    typed = _matching(text, closed, f".*{re.escape(OBJECT)}.*")  # also where it was printed in an array
    if not also_as_text:
        return typed
    return (
        typed
        | _matching(text, closed, "|".join(_OBJECTS))
        | _matching(text, text.str.contains(":", regex=False), _PAIRS)
    )


def with_arrays(cells: Cells) -> Cells:
    """Splits the cells that JSON, Python, NumPy or Postgres wrote for an array. `[unknown]` among names is a name."""
    text = cells.values.categories
    closed = _is_closed(text)
    bracketed = closed & (text.str.startswith("[") | text.str.startswith("{"))
    if bracketed.any() and text[~bracketed].isin(EXPORTED_NULLS + OTHER_NULLS).all():
        is_array = bracketed & ~_matching(text, bracketed, _GUID)
    else:
        is_array = _matching(text, closed, _SURELY_ARRAY)
    return _split(cells, lambda part, rows: _elements(part, is_array[rows])) if is_array.any() else cells


def split_at(cells: Cells, mark: str) -> Cells:
    """A value may stand in quotes of its own, as in `rock|"jazz"`."""

    def as_lists(text: pa.Array, _: slice) -> pa.Array:
        lists = pc.utf8_split_whitespace(text) if mark == " " else pc.split_pattern(text, mark)
        if not pc.any(pc.match_substring(text, '"')).as_py():
            return lists
        return lists_of(pc.replace_substring_regex(lists.flatten(), r'^ *"([^"]*)" *$', r"\1"), lengths_of(lists))

    return _split(cells, as_lists)


def _is_closed(text: pd.Index) -> np.ndarray:
    return text.str.endswith("]") | text.str.endswith("}") | text.str.endswith(")") | text.str.endswith(">")


def _matching(text: pd.Index, among: np.ndarray, pattern: str) -> np.ndarray:
    """A pattern is slow on a million ids, so it is tried only where a quick test has passed."""
    marked = among.copy()
    marked[among] = text[among].str.fullmatch(f"(?s:{pattern})")
    return marked


def _elements(text: pa.Array, is_array: np.ndarray) -> pa.Array:
    inner = pc.utf8_slice_codeunits(text, 1, -1)
    if is_array.all() and pc.all(pc.match_substring_regex(inner, f"^{_SIMPLE}(?:,{_SIMPLE})*$")).as_py():
        lists = pc.split_pattern(inner, ",")
        return lists_of(pc.ascii_trim(lists.flatten(), " '\""), lengths_of(lists))
    inner = pc.replace_substring_regex(pc.utf8_trim_whitespace(inner), r"np\.\w+\(([^()]*)\)", r"\1")
    is_spaced = pc.match_substring_regex(inner, r"^[-+\d.e\s]+$")  # as NumPy prints numbers
    inner = pc.if_else(is_spaced, pc.replace_substring_regex(inner, r"\s+", ","), inner)
    broken = pc.utf8_rtrim(pc.replace_substring_regex(inner, _ELEMENT, rf"\1\2\3{_BREAK}"), _BREAK)
    lists = pc.split_pattern(pc.if_else(is_array, broken, text), _BREAK)
    elements, lengths = lists.flatten(), lengths_of(lists)
    escaped = pc.and_(pc.match_substring(elements, "\\"), np.repeat(is_array, lengths))
    unescaped = pa.array(map(_unescaped, elements.filter(escaped).to_pylist()), pa.large_string())
    return lists_of(pc.replace_with_mask(elements, escaped, unescaped), lengths)


def _unescaped(element: str) -> str:
    """JSON's escapes cover Postgres's, and Python's once its quotes and `\\x` are respelt."""
    as_json = {"\\'": "'", '"': '\\"', "\\x": "\\u00"}
    with suppress(ValueError):
        respelt = re.sub(r'\\.|"', lambda match: as_json.get(match[0], match[0]), element)
        return json.loads(f'"{respelt}"').encode(errors="replace").decode()
    return element


def _split(cells: Cells, as_lists: Callable[[pa.Array, slice], pa.Array]) -> Cells:
    """Each distinct cell is split once."""
    text, reader = in_arrow(cells.values.categories), CellsReader()
    for start in range(0, max(len(text), 1), CELLS_AT_ONCE):
        rows = slice(start, start + CELLS_AT_ONCE)
        reader.add(as_lists(text[rows], rows))
    split = reader.finish().take(cells.values.codes)
    if cells.lengths is None:
        return split
    assert split.lengths is not None
    ends = np.concatenate([[0], np.cumsum(split.lengths)])[np.cumsum(cells.lengths)]
    return Cells(split.values, np.diff(ends, prepend=0))
