"""What each slate's user had played before it was shown. Where either has no times, that is their whole history."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recaudit.compute.kernel import kernel
from recaudit.compute.sampling import sample_by_weight, sample_so_far
from recaudit.compute.segments import grouped, repeats_within
from recaudit.data.log import Log
from recaudit.data.slates import DAY, Slates


@dataclass(frozen=True)
class Timeline:
    """Each user's plays, from first to last."""

    indptr: np.ndarray
    entries: np.ndarray  # of the matrix of plays
    plays: np.ndarray
    times: np.ndarray  # as floats, which hold microseconds exactly
    is_first: np.ndarray  # of this user and item

    @classmethod
    def of(cls, log: Log) -> "Timeline":
        """A play that has only a date counts from the end of that day."""
        plays, events = log.plays, log.in_order()
        indptr, order = grouped(events["user"].to_numpy(), plays.shape[0])
        users, items, counts, times = (events[name].to_numpy()[order] for name in ("user", "item", "plays", "time"))
        moments = _as_floats(times)
        if times.dtype.kind == "M" and not (moments % DAY).any():
            moments += DAY - 1
        numbered = csr_array((np.arange(plays.nnz, dtype=np.int32), plays.indices, plays.indptr), plays.shape)
        return cls(indptr, numbered[users, items], counts, moments, ~repeats_within(indptr, items, plays.shape[1]))

    @classmethod
    def at_once(cls, plays: csr_array) -> "Timeline":
        """With all plays before all slates."""
        entries, times = np.arange(plays.nnz, dtype=np.int32), np.full(plays.nnz, -np.inf)
        return cls(plays.indptr.astype(np.int64), entries, plays.data, times, np.ones(plays.nnz, bool))

    @cached_property
    def distinct_before(self) -> np.ndarray:
        return np.append(0, np.cumsum(self.is_first))


class Past:
    """`timeline` is None if each user has one slate, with no time."""

    def __init__(self, plays: csr_array, slates: Slates, timeline: Timeline | None) -> None:
        self.plays, self.slates, self.timeline = plays, slates, timeline
        self.is_blank = slates.anonymous or not plays.nnz
        if self.is_blank:
            self.lengths = np.zeros(len(slates.lengths), np.int64)
        elif timeline is None:
            self.lengths = np.diff(plays.indptr)  # the distinct items before each slate
        else:
            self.owners = slates.of_owners(np.arange(plays.shape[0], dtype=np.int32))
            moments = np.zeros(len(self.owners)) if slates.time is None else _as_floats(slates.time)
            self.until = _until(timeline.indptr, timeline.times, self.owners, moments)
            self.lengths = timeline.distinct_before[self.until] - timeline.distinct_before[timeline.indptr[self.owners]]

    @cached_property
    def exists(self) -> np.ndarray:
        """Marks the slates that have slots, and a history to hold them against."""
        return (self.lengths > 0) & (self.slates.lengths > 0)

    def means(self, of_item: np.ndarray, of_user: np.ndarray, by_plays: bool) -> np.ndarray:
        """Slates × columns: the mean of `of_item` over the earlier items. `of_user` has it for whole histories."""
        if (line := self.timeline) is None:
            return of_user
        weights = line.plays if by_plays else line.is_first.astype(np.float32)
        return _means(line.indptr, line.entries, self.plays.indices, weights, self.owners, self.until, of_item)

    def heard(self) -> int:
        """The slots that hold an item which their user had played."""
        slates, plays = self.slates, self.plays
        if (line := self.timeline) is None:
            return int(np.count_nonzero(plays[slates.users, slates.items])) if len(slates.items) else 0
        events = (line.indptr, line.entries, plays.indices)
        return _heard(events, self.owners, self.until, slates.indptr, slates.items, plays.shape[1])

    def sample(self, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """For each slate, so many entries of the matrix of plays, drawn by the earlier plays and not put back."""
        if (line := self.timeline) is None:
            return sample_by_weight(self.plays.indptr, self.plays.data, counts, rng)
        events = (line.indptr, line.entries, line.plays)
        return sample_so_far(self.plays.indptr, events, (self.owners, self.until, counts), rng)


def _as_floats(times: np.ndarray) -> np.ndarray:
    return (times.astype("datetime64[us]", copy=False).view(np.int64) if times.dtype.kind == "M" else times).astype(
        float
    )


@kernel
def _until(indptr: np.ndarray, times: np.ndarray, owners: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """For each slate, its user's first event that is not before it."""
    until = np.empty(len(owners), np.int64)
    for slate, user in enumerate(owners):
        low, high = indptr[user], indptr[user + 1]
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if times[middle] < moments[slate] else (low, middle)
        until[slate] = low
    return until


@kernel
def _means(
    indptr: np.ndarray,
    entries: np.ndarray,
    items: np.ndarray,
    weights: np.ndarray,
    owners: np.ndarray,
    until: np.ndarray,
    of_item: np.ndarray,
) -> np.ndarray:
    found, sums = np.zeros((len(owners), of_item.shape[1]), np.float32), np.zeros(of_item.shape[1])
    user, event, total = -1, 0, 0.0
    for slate in range(len(owners)):
        if owners[slate] != user or until[slate] < event:
            user, event, total = owners[slate], indptr[owners[slate]], 0.0
            sums[:] = 0
        while event < until[slate]:
            item, total = items[entries[event]], total + weights[event]
            for column in range(len(sums)):
                sums[column] += weights[event] * of_item[item, column]
            event += 1
        for column in range(len(sums) if total else 0):
            found[slate, column] = sums[column] / total
    return found


@kernel
def _heard(
    events: tuple[np.ndarray, ...],
    owners: np.ndarray,
    until: np.ndarray,
    slates: np.ndarray,
    shown: np.ndarray,
    n_items: int,
) -> int:
    (indptr, entries, items), heard_in = events, np.full(n_items, -1, np.int32)  # the latest run of a user's slates
    user, event, run, count = -1, 0, 0, 0
    for slate in range(len(owners)):
        if owners[slate] != user or until[slate] < event:
            user, event, run = owners[slate], indptr[owners[slate]], slate
        while event < until[slate]:
            heard_in[items[entries[event]]] = run
            event += 1
        for slot in range(slates[slate], slates[slate + 1]):
            count += heard_in[shown[slot]] == run
    return count
