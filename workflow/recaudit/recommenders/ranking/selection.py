"""Keeps each user's k best items as scores arrive, with the rules that all recommenders share.

Heard items are skipped if repeats are off. Equal scores are ordered by a seeded hash of the user
and the item, so neither low ids nor any one item gains.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from recaudit.compute.kernel import inline, kernel
from recaudit.compute.search import last_at_most
from recaudit.compute.simd import MASK, at_least, lowest_bit
from recaudit.compute.threads import map_blocks, row_blocks
from recaudit.data.slates import Slates

SCORES_PER_BLOCK = 1 << 22
Heaps = tuple[np.ndarray, np.ndarray, np.ndarray]  # keys, items, bar
Heard = tuple[np.ndarray, np.ndarray]  # indptr, indices


class Best:
    """A min-heap of k entries for each user of a block. The root is the entry to beat."""

    def __init__(self, plays: csr_array, rows: slice, k: int, repeats: bool, seed: int) -> None:
        count = rows.stop - rows.start
        self.keys = np.full((count, k), np.iinfo(np.int64).min)
        self.items = np.full((count, k), -1, np.int32)
        self.bar = np.full(count, np.finfo(np.float32).min)  # the k-th best score so far
        indptr = plays.indptr[rows.start : rows.stop + 1]
        self._heard = (np.zeros_like(indptr) if repeats else indptr, plays.indices)
        self._salt = (seed << 32) + rows.start
        self.active = np.flatnonzero(np.diff(indptr))  # a user with no history gets no list

    def offer(self, scores: np.ndarray, items: np.ndarray) -> None:
        """Take in `scores[a, j]` of the a-th active user for `items[j]`. A score of −inf is no offer."""
        _offer(scores, self.active, items, (self.keys, self.items, self.bar), self._heard, self._salt)

    def offer_sparse(self, scores: csr_array) -> None:
        """Take in the stored scores of all users of the block."""
        heaps = (self.keys, self.items, self.bar)
        _offer_sparse(scores.indptr, scores.indices, scores.data, heaps, self._heard, self._salt)

    def finish(self) -> tuple[np.ndarray, np.ndarray]:
        """Each user's items, best first, and how many there are."""
        ranked = np.take_along_axis(self.items, np.argsort(self.keys, axis=1)[:, ::-1], axis=1)
        return ranked, (ranked >= 0).sum(axis=1)


def gather(blocks: list[tuple[np.ndarray, np.ndarray]]) -> Slates:
    rows, lengths = zip(*blocks, strict=True)
    return Slates.from_rows(np.concatenate(rows), np.concatenate(lengths))


def top_scores(
    scores: Callable[[np.ndarray], np.ndarray], plays: csr_array, k: int, repeats: bool, seed: int
) -> Slates:
    """Lists from a function that scores all items for a few users at a time."""
    n_users, n_items = plays.shape
    items = np.arange(n_items, dtype=np.int32)

    def rank(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        best = Best(plays, rows, k, repeats, seed)
        if len(best.active):
            best.offer(np.ascontiguousarray(scores(best.active + rows.start), np.float32), items)
        return best.finish()

    return gather(map_blocks(rank, row_blocks(n_users, max(1, SCORES_PER_BLOCK // n_items))))


@inline
def tie_break(user_salt: int, item: int) -> int:
    """32 well-mixed bits (the SplitMix64 finaliser)."""
    z = np.uint64(user_salt) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(item)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z >> np.uint64(32))  # type: ignore[return-value]


@inline
def contains(values: np.ndarray, start: int, stop: int, value: int) -> bool:
    """Whether the sorted `values[start:stop]` holds `value`."""
    return start < stop and values[np.uint64(last_at_most(values, start, stop, value))] == value


@inline
def _ordered(bits: int) -> int:
    """Maps a float's bits to an integer of the same order, and back."""
    return bits ^ ((bits >> 31) & 0x7FFFFFFF)


@inline
def _replace_root(keys: np.ndarray, items: np.ndarray, user: int, key: int, item: int) -> None:
    at, k = 0, keys.shape[1]
    while 2 * at + 1 < k:
        left = 2 * at + 1
        child = left + int(keys[user, np.uint64(min(left + 1, k - 1))] < keys[user, np.uint64(left)])
        below, here = np.uint64(child), np.uint64(at)
        if keys[user, below] >= key:
            break
        keys[user, here], items[user, here] = keys[user, below], items[user, below]
        at = child
    keys[user, at], items[user, at] = key, item


@inline
def _consider(heaps: Heaps, heard: Heard, salt: int, user: int, item: int, score: float) -> None:
    keys, items, bar = heaps
    if score < bar[user]:
        return
    bits = np.float32(score + np.float32(0)).view(np.int32)  # adding 0 turns −0 into 0
    key = (np.int64(_ordered(bits)) << 32) | tie_break(salt + user, item)
    if key > keys[user, 0] and not contains(heard[1], heard[0][user], heard[0][user + 1], item):
        _replace_root(keys, items, user, key, item)
        if items[user, 0] >= 0:
            bar[user] = np.int32(_ordered(keys[user, 0] >> 32)).view(np.float32)


@kernel
def _offer(scores: np.ndarray, active: np.ndarray, items: np.ndarray, heaps: Heaps, heard: Heard, salt: int) -> None:
    width, bar = scores.shape[1], heaps[2]
    whole = width - width % MASK
    for a in range(len(active)):
        user = active[a]
        for start in range(0, whole, MASK):
            passing = at_least(scores, a * width + start, bar[user])  # 0 for most chunks
            while passing:
                j = np.uint64(start + lowest_bit(passing))
                passing &= passing - 1
                _consider(heaps, heard, salt, user, items[j], scores[a, j])
        for rest in range(whole, width):
            _consider(heaps, heard, salt, user, items[rest], scores[a, rest])


@kernel
def _offer_sparse(
    indptr: np.ndarray, items: np.ndarray, scores: np.ndarray, heaps: Heaps, heard: Heard, salt: int
) -> None:
    for user in range(len(indptr) - 1):
        for entry in range(indptr[user], indptr[user + 1]):
            _consider(heaps, heard, salt, user, items[entry], scores[entry])
