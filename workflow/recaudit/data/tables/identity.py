"""Whether the item column of a log tells its items apart, and no more than that."""

import re

import numpy as np
import pandas as pd

from recaudit.data.reader import names
from recaudit.data.reader.cells import differs
from recaudit.data.reader.columns import Pick, is_text, is_time
from recaudit.data.reader.formats.layout import is_number, is_numeric
from recaudit.data.reader.table import Table
from recaudit.data.tables.keys import may_be_a_key

_KIND = re.compile(r"(item|media|content|product|entity)(type|kind)")
_OF_A_TITLE = re.compile(r"series(id|name|title)?|season|(release)?year|imdb(id)?|.*(recording|track|song).*(id|uri)")


def may_tell_items_apart(name: str, sample: list[str]) -> bool:
    is_named = _KIND.fullmatch(names.plain(name)) or _OF_A_TITLE.fullmatch(names.plain(name))
    return bool(is_named or names.provider_kind(name)) or (name.startswith("column ") and is_text(sample))


def ask_what_an_item_is(table: Table) -> None:
    _refuse_a_finer_item(table)
    _refuse_namesakes(table)
    _refuse_a_matrix(table)


def _refuse_a_finer_item(table: Table) -> None:
    """An artist is taken for the item only if no other column could name their tracks."""
    kind = names.provider_kind(table.label("item"))
    if kind and "item" not in table.request.given:
        others = {at: name for at, name in table.unused.items() if name and not names.plain(name).startswith(kind)}
        artists = len(set(table.parts.sample(table.at("item"))))
        finer = [
            at
            for at, name in others.items()
            if at not in table.kept and not is_time(sample := table.parts.sample(at))
            if may_be_a_key(name) or (len(set(sample)) > artists and not is_numeric(sample))
        ]
        if finer:
            answers = [table.request.answer(item=table.spelling(at)) for at in [*finer[:6], table.at("item")]]
            raise table.request.fail(
                f"is the item '{table.label('item')}', or any of {[others[at] for at in finer]}?", *answers
            )


def _refuse_namesakes(table: Table) -> None:
    """Where a title stands for the item, every artist's "Intro" would become one item; so would film 27 and show 27.

    A key in brackets is taken as it is.
    """
    at, request, items = table.at("item"), table.request, table.text("item")
    if table.picks["item"] != Pick((at,)) or isinstance(request.given.get("item"), list):
        return
    name = table.header[at]
    is_title = (
        not (may_be_a_key(name) or names.provider_kind(name))
        if table.parts.has_header
        else is_text(table.parts.sample(at))
    )
    for other, heading in table.watched.items():
        is_kind = _KIND.fullmatch(names.plain(heading))
        if not is_kind and not (is_title and may_tell_items_apart(heading, table.parts.sample(other))):
            continue
        column = table.cells[other].first()
        if not differs(items, column).any():  # as is usual, and far quicker to see than the pairs
            continue
        pairs = pd.DataFrame({"item": items.codes, "other": column.codes}).drop_duplicates()
        pairs = pairs[pairs["other"] >= 0]
        may_be_of_the_play = names.plain(heading) == "year" or not table.parts.has_header  # as a device's name is
        if not may_be_of_the_play or len(pairs) < 2 * len(items.categories):
            again = np.zeros(len(table), bool)
            again[pairs.index[pairs.duplicated("item")]] = True
            table.refuse(
                again,
                f"this {name} has come up with another {heading}.",
                request.answer("if they are two items", item=table.spelling(Pick((other, at)))),
                request.answer("if they are one", item=[table.spelling(at)]),
            )


def _refuse_a_matrix(table: Table) -> None:
    """Under `item_1`, `item_2` and so on may stand the user's items, or the count of each of those items."""
    pick, items = table.picks["item"], table.text("item")
    if pick.per_rank and "item" not in table.request.given and all(map(is_number, items.categories)):
        pairs = pd.DataFrame({"user": table.text("user").codes, "item": items.codes})
        if pairs.duplicated().mean() > 0.2:
            raise table.request.fail(
                f"{table.label('item')} may hold counts and not items. If so, save a row for each user and item.",
                table.request.answer("if they are items", item=table.spelling(pick)),
            )
