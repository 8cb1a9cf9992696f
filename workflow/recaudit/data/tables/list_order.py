"""What puts a served list in order: a rank, a score, or the order in which it is given."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from recaudit.data.reader.cells import Cells, rows_of_each
from recaudit.data.reader.formats.layout import is_number
from recaudit.data.reader.names import plain
from recaudit.data.reader.numbers import checked_numbers, of_categories, parse
from recaudit.data.reader.request import MOST_ANSWERS, NONE
from recaudit.data.reader.table import Table
from recaudit.errors import Answer
from recaudit.recommenders.kinds.lists import Served

LOWEST_SCORE = -3.4e38  # `implicit` pads with the lowest float32
MASK = -1e9  # and neural models with this, beside scores that are far smaller in size
_MASKED = ("-inf", "-infinity")
_NO_SCORE = ("nan", "-nan", "na", "n/a", "<na>", "null", "none", "\\n")
_RIVALS = {
    "rank": re.compile(r".*(rank|position|order|slot)|(list|slate|display|row)(index|idx|number)"),
    "score": re.compile(r".*score"),
}


class Ranks(NamedTuple):
    keys: np.ndarray | None  # for each row; within a slate, the lowest comes first. None: the rows are in order.
    are_positions: bool = False  # they count from 1, so that a gap stays a gap
    may_tie: bool = False


def ranks(table: Table, by: str) -> Ranks:
    """With `bad_rows: skip` this drops rows."""
    if not by:
        return Ranks(table.places, are_positions=True)
    values = checked_numbers(table, by, if_negative=[] if by == "rank" else None)
    codes = table.text(by).codes
    if by == "rank" and (first := _first_rank(table, values)) <= 1 and not (values % 1).any():
        return Ranks(np.minimum(values + 1 - first, 2**30).astype(np.int32)[codes], are_positions=True)
    keys = np.unique(-values if by == "score" else values, return_inverse=True)[1].astype(np.int32)[codes]
    if by == "score" and table.places is not None:  # equal scores keep the order of their array
        return Ranks(np.argsort(np.lexsort((table.places, keys))).astype(np.int32))
    return Ranks(keys, may_tie=by == "score")


def _first_rank(table: Table, left: np.ndarray) -> float:
    """Judged by all the rows, so that a slot which is left out moves no other."""
    column = table.as_read["rank"]
    values = parse(column.categories, ".")
    if not (values == 0).any():
        return left.min()
    zeros, ones = (rows_of_each(column)[1:][values == rank].sum() for rank in (0, 1))
    if 2 * zeros >= ones:
        return 0
    problem = "this rank is 0, but most lists start at 1. Count all lists from 0, or all from 1."
    table.refuse(table.cells[table.at("rank")].rows_with(left == 0), problem)
    return 1


def drop_unserved(table: Table, by: str) -> None:
    """Libraries pad a short list with masked items. Beside ranks, an empty score is only one that was not logged."""
    if "score" not in table or table.at("score") in table.repeated:
        return
    cells = table.cells[table.at("score")]
    text = cells.values.categories.str.casefold()
    scores = parse(text, ".")
    usual = np.abs(scores[scores > MASK]).max(initial=0)
    masked = text.isin(_MASKED) | (scores <= LOWEST_SCORE) | ((scores <= MASK) & (0 < usual < -MASK / 1000))
    unscored = cells.rows_with(text.isin(_NO_SCORE)) | cells.is_empty
    table.drop(cells.rows_with(masked) | (unscored & (by == "score")), "rows with a score of −inf or NaN left out")


def ordered_by(table: Table, file: Served) -> str:
    """`rank`, `score`, or nothing for the order of an array or of the rows."""
    request = table.request
    usable = [role for role in ("rank", "score") if role in table and table.at(role) not in table.repeated]
    if asked := [role for role in usable if role in request.given]:
        return asked[0]
    if usable == ["rank", "score"] and len(table.text("rank").categories) == 1:
        return "score"
    if "rank" in usable and not table.parts.has_header and "user" in table:
        return _third_column(table)
    if usable:
        if file.rank != NONE:
            _doubt(table, usable[0])
        return usable[0]
    is_one_a_row = file.request == NONE or not ("user" in table or "request" in table)
    if table.places is not None or file.rank == NONE or is_one_a_row:
        return ""
    numeric = [at for at in table.unused if any(map(is_number, table.parts.sample(at)))][: MOST_ANSWERS // 2]
    raise request.fail(
        "it has no rank or score column.",
        *(answer for at in numeric for answer in _rank_or_score(table, at)),
        request.answer("if each user's rows are in order, best first", rank=NONE),
    )


def _third_column(table: Table) -> str:
    """With no header: ranks run from 0 or 1 with no gap, and scores have fractions and fall down each list."""
    at, users = table.at("rank"), table.text("user").codes
    values = _values(table, "rank")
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


def _doubt(table: Table, by: str) -> None:
    """Asks if another column could be meant, or if the ranks may be scores or count from the worst."""
    request, at = table.request, table.at(by)
    rivals = [
        (role, other)
        for other, name in table.unused.items()
        for role in {"rank", by}
        if _RIVALS[role].fullmatch(plain(name)) and any(map(is_number, table.parts.sample(other)))
    ]
    if rivals:
        options = [(by, at), *sorted(rivals)[:4]]
        answers = [request.answer(**{role: table.spelling(column)}) for role, column in options]
        raise request.fail(f"the order could be that of any of {[table.header[at] for _, at in options]}.", *answers)
    if by == "score" and table.places is not None:
        steps = np.diff(_values(table, "score", "."))[np.diff(table.places) > 0]
        if (steps > 0).any():
            raise request.fail(
                "the arrays are not in the order of their scores.",
                request.answer("if they are as they were shown", score=NONE),
                request.answer("if the highest score was shown first", score=table.spelling(at)),
            )
    if by == "rank":
        if (np.nan_to_num(of_categories(table, "rank", table.cells[at])) % 1).any():
            raise request.fail(f"'{table.header[at]}' has fractions, so it may be a score.", *_rank_or_score(table, at))
        if "score" in table and table.at("score") not in table.repeated:
            head = slice(100_000)
            keys = [table.stamps[role][head] for role in table.stamps] + [np.zeros(len(table), np.int8)[head]]
            keys += [table.text("user").codes[head]] if "user" in table else []
            rows = pd.DataFrame({role: _values(table, role, ".", head) for role in ("rank", "score")})
            steps = rows.sort_values("rank").groupby([pd.Series(key) for key in keys])["score"].diff()
            if (steps > 0).sum() > 9 * (steps < 0).sum():
                raise request.fail(
                    "the lowest rank has the lowest score.",
                    request.answer("if rank 1 was shown first", rank=table.spelling(at)),
                    request.answer("if the highest score was", score=table.spelling(table.at("score"))),
                )


def _values(table: Table, role: str, decimal: str = "", rows: slice = slice(None)) -> np.ndarray:
    """NaN where a row has no number. With `decimal`, nothing is asked."""
    column = table.text(role)
    values = parse(column.categories, decimal) if decimal else of_categories(table, role, Cells(column))
    return np.append(values, np.nan)[column.codes[rows]]
