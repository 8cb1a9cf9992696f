"""What puts a served list in order: a rank, a score, or the order in which it is given."""

import re

import numpy as np
import pandas as pd

from recaudit.data.reader.cells import Cells
from recaudit.data.reader.formats.layout import is_number
from recaudit.data.reader.names import plain
from recaudit.data.reader.numbers import of_categories, parse
from recaudit.data.reader.request import MOST_ANSWERS, NONE
from recaudit.data.reader.table import Table
from recaudit.errors import Answer
from recaudit.recommenders.kinds.lists import Served

_RIVALS = {
    "rank": re.compile(r".*(rank|position|order|slot)|(list|slate|display|row)(index|idx|number)"),
    "score": re.compile(r".*score"),
}


def ordered_by(table: Table, file: Served) -> str:
    """`rank`, `score`, or nothing for the order of an array or of the rows."""
    request = table.request
    usable = [role for role in ("rank", "score") if role in table and table.at(role) not in table.repeated]
    if asked := [role for role in usable if role in request.given]:
        return asked[0]
    if usable == ["rank", "score"] and len(table.text("rank").categories) == 1:
        return "score"
    if "rank" in usable and not table.parts.has_header:
        return _third_column(table)
    if usable:
        if file.rank != NONE:
            _doubt(table, usable[0])
        return usable[0]
    if table.places is not None or file.rank == NONE:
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
        ranks = _values(table, "rank")
        if (ranks[~np.isnan(ranks)] % 1).any():
            raise request.fail(f"'{table.header[at]}' has fractions, so it may be a score.", *_rank_or_score(table, at))
        if "score" in table and table.at("score") not in table.repeated:
            rows = pd.DataFrame(
                {"user": table.text("user").codes, "rank": ranks, "score": _values(table, "score", ".")}
            )
            steps = rows[:100_000].sort_values("rank").groupby("user")["score"].diff()
            if (steps > 0).sum() > 9 * (steps < 0).sum():
                raise request.fail(
                    "the lowest rank has the lowest score.",
                    request.answer("if rank 1 was shown first", rank=table.spelling(at)),
                    request.answer("if the highest score was", score=table.spelling(table.at("score"))),
                )


def _values(table: Table, role: str, decimal: str = "") -> np.ndarray:
    """NaN where a row has no number. With `decimal`, nothing is asked."""
    column = table.text(role)
    values = parse(column.categories, decimal) if decimal else of_categories(table, role, Cells(column))
    return np.append(values, np.nan)[column.codes]
