"""Whether a comma, a space or another mark joins several values in a cell, or is part of one name."""

import json
from itertools import islice

import numpy as np
import pandas as pd

from recaudit.data.reader.cells import Cells
from recaudit.data.reader.table import Table

_IN_NAMES = (",", "/", " & ")
_GUESTS = (" feat. ", " Feat. ", " ft. ", " feat ", " featuring ", " Featuring ")


def joining_ids(table: Table, cells: Cells) -> str:
    """Ids are never split unasked. A run of id-like words, or one cell for each user, is a reason to ask."""
    text = cells.values.categories
    if len(text) < 3 or not text.str.contains("[,;| ]").any():
        return ""
    one_each = "user" in table and len(table.text("user").categories) == len(table)
    for mark in ",;| ":
        word = rf"[^\s{mark}]*\d[^\s{mark}]*"
        holds = text.str.contains(mark, regex=False)
        runs = text.str.fullmatch(rf"{word}(?:\s*[{mark}]\s*{word})+[{mark}]?")
        if runs.sum() >= max(3, len(text) / 10) or (one_each and holds.mean() > 0.5):
            _ask(table, "item", cells, holds, mark)
    return ""


def joining_tags(table: Table, cells: Cells) -> str:
    """A `|` always joins tags. A `;`, `,` or new line does if each item has one cell, and might if many cells hold one.

    A space, a slash or a `>` might if each item has one cell, and the words also come in other company.
    """
    text, items = cells.values.categories, table.text("item")
    pairs = pd.DataFrame({"item": items.codes, "cell": cells.values.codes})
    one_each = not pairs.drop_duplicates()["item"].duplicated().any()
    for mark in "|;,\n":
        holds = text.str.contains(mark, regex=False)
        if holds.any() and (mark == "|" or one_each):
            return mark
        if cells.rows_with(holds).mean() > 0.1:
            _ask(table, "tag", cells, holds, mark)
    for mark in ">/ " if one_each else "":
        holds, words = text.str.contains(mark, regex=False), _pieces(text, mark)
        recur = words.duplicated(keep=False).groupby(level=0).all().reindex(range(len(text)), fill_value=False)
        if 2 * (holds & recur.to_numpy()).sum() > holds.sum():
            _ask(table, "tag", cells, holds, mark)
    return ""


def joining_names(text: pd.Index) -> list[str]:
    """The marks that seem to join providers or an attribute's values.

    Few names hold a `|`, a `;` or a "feat.". Many hold a comma, a slash or an `&`, so there it takes more pieces
    that also stand alone.
    """

    def joins(mark: str) -> bool:
        if not (holds := text.str.contains(mark, regex=False)).any():
            return False
        alone = _pieces(text[holds], mark).isin(text).groupby(level=0)
        some, every = alone.any().sum() / len(text), alone.all().sum() / len(text)
        return (
            (some > 0.05 or every > 0.01) if mark in _IN_NAMES else (some > 0 or holds.sum() >= max(3, len(text) / 10))
        )

    return [*islice(filter(joins, ("|", ";", *_IN_NAMES)), 1), *filter(joins, _GUESTS)]


def _pieces(text: pd.Index, mark: str) -> pd.Series:
    """Indexed by their cell's place."""
    return pd.Series(text).str.split(mark, regex=False).explode().astype("str").str.strip()


def _ask(table: Table, role: str, cells: Cells, holds: np.ndarray, mark: str) -> None:
    table.refuse(
        *table.describe(role, cells, holds, f"may be several {role}s. Does {json.dumps(mark)} join them?"),
        table.request.answer("if so", joined_by=mark),
        table.request.answer(f"if each cell is one {role}", joined_by=""),
    )
