"""Checks a key that was taken unasked against the plays. Numbers match by chance, so a match proves little."""

import re
from collections.abc import Sequence

import pandas as pd

from recaudit.data.log import Log
from recaudit.data.reader import names
from recaudit.data.reader.request import Known
from recaudit.data.reader.table import Table
from recaudit.errors import Answer, AuditError

_ID = re.compile(r".*(id|isbn\d*|asin|sku|uri|key|code|number|no)")


def known_from(log: Log) -> Known:
    ids = {"user": log.users, "item": log.items}
    return Known({role: its for role, its in ids.items() if len(its)}, log.columns)


def no_match(name: str, user: str | None, item: str, log: Log) -> AuditError:
    """From the ids of a table's first row."""
    if user is None:
        problem = f"no row has an item of the audited plays. Its first has {item!r}, and they have {log.items[0]!r}"
    else:
        problem = (
            f"no row has both a user and an item of the audited plays. Its first row has user {user!r} and item "
            f"{item!r}; the plays have ids such as {log.users[0]!r} and {log.items[0]!r}"
        )
    return AuditError(
        f"{name}: {problem}. Ids are compared as text; check which columns are used. Lists that have nothing in common "
        "with the plays can be audited without them."
    )


def may_be_a_key(name: str, sample: Sequence[str] = ()) -> bool:
    return bool(_ID.fullmatch(names.plain(name)))


def refuse_rival_keys(table: Table, role: str) -> None:
    """Asks if another column fits the plays better, or about as well where the names do not decide."""
    ids = table.request.known.ids.get(role)
    if ids is None or role in table.request.given or len(table.key_parts(role)) > 1:
        return
    key = table.text(role)
    reach, rivals = _reach(ids, key), {}
    for at, cells in table.cells.items():
        if at != table.at(role) and cells.lengths is None and not _says_the_same(cells.values, key):
            margin = _margin(table, role, at)
            if margin and (its := _reach(ids, cells.values)) > margin * reach:
                rivals[at] = its
    if rivals:
        options = {table.at(role): reach} | rivals
        shares = " or ".join(
            f"'{table.header[at]}', which has {its:.0%} of the plays' ids," for at, its in options.items()
        )
        answers = [table.request.answer(**{role: table.spelling(at)}) for at in options]
        raise table.request.fail(f"the {role} column could be {shares.rstrip(',')}.", *answers)


def _margin(table: Table, role: str, at: int) -> float | None:
    """The part of the key's reach above which this column is its rival, or None if it can be none."""
    heading = table.header[at]
    name, key = names.plain(heading), names.plain(table.label(role))
    if not name or name.startswith(("index", "unnamed")) or names.provider_kind(heading):
        return None
    if role == "item" and names.is_one_of(heading, names.USER):
        return None
    in_plays = [names.plain(column).removesuffix("id") for column in table.request.known.columns.get(role, [])]
    is_id = may_be_a_key(heading) or name in in_plays
    is_as_fine = len(table.cells[at].values.categories) == len(table.text(role).categories)
    is_named_as_in_plays = key.removesuffix("id") in in_plays
    if key == "id" and not is_named_as_in_plays:  # which may well be a row number
        return 0.5 if is_id or is_as_fine else None
    if not is_id:
        return None
    return 0.9 if is_as_fine and not is_named_as_in_plays else 1.1


def is_keyed_by_provider(table: Table) -> bool:
    """Whether the column that was taken for the item names providers, while the plays' items may be none."""
    known = table.request.known
    if not known.ids or "item" in table.request.given or not names.provider_kind(table.label("item")):
        return False
    in_plays, key = known.columns.get("item", []), table.text("item").categories
    if in_plays and all(map(names.provider_kind, in_plays)):
        return False
    return key.str.fullmatch(r"\d+").any() or (known.ids["item"].get_indexer(key) >= 0).mean() < 0.5


def refuse_providers_as_items(table: Table, *answers: Answer) -> None:
    if is_keyed_by_provider(table):
        raise table.request.fail(
            f"'{table.label('item')}' names providers, and no column is clearly the item of the plays.",
            *answers,
            table.request.answer("if the plays' items are these providers", item=table.spelling(table.picks["item"])),
            *(table.request.answer(item=table.spelling(at)) for at, name in table.unused.items() if may_be_a_key(name)),
        )


def _reach(ids: pd.Index, column: pd.Categorical) -> float:
    return (ids.get_indexer(column.categories) >= 0).sum() / len(ids)


def _says_the_same(one: pd.Categorical, other: pd.Categorical) -> bool:
    return one.categories.equals(other.categories) and bool((one.codes == other.codes).all())
