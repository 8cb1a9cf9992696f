"""The n largest of some integer keys, without sorting, and with ties broken at random."""

from typing import NamedTuple

import numpy as np

from recaudit.compute.kernel import inline
from recaudit.compute.simd import MASK, at_least, count_bits, lowest_bit

BARRED = -1  # the key of anything that must not be selected, padding included


class Scratch(NamedTuple):
    values: np.ndarray
    positions: np.ndarray


def padded(count: int) -> int:
    """Keys come in whole chunks of MASK."""
    return -(-count // MASK) * MASK


def scratch(most_keys: int) -> Scratch:
    return Scratch(*(np.empty(padded(most_keys) + MASK, np.int32) for _ in range(2)))


@inline
def _nth_largest(values: np.ndarray, count: int, n: int) -> int:
    """The greatest value that at least n of the first `count` reach. The rest of their last chunk is BARRED."""
    answer = np.int32(BARRED)
    for at in range(count):
        value, reaching = values[np.uint64(at)], 0
        for start in range(0, count, MASK):
            reaching += count_bits(at_least(values, start, value))
        answer = max(answer, value if reaching >= n else np.int32(BARRED))
    return answer  # type: ignore[return-value]


@inline
def _lower_bound(keys: np.ndarray, n: int, maxima: np.ndarray) -> int:
    """The maxima of disjoint groups are distinct keys, so their n-th largest is at most the keys' own."""
    for j in range(MASK):
        maxima[j] = keys[j]
    for start in range(MASK, len(keys), MASK):
        for j in range(MASK):
            maxima[j] = max(maxima[j], keys[np.uint64(start + j)])
    return _nth_largest(maxima, MASK, n)


@inline
def largest(keys: np.ndarray, n: int, rng: np.random.Generator, out: np.ndarray, work: Scratch) -> int:
    """Write the positions of the n largest keys to `out`, and return how many were not barred."""
    values, positions = work
    threshold, count, above = _lower_bound(keys, n, values), 0, 0
    for start in range(0, len(keys), MASK):
        passing = at_least(keys, start, max(threshold, 0))
        while passing:
            at = start + lowest_bit(passing)
            passing &= passing - 1
            key = keys[np.uint64(at)]
            positions[np.uint64(count)], values[np.uint64(above)] = at, key
            count, above = count + 1, above + (key > threshold)
    if above >= n:
        for j in range(MASK):
            values[np.uint64(above + j)] = BARRED
        threshold = _nth_largest(values, above, n)
    taken = tied = 0
    for at in range(count):
        position = positions[at]
        out[np.uint64(taken)] = positions[np.uint64(tied)] = position
        taken += keys[np.uint64(position)] > threshold
        tied += keys[np.uint64(position)] == threshold
    while taken < n and tied > 0:
        at = int(rng.random() * tied)
        tied -= 1
        out[taken], positions[at] = positions[at], positions[tied]
        taken += 1
    return taken
