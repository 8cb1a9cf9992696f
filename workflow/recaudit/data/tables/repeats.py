"""Rows of one user and item add up, unless they are copies: from a join, a second export or a running total."""

import re

import numpy as np
import pandas as pd

from recaudit.config.tables import EACH_ROW, InteractionsFile
from recaudit.data.reader import names
from recaudit.data.reader.columns import has_only_times, position
from recaudit.data.reader.table import Table

MOST_ROWS = 200_000  # that are looked at: all those of a share of the users
ENOUGH = 10  # repeats, for a pattern in their counts to mean anything
_RUNNING = "with counts that only rise or only fall, as totals do"
_OF_ONE_PLAY = re.compile(r"(event|play|listen|stream|interaction|scrobble|row)?(id|uuid)")


def may_be_joined_in(name: str) -> bool:
    """A join with the item's tags or artists repeats each play."""
    is_of_the_device = names.plain(name).startswith(("device", "event", "app"))  # as in `device.category`
    return (names.is_one_of(name, names.TAG) and not is_of_the_device) or bool(names.provider_kind(name))


def count_once(table: Table, file: InteractionsFile, plays: np.ndarray) -> np.ndarray:
    """The counts of the rows that are left. Of copies, the one with the greatest count stays."""
    if file.once_per is None and table.request.setting:
        _ask_about_copies(table, plays)
    if not isinstance(file.once_per, list):
        return plays
    places = [position(table.request, "once_per", column, table.header) for column in file.once_per]
    columns = [table.text("user"), table.text("item"), *(table.cells[at].first() for at in places)]
    order = np.argsort(-plays, kind="stable")
    is_copy = np.empty(len(plays), bool)
    is_copy[order] = pd.DataFrame({at: column.codes[order] for at, column in enumerate(columns)}).duplicated()
    table.drop(is_copy, "copies left out by once_per")
    return plays[~is_copy]


def _ask_about_copies(table: Table, plays: np.ndarray) -> None:
    users, items = table.text("user").codes, table.text("item").codes
    rows = np.flatnonzero(users <= users.max() * min(1, MOST_ROWS / len(users)))[: 5 * MOST_ROWS]
    pairs = users[rows].astype(np.int64) << 32 | items[rows]
    order = np.argsort(pairs, kind="stable")
    again = np.flatnonzero(np.diff(pairs[order]) == 0)
    by_count = plays[rows][np.lexsort((plays[rows], pairs))]
    is_running = len(again) >= 3 * ENOUGH and (np.diff(by_count)[again] == 1).all()  # in whatever order the rows are
    if doubt := _RUNNING if is_running else _doubt(table, plays, rows[order[again]], rows[order[again + 1]]):
        request = table.request
        plays_of = [
            at
            for at, name in table.unused.items()
            if _OF_ONE_PLAY.fullmatch(names.plain(name)) or has_only_times(table.parts.sample(at))
        ]
        raise request.fail(
            f"a user and an item come in several rows, {doubt}. Do such rows add up?",
            request.answer("if they do", once_per=EACH_ROW),
            request.answer("to take only the greatest of them", once_per=[]),
            *(
                request.answer("if that tells one play from the next", once_per=[table.spelling(at)])
                for at in plays_of[:3]
            ),
        )


def _doubt(table: Table, plays: np.ndarray, earlier: np.ndarray, later: np.ndarray) -> str:
    """`earlier` and `later` are the rows before and after each repeat."""
    for at, name in table.watched.items():
        codes = table.cells[at].first().codes
        if may_be_joined_in(name) and 10 * np.sum(codes[earlier] != codes[later]) > len(later):
            return f"with another '{name}', as after a join"
    before, after = plays[earlier], plays[later]
    is_telling = np.maximum(before, after) > np.median(plays[:MOST_ROWS])  # the usual count repeats by chance
    steps = np.sign(after - before)[is_telling]
    if len(steps) >= ENOUGH and np.mean(steps == 0) > 0.9:
        return "with the same count"
    if np.count_nonzero(steps) >= ENOUGH and abs(steps.sum()) == np.count_nonzero(steps):
        return _RUNNING
    return ""
