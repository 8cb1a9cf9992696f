"""Checks a key that was taken unasked against the plays. Numbers match by chance, so a match proves little."""

import re

import pandas as pd

from recaudit.data.log import Log
from recaudit.data.reader import names
from recaudit.data.reader.request import Known
from recaudit.data.reader.table import Table
from recaudit.errors import Answer

_ID = re.compile(r".*(id|isbn\d*|asin|sku|uri|key|code|number|no)")


def known_from(log: Log) -> Known:
    return Known({"user": log.users, "item": log.items}, log.columns)


def may_be_a_key(name: str, _: list[str]) -> bool:
    return bool(_ID.fullmatch(names.plain(name)))


def refuse_rival_keys(table: Table, role: str) -> None:
    """Asks if another column fits the plays better, or about as well where the names do not decide."""
    ids = table.request.known.ids.get(role)
    if ids is None or role in table.request.given or len(table.key_parts(role)) > 1:
        return
    key, name = table.text(role), names.plain(table.label(role))
    in_plays = [names.plain(column).removesuffix("id") for column in table.request.known.columns.get(role, [])]
    reach, rivals = _reach(ids, key), {}
    for at, cells in table.cells.items():
        other, column = table.header[at], cells.first()
        is_of_another_kind = names.provider_kind(other) or (role == "item" and names.is_one_of(other, names.USER))
        is_index = names.plain(other).startswith(("index", "unnamed")) or not names.plain(other)
        if at == table.at(role) or is_of_another_kind or is_index or cells.lengths is not None:
            continue
        is_id = may_be_a_key(other, []) or names.plain(other) in in_plays
        is_as_fine = len(column.categories) == len(key.categories)
        if name == "id" and in_plays != [""]:
            enough = 0.5 if is_id or is_as_fine else None
        else:
            enough = None if not is_id else 0.9 if is_as_fine and name.removesuffix("id") not in in_plays else 1.1
        if enough and (its := _reach(ids, column)) > enough * reach and not _says_the_same(column, key):
            rivals[at] = its
    if rivals:
        options = {table.at(role): reach} | rivals
        shares = " or ".join(
            f"'{table.header[at]}', which has {its:.0%} of the plays' ids," for at, its in options.items()
        )
        answers = [table.request.answer(**{role: table.spelling(at)}) for at in options]
        raise table.request.fail(f"the {role} column could be {shares.rstrip(',')}.", *answers)


def is_keyed_by_provider(table: Table) -> bool:
    """Whether the column that was taken for the item names providers, while the plays' items may be none."""
    known = table.request.known
    if not known.ids or "item" in table.request.given or not names.provider_kind(table.label("item")):
        return False
    if [column for column in known.columns.get("item", []) if names.provider_kind(column)] == known.columns.get("item"):
        return False
    key = table.text("item")
    return (
        key.categories.str.fullmatch(r"\d+").any() or (known.ids["item"].get_indexer(key.categories) >= 0).mean() < 0.5
    )


def refuse_providers_as_items(table: Table, *answers: Answer) -> None:
    if is_keyed_by_provider(table):
        raise table.request.fail(
            f"'{table.label('item')}' names providers, and no column is clearly the item of the plays.",
            *answers,
            table.request.answer("if the plays' items are these providers", item=table.spelling(table.picks["item"])),
            *(
                table.request.answer(item=table.spelling(at))
                for at, name in table.unused.items()
                if may_be_a_key(name, [])
            ),
        )


def _reach(ids: pd.Index, column: pd.Categorical) -> float:
    return (ids.get_indexer(column.categories) >= 0).sum() / len(ids)


def _says_the_same(one: pd.Categorical, other: pd.Categorical) -> bool:
    return one.categories.equals(other.categories) and bool((one.codes == other.codes).all())
