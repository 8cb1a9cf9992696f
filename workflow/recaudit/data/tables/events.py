"""Columns that say that some rows of a log are not plays: an event type, a negative rating, a yes or no."""

import re

import numpy as np
import pandas as pd

from recaudit.data.reader.cells import differs
from recaudit.data.reader.columns import has_only_times
from recaudit.data.reader.formats.layout import is_numeric
from recaudit.data.reader.keep import comparable, is_yes_or_no, keeping, keeping_all, keeping_each, values_of
from recaudit.data.reader.names import plain, spellings
from recaudit.data.reader.numbers import parse
from recaudit.data.reader.table import Table
from recaudit.errors import Answer

MOST_KINDS, FEW_KINDS = 50, 4
_EVENT_NAME = re.compile(
    r"(user)?(event|action|interaction|behaviou?r|activity|feedback|engagement|reaction|signal|verb|op|operation)"
    r"(type|name|kind|code|typeid)?|(record|row|log|b)?type|kind|.*status|page|outcome"
)
_UNDONE_NAME = re.compile(r"(deleted|cancell?ed|refunded|returned|removed)(at|on|date|time)")
_RATING_NAME = re.compile(r".*(rating|score|vote|feedback|thumbs?|label|reward|preference|sentiment|value)")
_EVENT = re.compile(
    r"(song|track|video|item|page|product)?(play(ed)?|listen(ed)?|stream(ed)?|watch(ed)?|read|view(ed)?|pv|click(ed)?"
    r"|purchased?|buy|order|transaction|(addto)?cart|like[ds]?|love[ds]?|fav(ou?rite)?|share|save|download|rate"
    r"|start|stop|pause|complete|thumbs?up)"
)
_NO_PLAY = re.compile(r"(song|track|video|item)?(dislike[ds]?|skip(ped)?|impression|thumbs?down|hide|ban|refund)")
_CIRCUMSTANCE = re.compile(
    r".*(device|platform|os|browser|agent|client|app|version|source|origin|context|surface|referrer|channel|network"
    r"|connection|quality|format|country|city|region|market|language|locale|currency|day|month|season|plan|level|tier"
    r"|split|fold|part|arm|variant|policy|note|comment|genre|tag|category)s?(type|name|code|ofweek)?|reason.*"
)
_OF_THE_PERSON = ("gender", "sex")


def may_tell(name: str, sample: list[str]) -> bool:
    """From the first rows, whether to read the whole column: the dislikes may all be at the end."""
    values = pd.Index(list(set(sample)), dtype="str")
    if any(_is_named(name, pattern) for pattern in (_EVENT_NAME, _RATING_NAME, _UNDONE_NAME)):
        return True
    if len(values) > MOST_KINDS:
        return False
    is_small = is_yes_or_no(values[~(np.abs(parse(values, ".")) <= 10)])
    return (
        is_small
        or _may_be_a_code(name, list(values))
        or any(_EVENT.fullmatch(word) or _NO_PLAY.fullmatch(word) for word in map(plain, values))
    )


def ask_which_rows_are_plays(table: Table) -> None:
    """One column at a time, with an answer that settles them all."""
    telling = (_EVENT_NAME, _NO_PLAY, _EVENT, _RATING_NAME)  # `skipped` goes before `shuffle`
    columns = sorted(table.watched, key=lambda at: not any(_is_named(table.header[at], name) for name in telling))
    doubts = {at: doubt for at in columns if (doubt := _doubt(table, at))}
    if doubts:
        at, (problem, answers) = next(iter(doubts.items()))
        others = [table.header[other] for other in doubts if other != at]
        raise table.request.fail(
            f"some rows may not be plays, since '{table.header[at]}' {problem}."
            + (f" So it is with {others}." if others else "")
            + " List the values to keep.",
            *answers,
            keeping_all(table, list(doubts), "if every row is a play"),
        )


def _doubt(table: Table, at: int) -> tuple[str, list[Answer]] | None:
    name, cells = table.header[at], table.cells[at]
    text, values = cells.values.categories, values_of(cells)
    kinds = set(comparable(values))
    if len(kinds) < 2 or plain(name) in _OF_THE_PERSON:
        return None
    if _is_named(name, _UNDONE_NAME) and cells.is_empty.any():
        return "is filled in some rows", [keeping(table, {at: [""]}, "for the others")]
    if len(text) <= MOST_KINDS or _is_named(name, _RATING_NAME):
        numbers = np.fmin(parse(text, "."), parse(text, ","))
        if (numbers < 0).any() and (_is_named(name, _RATING_NAME) or np.nanmax(np.abs(numbers)) <= 5):
            positive = numbers[numbers > 0]
            rules = [{"at_least": float(positive.min())}] if len(positive) and not np.isnan(numbers).any() else []
            return "has negative values", [keeping(table, {at: rule}, "for the positive ones") for rule in rules]
    words = [plain(value) for value in values if value]
    is_event = _is_named(name, _EVENT_NAME) or any(map(_NO_PLAY.fullmatch, words))
    is_event = is_event or 2 * sum(map(bool, map(_EVENT.fullmatch, words))) >= len(words)
    is_event = is_event or (_may_be_a_code(name, values) and _is_of_the_row(table, at))
    if is_yes_or_no(values) or (is_event and len(text) <= MOST_KINDS):
        offered = [value for value in values if not _NO_PLAY.fullmatch(plain(value))]
        likely = sorted(offered, key=lambda value: not re.search("play|listen|stream|watch", value.casefold()))
        return f"holds {values[:10]}", keeping_each(table, at, likely)
    return None


def _may_be_a_code(name: str, values: list[str]) -> bool:
    """A few words under a name that we do not know, perhaps in another language."""
    are_words = not is_numeric(values) and not has_only_times(values)
    return len(values) <= FEW_KINDS and are_words and not _is_named(name, _CIRCUMSTANCE)


def _is_of_the_row(table: Table, at: int) -> bool:
    """Whether it differs among the rows of a user and among those of an item. A partition only sorts the rows."""
    if len(table) < 50 or any(table.header[at] in keys for keys in table.parts.partitions):
        return False
    column = table.cells[at].first()
    return all(differs(table.cells[table.at(role)].values, column).any() for role in ("user", "item"))


def _is_named(name: str, pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.fullmatch, spellings(name)))
