"""The table of what a system served: one list for each user."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from recaudit.config.recommenders import Served
from recaudit.data.reader import names
from recaudit.data.reader.formats.layout import is_number
from recaudit.data.reader.keep import keeping, keeping_all, values_of
from recaudit.data.reader.numbers import numbers, of_categories, parse
from recaudit.data.reader.parts import Source
from recaudit.data.reader.read import read_table
from recaudit.data.reader.request import MOST_ANSWERS, NONE, Known, Schema
from recaudit.data.reader.table import Table
from recaudit.data.tables.keys import refuse_providers_as_items
from recaudit.errors import Answer

MOST_LISTS = 50
LOWEST_SCORE = -3.4e38  # `implicit` pads with the lowest float32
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
_WAS_SHOWN = re.compile(r"(is|was)?(shown|served|visible|displayed|viewed|seen|filtered|hidden|blocked|masked)")


def _may_tell_lists_apart(name: str, sample: list[str]) -> bool:
    name = min({names.plain(name), *names.endings(name)}, key=len)
    return bool(_NAMES_A_LIST.fullmatch(name)) or (len(set(sample)) <= MOST_LISTS and not _OF_ONE_SLOT.fullmatch(name))


LISTS = Schema(
    "",
    {
        "user": names.USER,
        "item": f"{names.ITEM} {names.ARTIST_AS_ITEM} {names.ITEM_ARRAY}"
        "| recommendation recommendations recommendationsid recommended recommendeditems rec recs recsid top",
        "rank": "rank ranks ranking position pos slot",
        "score": "score scores prediction relevance | rating",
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


def read_slots(file: Served, setting: str, source: Source | None, known: Known) -> Slots:
    table = read_table(file, replace(LISTS, setting=setting), source, known, _ask_what_was_shown)
    refuse_providers_as_items(table)
    by = _ordered_by(table, file)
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
        if order.min() <= 1 and not (order % 1).any():  # they count from 0 or 1, so gaps are real
            positions = np.minimum(order + 1 - order.min(), 2**30).astype(np.int32)
        _refuse_twice(table, order, "rank")
        if 2 * np.sum(zero := order == 0) < np.sum(order == 1):
            table.refuse(zero, "this rank is 0, but most lists start at 1. Count all lists from 0, or all from 1.")
    elif table.places is not None:
        order = positions = table.places
        _refuse_twice(table, order, "rank")
    else:
        _refuse_several_lists(table)
        order = np.arange(len(table))
    _refuse_twice(table, table.text("item").codes, "item")
    note = table.how_it_was_read(ignored={"rank", "score"} - {by})
    return Slots(table, order, positions, note + ("" if by else "; in the order given"))


def _ordered_by(table: Table, file: Served) -> str:
    """`rank`, `score`, or nothing for the order of an array or of the rows."""
    request = table.request
    usable = [role for role in ("rank", "score") if role in table and table.at(role) not in table.repeated]
    if asked := [role for role in usable if role in request.given]:
        return asked[0]
    if usable == ["rank", "score"] and len(table.text("rank").categories) == 1:
        return "score"
    if "rank" in usable and not table.parts.has_header:
        return _third_column(table)
    if usable or table.places is not None or file.rank == NONE:
        return usable[0] if usable else ""
    numeric = [at for at in table.unused if any(map(is_number, table.parts.sample(at)))][: MOST_ANSWERS // 2]
    raise request.fail(
        "it has no rank or score column.",
        *(answer for at in numeric for answer in _rank_or_score(table, at)),
        request.answer("if each user's rows are in order, best first", rank=NONE),
    )


def _third_column(table: Table) -> str:
    """With no header: ranks run from 0 or 1 with no gap, and scores have fractions and fall down each list."""
    at, users = table.at("rank"), table.text("user").codes
    cells = table.cells[at]
    values = np.append(of_categories(table, "rank", cells), np.nan)[cells.values.codes]
    known = values[~np.isnan(values)]
    if len(known) and not (known % 1).any() and 0 <= known.min() <= 1:
        if not (values - known.min() >= np.bincount(users)[users]).any():
            return "rank"
    elif (known % 1).any() and not (pd.Series(values).groupby(users).diff() > 0).any():
        table.picks["score"] = table.picks.pop("rank")
        return "score"
    answers = _rank_or_score(table, at) if len(known) else [table.request.answer("if the rows are in order", rank=NONE)]
    if len(table) == users.max() + 1:
        answers.append(table.request.answer("if it is each user's second item", items_from=2))
    raise table.request.fail("is column 3 a rank or a score?", *answers)


def _rank_or_score(table: Table, at: int) -> list[Answer]:
    column = table.spelling(at)
    return [
        table.request.answer("if the highest comes first", score=column),
        table.request.answer("if the lowest does", rank=column),
    ]


def _drop_unserved(table: Table, by: str) -> None:
    """Libraries pad a short list with masked items. Beside ranks, an empty score is only one that was not logged."""
    cells = table.cells[table.at("score")]
    text = cells.values.categories.str.casefold()
    masked = text.isin(_MASKED) | (parse(text, ".") <= LOWEST_SCORE)
    unscored = cells.rows_with(text.isin(_NO_SCORE)) | cells.is_empty
    table.drop(cells.rows_with(masked) | (unscored & (by == "score")), "rows with a score of −inf or NaN left out")


def _ask_what_was_shown(table: Table) -> None:
    for at, name in table.watched.items():
        values = values_of(table.cells[at])
        if _WAS_SHOWN.fullmatch(names.plain(name)) and len(values) > 1:
            raise table.request.fail(
                f"some rows may not have been shown, since '{name}' holds {values[:10]}. Say which rows to keep.",
                *(keeping(table, {at: [value]}, "") for value in values[:4]),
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
    return [keeping(table, {at: [value]}, "") for value in values_of(table.cells[at])[:4]]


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
