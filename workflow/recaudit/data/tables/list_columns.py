"""The columns of a table of served lists, and the questions that they raise."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from recaudit.data.reader import names
from recaudit.data.reader.cells import Cells, in_arrow
from recaudit.data.reader.columns import Pick, has_only_times
from recaudit.data.reader.formats.layout import is_number
from recaudit.data.reader.keep import keeping_all, keeping_each, values_of
from recaudit.data.reader.parts import Parts
from recaudit.data.reader.request import NONE, Known, Request, Schema
from recaudit.data.reader.table import Table
from recaudit.data.reader.text import encoded
from recaudit.data.reader.times import find_time
from recaudit.errors import Answer
from recaudit.recommenders.kinds.lists import Served

MOST_LISTS = 50
_SURFACE = "carousel|shelf|surface|widget|module|placement"
_ARM = "model|algorithm|algo|recommender|ranker|policy|arm|variant|treatment|experiment|bucket|abtest|ab|testgroup"
_NAMES_A_LIST = re.compile(
    rf".*(request|session|impression|slate|list|page|{_SURFACE}|model|algorithm|algo|recommender|policy|arm|variant"
    r"|run|batch|date|day|week|dt|time|timestamp|(served|shown|created)at)(id|name)?"
)
_NAMES_AN_ARM = re.compile(
    rf"(rec|reco|test|logging|exp|experiment|ab)?({_ARM})(id|name|version|group|arm)?"
    r"|(is|in)?(treated|treatment|control|holdout)(group)?"
)
_NAMES_A_PERSON = re.compile(
    r".*(user|person|visitor|customer|member|device|cookie|client|listener|viewer|reader|subscriber|account|profile)"
    r"(id|hash|key|uuid|token|pseudoid)?"
)
_OF_ONE_SLOT = re.compile(
    r".*(title|artist|genre|category|style|tag|country|language|year|price|duration|reason|explanation|rating|label"
    r"|click(ed)?|played|liked|relevant|target|hit|author|brand|album|score|probability)s?(id|name)?"
)
_OF_ITEMS = re.compile(r"^recs?|recommend|predict|suggest|candidate|item|track|song|movie|product|article|video")
_WAS_SHOWN = re.compile(r"(is|was)?(shown|served|visible|displayed|viewed|seen|filtered|hidden|blocked|masked)")


def _may_be_arms(name: str, sample: list[str]) -> bool:
    has_such_values = not {"control", "treatment", "holdout"}.isdisjoint(map(names.plain, set(sample)))
    return has_such_values or bool(_NAMES_AN_ARM.fullmatch(min(names.spellings(name), key=len)))


def _may_tell_lists_apart(name: str, sample: list[str]) -> bool:
    name = min(names.spellings(name), key=len)
    return bool(_NAMES_A_LIST.fullmatch(name)) or (len(set(sample)) <= MOST_LISTS and not _OF_ONE_SLOT.fullmatch(name))


def _matters_in_a_log(name: str, sample: list[str]) -> bool:
    return _may_be_arms(name, sample) or bool(_WAS_SHOWN.fullmatch(names.plain(name)))


def _time_of_a_log(table: Table) -> dict[str, int]:
    """Among plain lists, a time may as well be that at which each row was written."""
    is_a_log = "request" in table or "request" in table.request.given or "user" not in table
    return find_time(table) if is_a_log and "time" not in table.request.given else {}


LISTS = Schema(
    "",
    {
        "user": names.USER,
        "item": f"{names.ITEM} {names.ARTIST_AS_ITEM} {names.ITEM_ARRAY}"
        "| recommendation recommendations recommendationsid recommended recommendeditems rec recs recsid top",
        "rank": "rank ranks ranking position pos slot",
        "score": "score scores prediction relevance | rating est",
        "request": "requestid request slateid",
        "time": "",
        "click": "click clicked isclick isclicked",
        "by": "",
    },
    required=("user", "item"),
    order=("user", "item", "rank"),
    watch=_may_tell_lists_apart,
    find=_time_of_a_log,
    optional=("user",),
)


def schema_for(file: Served, setting: str, known: Known) -> Schema:
    """Lists that are audited alone may lack users unasked, if no column could hold them."""
    schema = replace(LISTS, setting=setting, watch=_matters_in_a_log if file.is_declared_a_log else LISTS.watch)
    without_users = replace(schema, required=("item",), order=("item", "rank"), watch=_matters_in_a_log)
    if file.user is not None or known.ids:
        return without_users if file.user == NONE else schema
    parts = Parts(Request(without_users, file, file.label, setting), None)
    may_be_users = (names.is_one_of(n, names.USER) or _NAMES_A_PERSON.fullmatch(names.plain(n)) for n in parts.header)
    return without_users if parts.has_header and not any(may_be_users) else schema


def refuse_other_items(table: Table) -> None:
    """Beside what was served may stand the user's history, or the item that the list was made from."""
    items = table.request.known.ids.get("item", table.text("item").categories)
    if "item" in table.request.given or not table.parts.has_header:
        return
    rivals = [at for at, name in table.unused.items() if _holds_items(name, table.parts.sample(at), items)]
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


def check_rows(table: Table) -> None:
    _ask_what_was_shown(table)
    if "user" in table and "request" in table.stamps and len(table.key_parts("user")) == 1:
        _name_the_logged_out(table)


def _name_the_logged_out(table: Table) -> None:
    """What was shown to them counts too. Each of their requests is a new user."""
    users = table.cells[table.at("user")]
    if not (is_empty := users.is_empty).any():
        return
    numbers, requests = pd.factorize(table.stamps["request"][is_empty], sort=True)
    ids = users.values.categories.append("(no id) " + pd.RangeIndex(1, len(requests) + 1).astype("str"))
    codes = users.values.codes.astype(np.int32)
    codes[is_empty] = len(users.values.categories) + numbers
    table.put(table.at("user"), Cells(encoded(in_arrow(ids))).take(codes))
    table.notes.append(f"requests with no user id, each counted as a new user: {len(requests):,}")


def _ask_what_was_shown(table: Table) -> None:
    for at, name in table.watched.items():
        if _WAS_SHOWN.fullmatch(names.plain(name)) and len(values := values_of(table.cells[at])) > 1:
            raise table.request.fail(
                f"some rows may not have been shown, since '{name}' holds {values[:10]}. Say which rows to keep.",
                *keeping_each(table, at, values),
                keeping_all(table, [at], "if all were"),
            )


def refuse_pooled_arms(table: Table) -> None:
    for at, name in table.watched.items():
        values = table.cells[at].values.categories
        if 1 < len(values) <= MOST_LISTS and _may_be_arms(name, list(values)):
            raise table.request.fail(
                f"it may hold several systems, since '{name}' holds {list(values[:10])}.",
                *ways_apart(table, at),
                keeping_all(table, [at], "to audit them as one"),
            )


def refuse_several_lists(table: Table) -> None:
    """Unlike ranks, scores do not show that a user has two lists. So any column that might is asked about."""
    users = table.text("user").codes
    doubts = [at for at in table.watched if _tells_apart(table, at, users)]
    if doubts:
        raise table.request.fail(
            f"a user may have several lists, since {[table.header[at] for at in doubts]} differs between their rows.",
            *ways_apart(table, doubts[0]),
            keeping_all(table, doubts, "if each user's rows are one list"),
        )


def _tells_apart(table: Table, at: int, users: np.ndarray) -> bool:
    """Whether the column cuts users' rows into groups of several rows."""
    arms = table.text("by").codes if "by" in table else 0
    lists = pd.factorize(users.astype(np.int64) * (MOST_LISTS + 2) + arms)[0]
    groups = len(pd.unique(lists << 32 | table.cells[at].first().codes.astype(np.int64) + 1))
    return lists.max() + 1 < groups < len(users)


def ways_apart(table: Table, at: int) -> list[Answer]:
    """The answers for a column that tells slates or systems apart."""
    request, column, values = table.request, table.spelling(at), values_of(table.cells[at])
    if has_only_times(values) and "time" not in table:
        return [request.answer("if that is when each slate was shown", time=column)]
    answers = []
    if len(table.cells[at].values.categories) <= MOST_LISTS:
        split_by = [*(table.spelling(its) for its in table.key_parts("by")), column] if "by" in table else column
        answers += [request.answer("to audit each by itself", by=split_by), *keeping_each(table, at, values)]
    if "request" not in table and not _may_be_arms(table.header[at], values):
        answers.append(request.answer("if each is a slate of one system", request=column))
    return answers
