"""Random parts of each user's history."""

import numpy as np

from recaudit.compute.kernel import kernel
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
    """`counts[u]` entries of each row, at most all, drawn one by one in proportion to weight and not put back.

    An entry that comes up again is drawn anew, which leaves the others' odds as they were. Once much of the weight is
    gone, the sums are made again without it, so a draw needs under two tries on average.
    """
    chosen, at = np.empty(counts.sum(), np.int64), 0
    longest = np.diff(indptr).max()
    running, free = np.zeros(longest + 1), np.empty(longest, np.bool_)
    for user, count in enumerate(counts):
        start, length = indptr[user], indptr[user + 1] - indptr[user]
        if count == length:
            for entry in range(length):
                chosen[at + entry] = start + entry
            at += length
            continue
        free[:length] = True
        gone, stop = np.inf, at + count
        while at < stop:
            if gone > SUM_AGAIN * running[length]:
                total = gone = 0.0
                for entry in range(length):
                    total += weights[np.uint64(start + entry)] * free[np.uint64(entry)]
                    running[np.uint64(entry + 1)] = total
            entry = last_at_most(running, 0, length, rng.random() * running[length])
            if free[entry]:
                free[entry], chosen[at] = False, start + entry
                gone += weights[start + entry]
                at += 1
    return chosen
