"""The table of who played what."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from recaudit.config.tables import InteractionsFile
from recaudit.data.log import Interactions
from recaudit.data.reader import names
from recaudit.data.reader.columns import Pick, is_text, is_time
from recaudit.data.reader.formats.layout import is_number
from recaudit.data.reader.keep import keeping
from recaudit.data.reader.numbers import numbers
from recaudit.data.reader.parts import Source
from recaudit.data.reader.read import read_table
from recaudit.data.reader.request import NONE, Known, Schema
from recaudit.data.reader.table import Table
from recaudit.data.tables.events import ask_which_rows_are_plays, may_tell
from recaudit.data.tables.keys import may_be_a_key, refuse_providers_as_items

MAX_PLAYS = 1e12  # float32 sums of squares must stay finite
_NO_COUNT = re.compile(
    r"|.*(id|timestamp|date|rating|year)|(unix)?time|ts|(played|created|updated)at|day|month|index|unnamed.*"
)


def _may_name_the_provider(name: str, sample: list[str]) -> bool:
    return names.provider_kind(name) in ("artist", "author", "channel") or (
        name.startswith("column ") and is_text(sample)
    )


PLAYS = Schema(
    "dataset.interactions",
    {
        "user": names.USER,
        "item": f"{names.ITEM} | title {names.ARTIST_AS_ITEM} {names.ITEM_ARRAY} | history",
        "plays": "plays playcount playcounts numplays nplays listens listencount streams count counts weight views",
    },
    required=("user", "item"),
    order=("user", "item", "plays"),
    watch=lambda name, sample: may_tell(name, sample) or _may_name_the_provider(name, sample),
)


def read_interactions(
    file: InteractionsFile, source: Source | None = None, setting: str = PLAYS.setting, known: Known | None = None
) -> Interactions:
    """With `known`, these are later plays, which are joined to the log."""
    table = read_table(file, replace(PLAYS, setting=setting), source, known, ask_which_rows_are_plays)
    refuse_providers_as_items(table)
    _refuse_a_finer_item(table)
    _refuse_namesakes(table)
    _refuse_a_matrix(table)
    plays = _counts(table, file) if "plays" in table else _ones(table, file)
    note = table.how_it_was_read() + ("" if "plays" in table else "; each row is one play")
    columns = {
        role: [table.header[at] for at in table.picks[role].columns]
        for role in PLAYS.required
        if table.parts.has_header and not table.picks[role].per_rank
    }
    return Interactions(table.text("user"), table.text("item"), plays, note, table.stages, columns)


def _ones(table: Table, file: InteractionsFile) -> np.ndarray:
    if file.plays is None:
        named = [at for at, name in table.unused.items() if not _NO_COUNT.fullmatch(names.plain(name))]
        numeric = [at for at in named if at not in table.kept and _is_numeric(table, at)]
        maybe = [at for at in numeric if not is_time(table.parts.sample(at))]
        if maybe:
            answers = [table.request.answer(plays=table.spelling(at)) for at in maybe[:6]]
            options = " or ".join(repr(table.header[at]) for at in maybe[:6])
            one_each = table.request.answer("if each row is one play", plays=NONE)
            raise table.request.fail(f"is {options} the play count?", *answers, one_each)
    return np.ones(len(table), np.int32)


def _is_numeric(table: Table, at: int) -> bool:
    sample = [cell.strip("[]{}").split(", ")[0] for cell in table.parts.sample(at) if cell]
    return 2 * sum(map(is_number, sample)) > len(sample)


def _counts(table: Table, file: InteractionsFile) -> np.ndarray:
    at, request = table.at("plays"), table.request
    one_each = request.answer("if each row is one play", plays=NONE)
    is_count = request.answer("if it is the count", plays=table.spelling(at))
    if file.plays is None and not table.parts.has_header and not _is_numeric(table, at):
        raise request.fail("column 3 would be the count, but holds no numbers.", one_each)
    plays = numbers(table, "plays", if_negative=[keeping(table, {at: {"at_least": 0}}, "to leave out such rows")])
    if file.plays is None and (doubt := _doubt_on_counts(table, plays)):
        raise request.fail(f"{table.label('plays')} {doubt}.", one_each, is_count)
    if not plays.any():
        raise request.fail(f"every count in {table.label('plays')} is 0.", one_each)
    table.refuse(plays > MAX_PLAYS, f"the count is over the limit of {MAX_PLAYS:.0e}.", one_each)
    return plays


def _doubt_on_counts(table: Table, plays: np.ndarray) -> str:
    """Why a column that was not asked for may be no count."""
    if not table.parts.has_header and plays.min() >= 1000:
        return "looks like times, dates or ids, not counts"
    if table.at("plays") in table.repeated:
        return "has one number for a whole array of items"
    if names.plain(table.label("plays")) != "plays" and len(table.text("plays").categories) > 2:
        for role in PLAYS.required:
            ids, head = table.text(role), slice(100_000)
            of_id = np.zeros(len(ids.categories), plays.dtype)
            of_id[ids.codes[head]] = plays[head]
            if len(plays) >= 2 * len(of_id) + 20 and (of_id[ids.codes[head]] == plays[head]).all():
                of_id[ids.codes] = plays
                if (of_id[ids.codes] == plays).all():
                    return f"is the same in all rows of each {role}, so it may be a total or an id"
    return ""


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
            if may_be_a_key(name, sample) or (len(set(sample)) > artists and not _is_numeric(table, at))
        ]
        if finer:
            answers = [table.request.answer(item=table.spelling(at)) for at in [*finer[:6], table.at("item")]]
            raise table.request.fail(
                f"is the item '{table.label('item')}', or any of {[others[at] for at in finer]}?", *answers
            )


def _refuse_namesakes(table: Table) -> None:
    """Where a title stands for the item, every artist's "Intro" would become one item.

    To name a column vouches for it. To give its number does not, unless in brackets.
    """
    at, given, request = table.at("item"), table.request.given.get("item"), table.request
    if table.picks["item"] != Pick((at,)) or names.plain(table.header[at]).endswith("id"):
        return
    if table.parts.has_header:
        is_open = given is None and not names.provider_kind(table.header[at])
    else:
        is_open = not isinstance(given, list) and is_text(table.parts.sample(at))
    others = [o for o, name in table.watched.items() if _may_name_the_provider(name, table.parts.sample(o))]
    if not (is_open and others):
        return
    items, other = table.text("item"), others[0]
    pairs = pd.DataFrame({"item": items.codes, "other": table.cells[other].first().codes}).drop_duplicates()
    if table.parts.has_header or len(pairs) < 2 * len(items.categories):
        again = np.zeros(len(table), bool)
        again[pairs.index[pairs.duplicated("item")]] = True
        table.refuse(
            again,
            f"this {table.header[at]} has come up with another {table.header[other]}.",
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
