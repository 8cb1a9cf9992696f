"""The table of who played what."""

import re
from dataclasses import replace

import numpy as np

from recaudit.config.tables import AUTO, InteractionsFile
from recaudit.data.log import Interactions
from recaudit.data.reader import names
from recaudit.data.reader.cells import differs
from recaudit.data.reader.columns import has_only_times, is_time
from recaudit.data.reader.formats.layout import is_numeric
from recaudit.data.reader.formats.stream import Stored
from recaudit.data.reader.keep import keeping
from recaudit.data.reader.numbers import numbers
from recaudit.data.reader.read import read_table
from recaudit.data.reader.request import MOST_ANSWERS, NONE, Known, Schema
from recaudit.data.reader.table import Table
from recaudit.data.reader.times import find_time, read_times
from recaudit.data.tables.events import ask_which_rows_are_plays, may_tell
from recaudit.data.tables.identity import ask_what_an_item_is, may_tell_items_apart
from recaudit.data.tables.keys import refuse_providers_as_items
from recaudit.data.tables.origins import origins
from recaudit.data.tables.repeats import count_once, may_be_joined_in
from recaudit.errors import Answer

MAX_PLAYS = 1e12  # float32 sums of squares must stay finite
_LENGTH, _LENGTH_NAME = re.compile(r"(\d+ days? )?\d+:\d\d:\d\d[.\d]*"), re.compile("total|listen|watch|playtime")
_NO_COUNT = re.compile(
    r"|.*(id|timestamp|date|rating|year)|(unix)?time|ts|(played|created|updated)at|day|month|index|unnamed.*"
)


PLAYS = Schema(
    "dataset.interactions",
    {
        "user": names.USER,
        "item": f"{names.ITEM} | title {names.ARTIST_AS_ITEM} {names.ITEM_ARRAY} | history",
        "plays": "plays playcount playcounts numplays nplays listens listencount streams count counts weight views",
        "time": "",  # only if it is named, or asked for
        "origin": "",
    },
    required=("user", "item"),
    order=("user", "item", "plays"),
    watch=lambda name, sample: may_tell(name, sample) or may_tell_items_apart(name, sample) or may_be_joined_in(name),
)


def read_interactions(
    file: InteractionsFile, source: Stored | None = None, setting: str = PLAYS.setting, known: Known | None = None
) -> Interactions:
    """With `known`, these are later plays, which are joined to the log."""
    schema = replace(PLAYS, setting=setting)
    if file.time == AUTO:
        file, schema = file.model_copy(update={"time": None}), replace(schema, find=find_time)
    table = read_table(file, schema, source, known, check_rows=ask_which_rows_are_plays)
    refuse_providers_as_items(table)
    ask_what_an_item_is(table)
    one_each = table.request.answer("if each row is one play", plays=NONE)
    times = read_times(table) if "time" in table else None
    plays = _counts(table, file, one_each) if "plays" in table else _ones(table, file, one_each)
    plays = count_once(table, file, plays)
    came_from = origins(table, file) if "origin" in table else {}
    note = table.how_it_was_read(ignored=[] if table.request.setting else ["time"]) + (
        "" if "plays" in table else "; each row is one play"
    )
    columns = {
        role: [table.header[at] for at in table.picks[role].columns]
        for role in PLAYS.required
        if table.parts.has_header and not table.picks[role].per_rank
    }
    rows = Interactions(table.text("user"), table.text("item"), plays, note, table.stages, columns, origins=came_from)
    if times is not None:
        return replace(rows, times=times(slice(None)))
    if file.time == NONE:
        return replace(rows, times=np.full(len(plays), np.datetime64("NaT", "us")))
    dated = [table.spelling(at) for at in table.unused if has_only_times(table.parts.sample(at))]
    return replace(rows, dated=dated[:MOST_ANSWERS] if table.request.setting else None)


def _ones(table: Table, file: InteractionsFile, one_each: Answer) -> np.ndarray:
    if file.plays is None:
        named = [at for at, name in table.unused.items() if not _NO_COUNT.fullmatch(names.plain(name))]
        numeric = [at for at in named if at not in table.kept and is_numeric(table.parts.sample(at))]
        maybe = [at for at in numeric if not is_time(table.parts.sample(at))]
        for at in named:
            if _LENGTH_NAME.search(names.plain(table.header[at])) and _LENGTH.fullmatch(
                "".join(table.parts.sample(at)[:1])
            ):
                raise table.request.fail(f"is '{table.header[at]}' the count? If so, save it in seconds.", one_each)
        if maybe:
            answers = [table.request.answer(plays=table.spelling(at)) for at in maybe[:6]]
            options = " or ".join(repr(table.header[at]) for at in maybe[:6])
            raise table.request.fail(f"is {options} the play count?", *answers, one_each)
    return np.ones(len(table), np.int32)


def _counts(table: Table, file: InteractionsFile, one_each: Answer) -> np.ndarray:
    at, request = table.at("plays"), table.request
    is_count = request.answer("if it is the count", plays=table.spelling(at))
    if file.plays is None and not table.parts.has_header and not is_numeric(table.parts.sample(at)):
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
            ids = table.text(role)
            is_same = not any(
                differs(ids[rows], table.text("plays")[rows]).any() for rows in (slice(100_000), slice(None))
            )
            if is_same and len(plays) >= 2 * len(ids.categories) + 20:
                return f"is the same in all rows of each {role}, so it may be a total or an id"
    return ""
