"""Random parts of each user's history."""

import numpy as np

from recaudit.compute.kernel import inline, kernel
from recaudit.compute.search import last_at_most

SUM_AGAIN = 5**-0.5  # no ratio of counts equals it, so their unit cannot tip the comparison by rounding


@kernel
def sample_rows(indptr: np.ndarray, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Marks `counts[u]` entries of each row, or all of a shorter one. All subsets are equally likely (Knuth's S)."""
    chosen = np.zeros(indptr[-1], np.bool_)
    for user, needed in enumerate(counts):
        for entry in range(indptr[user], indptr[user + 1]):
            chosen[entry] = rng.random() * (indptr[user + 1] - entry) < needed
            needed -= chosen[entry]
    return chosen


@kernel
def sample_by_weight(
    indptr: np.ndarray, weights: np.ndarray, counts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """`counts[u]` entries of each row, at most all, drawn one by one in proportion to weight and not put back."""
    chosen, at = np.empty(counts.sum(), indptr.dtype), 0
    longest = np.diff(indptr).max()
    running, free = np.zeros(longest + 1), np.empty(longest, np.bool_)
    for user, count in enumerate(counts):
        start, stop = indptr[user], indptr[user + 1]
        _draw(weights[start:stop], stop - start, rng, running, free, start, chosen[at : at + count])
        at += count
    return chosen


@kernel
def sample_so_far(
    indptr: np.ndarray, events: tuple[np.ndarray, ...], moments: tuple[np.ndarray, ...], rng: np.random.Generator
) -> np.ndarray:
    """The same at several moments of each row, whose entries gain weight from event to event.

    `events` is the `indptr` by row, and each event's entry and weight. `moments` is each one's row, in rising order;
    the first event that it does not know; and the entries to draw.
    """
    (first_event, entries, gains), (rows, until, counts) = events, moments
    chosen, at = np.empty(counts.sum(), indptr.dtype), 0
    longest = np.diff(indptr).max()
    running, free, weights = np.zeros(longest + 1), np.empty(longest, np.bool_), np.zeros(longest, np.float32)
    row, event, known = -1, 0, 0
    for moment, count in enumerate(counts):
        start, length = indptr[rows[moment]], indptr[rows[moment] + 1] - indptr[rows[moment]]
        if rows[moment] != row or until[moment] < event:
            row, event, known = rows[moment], first_event[rows[moment]], 0
            weights[:length] = 0
        while event < until[moment]:
            known += weights[entries[event] - start] == 0
            weights[entries[event] - start] += gains[event]
            event += 1
        _draw(weights[:length], known, rng, running, free, start, chosen[at : at + count])
        at += count
    return chosen


@inline
def _draw(
    weights: np.ndarray,
    n_weighted: int,
    rng: np.random.Generator,
    running: np.ndarray,
    free: np.ndarray,
    start: int,
    chosen: np.ndarray,
) -> None:
    """Fills `chosen`. An entry that comes up again is drawn anew, which leaves the others' odds as they were.

    Once much of the weight is gone, the sums are made again without it, so a draw needs under two tries on average.
    """
    length, at, gone = len(weights), 0, np.inf
    for entry in range(length):
        free[entry] = weights[entry] > 0
        if free[entry] and len(chosen) == n_weighted:
            chosen[at] = start + entry
            at += 1
    while at < len(chosen):
        if gone > SUM_AGAIN * running[length]:
            total = gone = 0.0
            for entry in range(length):
                total += weights[np.uint64(entry)] * free[np.uint64(entry)]
                running[np.uint64(entry + 1)] = total
        entry = last_at_most(running, 0, length, rng.random() * running[length])
        if free[entry]:
            free[entry], chosen[at] = False, start + entry
            gone += weights[entry]
            at += 1
