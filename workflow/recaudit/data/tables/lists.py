"""The table of what a system served: one list for each user, or a log of impressions."""

from dataclasses import replace

import numpy as np
import pandas as pd

from recaudit.compute.seeds import generator
from recaudit.compute.segments import order_within, repeats_within, rises_within
from recaudit.data.attributes import holds_user_ids
from recaudit.data.grouping import UNKNOWN
from recaudit.data.impressions import Impressions
from recaudit.data.joins import folded, merge_case
from recaudit.data.log import Log
from recaudit.data.reader.cells import Cells
from recaudit.data.reader.read import read_table
from recaudit.data.reader.request import NONE
from recaudit.data.reader.table import Table
from recaudit.data.reader.times import read_times
from recaudit.data.slates import Slates
from recaudit.data.tables import list_columns, list_order
from recaudit.data.tables.clicks import Clicks
from recaudit.data.tables.keys import known_from, refuse_providers_as_items
from recaudit.data.tables.list_faults import drop_copies, refuse_misfits, refuse_twice, reject_empty_requests
from recaudit.data.tables.list_funnel import list_funnel
from recaudit.data.tables.slating import Slating, slating
from recaudit.recommenders.kinds.lists import Served


def read_impressions(file: Served, setting: str, log: Log, k: int, seed: int) -> Impressions:
    known, clicks = known_from(log), Clicks()
    schema = list_columns.schema_for(file, setting, known)
    table = read_table(file, schema, None, known, clicks.take_from, list_columns.check_rows)
    refuse_providers_as_items(table)
    list_columns.refuse_other_items(table)
    list_columns.refuse_pooled_arms(table)
    by = list_order.ordered_by(table, file)
    list_order.drop_unserved(table, by)
    times = read_times(table) if "time" in table else None
    reject_empty_requests(table)
    if file.copies:
        drop_copies(table, by, clicks.of_slots(table))
    ranks = list_order.ranks(table, by)  # no row is dropped after this
    keys, arms = _keys(table, file), _arms(table, log)
    if keys is None and (by == "score" or (not by and table.places is None)):
        list_columns.refuse_several_lists(table)
    users = table.text("user") if "user" in table else None
    user_codes, new_users = _codes(log.users[:0] if users is None else users.categories, log.users)
    item_codes, new_items = _codes(table.text("item").categories, log.items)
    arm_of_row, user_of_row = (None if column is None else column.codes for column in (arms, users))
    cut = slating(len(table), arm_of_row, user_of_row, user_codes, keys, times)
    del keys, times
    table.without("time")
    table.without("request")
    items = cut.of(item_codes[table.text("item").codes])
    has_one_each = "user" in table and (np.diff(cut.users, prepend=-1) | np.diff(cut.arms, prepend=-1)).all()
    is_a_log = file.is_declared_a_log or not has_one_each
    slots = Slates(cut.indptr, items, owners=cut.users, time=cut.times if is_a_log else None)
    if not is_a_log:
        refuse_twice(table, cut, repeats_within(cut.indptr, slots.items, len(log.items) + len(new_items)), "item")
    if (clicked := clicks.of_slots(table)) is not None:
        slots = replace(slots, clicks=cut.of(clicked))
    slots = _in_order(table, cut, slots, ranks, seed)
    if "user" not in table:
        slots = replace(slots, owners=None, anonymous=True)

    is_whole = is_a_log if file.whole is None else file.whole
    is_plain = not (is_a_log or is_whole or arms is not None)
    shown = slots if is_whole else _cut_to(k, slots, table)
    refuse_misfits(table, file, shown, log, is_plain)
    names = [""] if arms is None else list(arms.categories)
    systems = _by_arm(shown, cut.arms, names)
    note = table.how_it_was_read(ignored={"rank", "score", *([] if is_a_log else ["time"])} - {by})
    funnel = list_funnel(
        table.stages, note + ("" if by else "; in the order given"), shown, None if is_whole else k, log
    )
    if not is_whole:
        shown_users = new_users[_new(shown.owners, len(log.users), shown.lengths > 0)]
        shown_items = new_items[_new(shown.items, len(log.items))]
    else:
        shown_users, shown_items = new_users, new_items
    return Impressions(
        {"": slots} if is_plain else systems, new_users, new_items, funnel, shown_users, shown_items, is_plain
    )


def _keys(table: Table, file: Served) -> np.ndarray | None:
    """What tells a user's slates apart, if anything does."""
    is_by_row = file.request == NONE or ("request" not in table and "user" not in table)
    if is_by_row or ("request" not in table and "time" in table and table.places is not None):
        return np.arange(len(table)) if table.sources is None else table.sources
    for role in ("request", "time"):
        if role in table:
            return table.codes(role)
    return None


def _arms(table: Table, log: Log) -> pd.Categorical | None:
    """Their names are printed, so they may not be users."""
    if "by" not in table:
        return None
    arms, name = table.text("by"), table.label("by")
    if len(arms.categories) > list_columns.MOST_LISTS:
        raise table.request.fail(
            f"'{name}' has {len(arms.categories):,} values, and `by` can make {list_columns.MOST_LISTS} systems. "
            f"Choose some with {table.request.key('keep')}."
        )
    if holds_user_ids(name, arms.categories, table.text("user").categories if "user" in table else log.users):
        raise table.request.fail(f"'{name}' holds user ids, which no report may show. Name another column as `by`.")
    if Cells(arms).is_empty.any():
        arms = arms.set_categories(arms.categories.union([UNKNOWN])).fillna(UNKNOWN)
    return arms if folded(arms.categories).is_unique else merge_case(arms)


def _codes(ids: pd.Index, in_log: pd.Index) -> tuple[np.ndarray, pd.Index]:
    """Each id's code in the log, or after the log's among the ids that it lacks; and those ids."""
    codes = in_log.get_indexer(ids).astype(np.int32)
    is_new = codes < 0
    codes[is_new] = len(in_log) + np.arange(is_new.sum())
    return codes, ids[is_new]


def _new(codes: np.ndarray | None, n_heard: int, among: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The places, among the new ids, of those that these codes hold."""
    if codes is None:
        return np.empty(0, np.int64)
    held = np.zeros(codes.max() + 1, bool)
    held[codes[among]] = True
    return np.flatnonzero(held[n_heard:])


def _in_order(table: Table, cut: Slating, slots: Slates, ranks: list_order.Ranks, seed: int) -> Slates:
    """Equal scores get a seeded order, which ignores that of the rows."""
    if ranks.keys is None:
        return slots
    keys = cut.of(ranks.keys)
    if rises_within(cut.indptr, keys).all():
        return replace(slots, given_ranks=keys) if ranks.are_positions else slots
    if ranks.may_tie:
        order = order_within(cut.indptr, cut.of(table.text("item").codes))
        order = order[np.lexsort((generator(seed, "ties").random(len(order)), keys[order], slots.rows))]
    else:
        order = order_within(cut.indptr, keys)
    keys = keys[order]
    if not ranks.may_tie and not (rises := rises_within(cut.indptr, keys)).all():
        again = np.zeros(len(order), bool)
        again[order[~rises]] = True
        refuse_twice(table, cut, again, "rank")
    clicks = None if slots.clicks is None else slots.clicks[order]
    return replace(slots, items=slots.items[order], given_ranks=keys if ranks.are_positions else None, clicks=clicks)


def _cut_to(k: int, slots: Slates, table: Table) -> Slates:
    shown = slots.where(slots.ranks <= k)
    if not len(shown.items) or (not slots.anonymous and 2 * shown.people < slots.people):
        raise table.request.fail(
            f"most users have no rank within k = {k}. Number each user's list from 1 or, if these are true positions, "
            "raise k."
        )
    return shown


def _by_arm(slates: Slates, arms: np.ndarray, names: list[str]) -> dict[str, Slates]:
    """Views, as each arm's slates lie together."""
    found, bounds = {}, np.searchsorted(arms, np.arange(len(names) + 1))
    for name, first, last in zip(names, bounds, bounds[1:], strict=False):
        indptr = slates.indptr[first : last + 1]
        spans = dict.fromkeys(("items", "given_ranks", "clicks"), slice(indptr[0], indptr[-1]))
        spans |= dict.fromkeys(("owners", "time"), slice(first, last))
        parts = {part: values[span] for part, span in spans.items() if (values := getattr(slates, part)) is not None}
        if indptr[-1] > indptr[0]:
            found[name] = replace(slates, indptr=indptr - indptr[0], **parts)
    return found
