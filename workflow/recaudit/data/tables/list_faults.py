"""Faults of served lists: slots that come twice, and lists that fit neither the plays nor the settings."""

import numpy as np
import pandas as pd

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


def drop_copies(table: Table, by: str, clicked: np.ndarray | None) -> None:
    """As a log holds them that is delivered at least once."""
    roles = [role for role in ("by", "user", "request" if "request" in table else "time", by, "item") if role in table]
    rows = pd.DataFrame({role: table.codes(role) for role in roles})
    rows = rows if clicked is None else rows.iloc[np.argsort(~clicked, kind="stable")]
    table.drop(rows.duplicated().sort_index().to_numpy(), "copies left out")


def refuse_twice(table: Table, cut: Slating, again: np.ndarray, what: str) -> None:
    if not again.any():
        return
    rows, request = cut.rows(again), table.request
    slate = np.searchsorted(cut.indptr, again.argmax(), side="right") - 1
    its = slice(*cut.indptr[slate : slate + 2])
    kinds = {at: len(np.unique(cut.of(table.cells[at].first().codes)[its])) for at in table.watched}
    finest = max(kinds, key=lambda at: kinds[at], default=None)  # the likeliest to tell this slate's lists apart
    items = cut.of(table.text("item").codes)[its]
    cause, answers = "", []
    if finest is not None and kinds[finest] > 1:
        cause, answers = f", in a list of another '{table.header[finest]}'", list_columns.ways_apart(table, finest)
    elif what == "rank" and "score" in table and "rank" in table:
        answers.append(request.answer("to go by the scores", rank=NONE))
    if not cause and len(np.unique(items)) < len(items) and not getattr(table.file, "copies", None):
        answers.append(request.answer("if such rows are copies", copies="drop"))
    if not answers:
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
