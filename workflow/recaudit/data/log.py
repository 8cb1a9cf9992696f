"""The plays as a sparse matrix, and the filter. Ids become integer codes here, in sorted order."""

from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

from recaudit.compute.threads import balanced_blocks, map_blocks, row_blocks
from recaudit.config.dataset import Filter
from recaudit.data.reader.stages import Stage
from recaudit.errors import Answer, AuditError

SEARCHED, RECOMMENDED = "search", "recommendation"
_STEPS = ["step", "users", "items", "rows", "note"]


@dataclass(frozen=True)
class Interactions:
    """Rows as a source gave them."""

    users: pd.Categorical
    items: pd.Categorical
    plays: np.ndarray
    note: str = ""  # how the file was understood
    stages: list[Stage] = field(default_factory=list)  # from all the rows that were read to these
    columns: dict[str, list[str]] = field(default_factory=dict)  # the names that the user and the item had
    times: np.ndarray | None = None  # of each row, if their order is known. NaT throughout: they are in order.
    dated: list[Any] | None = None  # if it is not, and can be set: the columns that may hold times
    origins: dict[str, np.ndarray] = field(default_factory=dict)  # marks the rows that were SEARCHED or RECOMMENDED


@dataclass(frozen=True)
class Log:
    plays: csr_array  # users × items, float32
    users: pd.Index
    items: pd.Index
    columns: dict[str, list[str]] = field(default_factory=dict)  # as in `Interactions`; they guide the joins
    events: pd.DataFrame | None = None  # user, item, plays and time of each row, from first to last
    dated: list[Any] | None = None  # as in `Interactions`
    origins: dict[str, csr_array] = field(default_factory=dict)  # the plays that were SEARCHED or RECOMMENDED
    heard: "Log | None" = None  # if it was `widened`: as it was before

    @property
    def has_times(self) -> bool:
        return self.events is not None and bool(self.events["time"].iloc[:1].notna().any())

    def widened(self, users: pd.Index, items: pd.Index) -> "Log":
        """With these users and items, who were served and have no play. They come last, so no code changes."""
        if not len(users) and not len(items):
            return self
        shape = (len(self.users) + len(users), len(self.items) + len(items))

        def wide(plays: csr_array) -> csr_array:
            return csr_array((plays.data, plays.indices, np.pad(plays.indptr, (0, len(users)), "edge")), shape)

        origins = {kind: wide(plays) for kind, plays in self.origins.items()}
        wider = replace(self, users=self.users.append(users), items=self.items.append(items), heard=self)
        return replace(wider, plays=wide(self.plays), origins=origins)

    def in_order(self, need: str = "A plug-in asks for data.events") -> pd.DataFrame:
        """The order is never guessed: an export is as often sorted by id as by time."""
        if self.events is not None:
            return self.events
        problem = f"{need}, but the order of the plays is not known."
        if self.dated is None:
            raise AuditError(f"{problem} This dataset has no times.")
        choices = [(column, "if that holds the times") for column in self.dated] + [
            ("none", "if the rows are in order")
        ]
        raise AuditError(problem, *(Answer({"dataset.interactions.time": value}, when) for value, when in choices))


@dataclass(frozen=True)
class Filtering:
    """What each step left."""

    steps: pd.DataFrame  # step, users, items, rows, note
    survival: pd.DataFrame  # every item that was read, and the number of steps that it survived
    all_users: pd.Index  # every user that was read


def no_plays() -> tuple[Log, Filtering]:
    """For impressions that are audited alone."""
    nobody, steps = pd.Index([], dtype="str"), pd.DataFrame([("read", 0, 0, 0, "")], columns=_STEPS)
    survival = pd.DataFrame({"item": nobody, "survived": np.empty(0, np.int32)})
    return Log(csr_array((0, 0), dtype=np.float32), nobody, nobody), Filtering(steps, survival, nobody)


def build_log(rows: Interactions, settings: Filter) -> tuple[Log, Filtering]:
    """Ferraro et al.'s filter: items first, then users, then items that are left with nobody."""
    users, items = rows.users.categories, rows.items.categories
    stages = rows.stages or [Stage("read", len(rows.plays), users, items)]
    steps: list[tuple[Any, ...]] = [
        (stage.step, len(stage.users), len(stage.items), stage.rows, "" if at else rows.note)
        for at, stage in enumerate(stages)
    ]
    plays, columns, dated = _summed(rows), rows.columns, rows.dated
    detailed = rows if rows.times is not None or rows.origins else None
    del rows
    steps.append(("repeated (user, item) rows merged", len(users), len(items), plays.nnz, ""))
    survived = np.full(len(items), len(steps), np.int32)

    def record(step: str, audience: np.ndarray) -> np.ndarray:
        survived[audience > 0] += 1
        steps.append((step, np.count_nonzero(np.diff(plays.indptr)), np.count_nonzero(audience), plays.nnz, ""))
        return audience

    def keep(entries: np.ndarray) -> None:
        plays.data *= entries
        plays.eliminate_zeros()

    plays.eliminate_zeros()
    audience = record("rows with 0 plays dropped", listeners(plays))
    for number in count(1):
        before, again = plays.nnz, f" (pass {number})" if number > 1 else ""
        enough = audience >= settings.min_item_users
        keep(enough[plays.indices])
        record(f"items with {settings.min_item_users} or more listeners{again}", audience * enough)
        lengths = np.diff(plays.indptr)
        keep(np.repeat(lengths >= settings.min_user_items, lengths))
        audience = record(f"users with {settings.min_user_items} or more items{again}", listeners(plays))
        if not settings.iterate or plays.nnz in (0, before):
            break
    if not plays.nnz:
        raise AuditError(
            f"The filter leaves nothing of {len(users):,} users and {len(items):,} items, with "
            f"filter.min_item_users = {settings.min_item_users} and filter.min_user_items = "
            f"{settings.min_user_items}. Lower them.",
            Answer({"filter.min_item_users": 1, "filter.min_user_items": 1}, "for no filter"),
        )
    table = pd.DataFrame(steps, columns=_STEPS)
    read = stages[0]
    survival = pd.DataFrame({"item": read.items, "survived": np.zeros(len(read.items), np.int32)})
    for stage in stages:
        survival.loc[read.items.get_indexer(stage.items), "survived"] += 1
    survival.loc[read.items.get_indexer(items), "survived"] = survived
    plays, users, items = _compact(plays, users, items, audience > 0)
    log = Log(plays, users, items, columns, dated=dated)
    return _with_details(log, detailed) if detailed else log, Filtering(table, survival, read.users)


def listeners(plays: csr_array) -> np.ndarray:
    """Distinct users per item."""
    return _per_item(plays, weighted=False)


def item_plays(plays: csr_array) -> np.ndarray:
    """Plays per item, summed in float64."""
    return _per_item(plays, weighted=True)


def typical_count(plays: csr_array) -> float:
    """The median count of a (user, item) pair: the unit in which nothing depends on what a count measures."""
    return float(np.median(plays.data))


def _per_item(plays: csr_array, weighted: bool) -> np.ndarray:
    totals = np.zeros(plays.shape[1], np.float64 if weighted else np.int64)
    for entries in row_blocks(plays.nnz, 1 << 20):  # bincount copies its input to 64 bits
        totals += np.bincount(plays.indices[entries], plays.data[entries] if weighted else None, len(totals))
    return totals


def positions(ids: pd.Index, column: pd.Categorical) -> np.ndarray:
    """The code in `ids` of each value of `column`, or −1."""
    return np.append(ids.get_indexer(column.categories), -1).astype(np.int32)[column.codes]


def _summed(rows: Interactions) -> csr_array:
    codes = (rows.users.codes.astype(np.int32, copy=False), rows.items.codes.astype(np.int32, copy=False))
    entries = coo_array((rows.plays, codes), shape=(len(rows.users.categories), len(rows.items.categories)))
    entries.has_canonical_format = True  # so that SciPy leaves the sorting, which takes longest, to our threads
    plays = entries.tocsr()

    def sort(users: slice) -> None:
        block, span = plays[users], slice(plays.indptr[users.start], plays.indptr[users.stop])
        block.sort_indices()
        plays.indices[span], plays.data[span] = block.indices, block.data

    map_blocks(sort, balanced_blocks(plays.indptr, 1 << 20))
    plays = csr_array((plays.data, plays.indices, plays.indptr), shape=plays.shape)
    plays.sum_duplicates()
    return plays


def _with_details(log: Log, rows: Interactions) -> Log:
    """The times and origins of the rows that the filter has left. Those of equal time stay in the order of the file."""
    users, items = positions(log.users, rows.users), positions(log.items, rows.items)
    plays, left = rows.plays.astype(np.float32), (users >= 0) & (items >= 0) & (rows.plays > 0)
    marked = {kind: left & marks for kind, marks in rows.origins.items()}
    origins = {kind: csr_array((plays[at], (users[at], items[at])), log.plays.shape) for kind, at in marked.items()}
    if rows.times is None:
        return replace(log, origins=origins)
    events = pd.DataFrame({"user": users, "item": items, "plays": plays, "time": rows.times})[left]
    return replace(log, origins=origins, events=events.sort_values("time", kind="stable", ignore_index=True))


def _compact(
    plays: csr_array, users: pd.Index, items: pd.Index, heard: np.ndarray
) -> tuple[csr_array, pd.Index, pd.Index]:
    active = np.diff(plays.indptr) > 0
    indptr = np.append(plays.indptr[:-1][active], plays.indptr[-1])
    indices = (np.cumsum(heard, dtype=np.int32) - 1)[plays.indices]
    matrix = csr_array((plays.data.astype(np.float32), indices, indptr), shape=(active.sum(), heard.sum()))
    return matrix, users[active], items[heard]
