"""Faults of served lists that show only once their rows are slates."""

import numpy as np

from recaudit.data.log import Log
from recaudit.data.reader.request import NONE
from recaudit.data.reader.stamps import EMPTY
from recaudit.data.reader.table import Table
from recaudit.data.slates import Slates
from recaudit.data.tables import list_columns
from recaudit.data.tables.keys import no_match
from recaudit.data.tables.slating import Slating
from recaudit.errors import Answer
from recaudit.recommenders.kinds.lists import Served


def reject_empty_requests(table: Table) -> None:
    if "request" in table:
        stamps = table.stamps.get("request")
        is_empty = table.cells[table.at("request")].is_empty if stamps is None else stamps == EMPTY
        table.reject(is_empty, "the request cell is empty. Fill it in or remove the row.")


def refuse_twice(table: Table, cut: Slating, again: np.ndarray, what: str) -> None:
    if not again.any():
        return
    rows, request = cut.rows(again), table.request
    slate = np.searchsorted(cut.indptr, again.argmax(), side="right") - 1
    its = slice(*cut.indptr[slate : slate + 2])
    differing = [at for at in table.watched if len(np.unique(cut.of(table.cells[at].first().codes)[its])) > 1]
    cause = f", in a list of another '{table.header[differing[0]]}'" if differing else ""
    answers = [answer for at in differing[:3] for answer in list_columns.ways_apart(table, at)]
    if what == "rank" and not answers and "score" in table and "rank" in table:
        answers.append(request.answer("to go by the scores", rank=NONE))
    answers.append(request.answer("if each row is a slate of its own", request=NONE))
    whose = "request" if "request" in table else "user"
    remedy = f"Remove any copies, or name what tells the slates apart as {request.key('request')} or by."
    table.refuse(rows, f"this {whose} has this {what} already{cause}. {remedy}", *answers)


def refuse_misfits(table: Table, file: Served, shown: Slates, log: Log, is_plain: bool) -> None:
    """Whether the lists fit the plays, and the other settings."""
    request = table.request
    if not is_plain and (file.outcomes or file.rerank):
        raise request.fail(
            "outcomes and rerank need one list for each user, with no time or arm. Remove them, or choose such lists "
            f"with {request.key('keep')}. A log of impressions has its clicks."
        )
    if not len(log.items):
        return
    known = shown.items < len(log.items)
    if shown.owners is not None:
        known &= np.repeat(shown.owners < len(log.users), shown.lengths)
    if not known.any():
        raise no_match(request.name, table.text("user")[0] if "user" in table else None, table.text("item")[0], log)
    if shown.time is not None and not shown.anonymous:
        if log.events is None and log.dated:
            choices = [(column, "") for column in log.dated] + [(NONE, "if all plays came before all slates")]
            answers = [Answer({"dataset.interactions.time": column}, when) for column, when in choices]
            raise request.fail("its slates have times, so their baseline needs those of the plays.", *answers)
        if log.has_times and shown.has_dates != (log.in_order()["time"].dtype.kind == "M"):
            raise request.fail("of its times and those of the plays, only one kind are dates. Write both as dates.")
