"""The table of what a system served: one list for each user."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from recaudit.data.reader import names
from recaudit.data.reader.columns import Pick
from recaudit.data.reader.formats.layout import is_number
from recaudit.data.reader.keep import keeping_all, keeping_each, values_of
from recaudit.data.reader.numbers import numbers, parse
from recaudit.data.reader.read import read_table
from recaudit.data.reader.request import NONE, Known, Schema
from recaudit.data.reader.table import Table
from recaudit.data.tables.keys import refuse_providers_as_items
from recaudit.data.tables.list_order import ordered_by
from recaudit.errors import Answer
from recaudit.recommenders.kinds.lists import Served

MOST_LISTS = 50
LOWEST_SCORE = -3.4e38  # `implicit` pads with the lowest float32
MASK = -1e9  # and neural models with this, beside scores that are far smaller in size
_MASKED = ("-inf", "-infinity")
_NO_SCORE = ("nan", "-nan", "na", "n/a", "<na>", "null", "none", "\\n")
_NAMES_A_LIST = re.compile(
    r".*(request|session|impression|slate|list|carousel|shelf|surface|widget|module|placement|page|model|algorithm"
    r"|algo|recommender|policy|arm|variant|run|batch|date|day|week|dt|time|timestamp|(served|shown|created)at)(id|name)?"
)
_OF_ONE_SLOT = re.compile(
    r".*(title|artist|genre|category|style|tag|country|language|year|price|duration|reason|explanation|rating|label"
    r"|click(ed)?|played|liked|relevant|target|hit|author|brand|album|score|probability)s?(id|name)?"
)
_OF_ITEMS = re.compile(r"^recs?|recommend|predict|suggest|candidate|item|track|song|movie|product|article|video")
_WAS_SHOWN = re.compile(r"(is|was)?(shown|served|visible|displayed|viewed|seen|filtered|hidden|blocked|masked)")


def _may_tell_lists_apart(name: str, sample: list[str]) -> bool:
    name = min(names.spellings(name), key=len)
    return bool(_NAMES_A_LIST.fullmatch(name)) or (len(set(sample)) <= MOST_LISTS and not _OF_ONE_SLOT.fullmatch(name))


LISTS = Schema(
    "",
    {
        "user": names.USER,
        "item": f"{names.ITEM} {names.ARTIST_AS_ITEM} {names.ITEM_ARRAY}"
        "| recommendation recommendations recommendationsid recommended recommendeditems rec recs recsid top",
        "rank": "rank ranks ranking position pos slot",
        "score": "score scores prediction relevance | rating est",
    },
    required=("user", "item"),
    order=("user", "item", "rank"),
    watch=_may_tell_lists_apart,
)


@dataclass(frozen=True)
class Slots:
    """One entry for each row of `table`."""

    table: Table
    order: np.ndarray  # within a list, the lowest comes first
    positions: np.ndarray | None  # from 1, where ranks are positions, so that a gap stays a gap
    note: str


def read_slots(file: Served, setting: str, known: Known) -> Slots:
    table = read_table(file, replace(LISTS, setting=setting), known=known, check_rows=_ask_what_was_shown)
    refuse_providers_as_items(table)
    _refuse_other_items(table, known)
    by = ordered_by(table, file)
    if "score" in table and table.at("score") not in table.repeated:
        _drop_unserved(table, by)
    order: np.ndarray
    positions = None
    if by == "score":
        _refuse_several_lists(table)
        order = -numbers(table, "score").astype(np.float64)
        if table.places is not None:  # equal scores keep the order of their array
            order = np.argsort(np.lexsort((table.places, order)))
    elif by == "rank":
        order = numbers(table, "rank", if_negative=[])
        first = _first_rank(table, order)
        if first <= 1 and not (order % 1).any():  # they count from 0 or 1, so gaps are real
            positions = np.minimum(order + 1 - first, 2**30).astype(np.int32)
        _refuse_twice(table, order, "rank")
    elif table.places is not None:
        order = positions = table.places
        _refuse_twice(table, order, "rank")
    else:
        _refuse_several_lists(table)
        order = np.arange(len(table))
    _refuse_twice(table, table.text("item").codes, "item")
    note = table.how_it_was_read(ignored={"rank", "score"} - {by})
    return Slots(table, order, positions, note + ("" if by else "; in the order given"))


def _first_rank(table: Table, ranks: np.ndarray) -> float:
    """Judged by all the rows, so that a slot which is left out moves no other."""
    column = table.as_read["rank"]
    values = parse(column.categories, ".")
    zeros, ones = (np.isin(column.codes, np.flatnonzero(values == rank)).sum() for rank in (0, 1))
    if 2 * zeros < ones:
        table.refuse(ranks == 0, "this rank is 0, but most lists start at 1. Count all lists from 0, or all from 1.")
        return 1
    return 0 if zeros else ranks.min()


def _refuse_other_items(table: Table, known: Known) -> None:
    """Beside what was served may stand the user's history, or the item that the list was made from."""
    if "item" in table.request.given or not table.parts.has_header:
        return
    rivals = [at for at, name in table.unused.items() if _holds_items(name, table.parts.sample(at), known.ids["item"])]
    if rivals:
        options: list[Pick | int] = [table.picks["item"], *rivals[:4]]
        answers = [table.request.answer(item=table.spelling(pick)) for pick in options]
        others = [table.header[at] for at in rivals]
        raise table.request.fail(f"was '{table.label('item')}' served, or any of {others}?", *answers)


def _holds_items(name: str, sample: list[str], items: pd.Index) -> bool:
    """Numbers match by chance, so they count only under a name that speaks of items."""
    name = names.plain(name)
    numbers_count = bool(_OF_ITEMS.search(name)) and not name.endswith(("rating", "score", "rank"))
    words = [word for cell in sample for word in re.findall(r"[^\s,'\"\[\]]+", cell)]
    matches = [word for word in words if word in items and (numbers_count or not is_number(word))]
    return 2 * len(matches) > len(words)


def _drop_unserved(table: Table, by: str) -> None:
    """Libraries pad a short list with masked items. Beside ranks, an empty score is only one that was not logged."""
    cells = table.cells[table.at("score")]
    text = cells.values.categories.str.casefold()
    scores = parse(text, ".")
    usual = np.abs(scores[scores > MASK]).max(initial=0)
    masked = text.isin(_MASKED) | (scores <= LOWEST_SCORE) | ((scores <= MASK) & (0 < usual < -MASK / 1000))
    unscored = cells.rows_with(text.isin(_NO_SCORE)) | cells.is_empty
    table.drop(cells.rows_with(masked) | (unscored & (by == "score")), "rows with a score of −inf or NaN left out")


def _ask_what_was_shown(table: Table) -> None:
    for at, name in table.watched.items():
        if _WAS_SHOWN.fullmatch(names.plain(name)) and len(values := values_of(table.cells[at])) > 1:
            raise table.request.fail(
                f"some rows may not have been shown, since '{name}' holds {values[:10]}. Say which rows to keep.",
                *keeping_each(table, at, values),
                keeping_all(table, [at], "if all were"),
            )


def _refuse_several_lists(table: Table) -> None:
    """Unlike ranks, scores do not show that a user has two lists. So any column that might is asked about."""
    users = table.text("user").codes
    doubts = [at for at in table.watched if _tells_apart(table, at, users)]
    if doubts:
        raise table.request.fail(
            f"a user may have several lists, since {[table.header[at] for at in doubts]} differs between their rows. "
            "An audit takes one list for each user; give the file again under another name for the next.",
            *_choices(table, doubts[0]),
            keeping_all(table, doubts, "if each user's rows are one list"),
        )


def _tells_apart(table: Table, at: int, users: np.ndarray) -> bool:
    """Whether the column cuts users' rows into groups of several rows."""
    groups = len(pd.unique(users.astype(np.int64) << 32 | table.cells[at].first().codes.astype(np.int64) + 1))
    return users.max() + 1 < groups < len(users)


def _choices(table: Table, at: int) -> list[Answer]:
    return keeping_each(table, at, values_of(table.cells[at]))


def _refuse_twice(table: Table, values: np.ndarray, what: str) -> None:
    rows = pd.DataFrame({"user": table.text("user").codes, what: values})
    if (again := rows.duplicated().to_numpy()).any():
        watched = (at for at in table.watched if not rows.assign(list=table.cells[at].first().codes).duplicated().any())
        at = next(watched, None)
        cause = "" if at is None else f", in a list of another '{table.header[at]}'"
        answers = [] if at is None else _choices(table, at)
        if what == "rank" and at is None and "score" in table and "rank" in table:
            answers = [table.request.answer("to go by the scores", rank=NONE)]
        table.refuse(again, f"this user has this {what} already{cause}. Keep one list per user.", *answers)
