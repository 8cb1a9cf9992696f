"""What each user was shown, or took: where every recommender meets every metric."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True)
class Lists:
    """User u has `items[indptr[u]:indptr[u + 1]]`, best first. A list may be short or empty."""

    indptr: np.ndarray
    items: np.ndarray
    given_ranks: np.ndarray | None = None  # for served lists, where an unknown item leaves a gap

    @classmethod
    def from_rows(cls, rows: np.ndarray, lengths: np.ndarray) -> "Lists":
        """The first `lengths[u]` entries of each row."""
        indptr = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
        if indptr[-1] == rows.size:
            return cls(indptr, rows.ravel())
        return cls(indptr, rows[np.arange(rows.shape[1]) < lengths[:, None]])

    @classmethod
    def from_pairs(cls, users: np.ndarray, items: np.ndarray, n_users: int, ranks: np.ndarray | None = None) -> "Lists":
        """From entries that are sorted by user, and best first within a user."""
        indptr = np.concatenate([[0], np.cumsum(np.bincount(users, minlength=n_users))])
        return cls(indptr, items.astype(np.int32, copy=False), ranks)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.indptr)

    @cached_property
    def users(self) -> np.ndarray:
        """The user of each entry."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    @cached_property
    def places(self) -> np.ndarray:
        """The number of each entry within its list, from 1."""
        return (np.arange(1, len(self.items) + 1) - np.repeat(self.indptr[:-1], self.lengths)).astype(np.int32)

    @property
    def ranks(self) -> np.ndarray:
        """The position at which each entry was shown: its place, unless the list has gaps."""
        return self.places if self.given_ranks is None else self.given_ranks

    def where(self, keep: np.ndarray) -> "Lists":
        """The entries that `keep` marks, at their old ranks."""
        return Lists.from_pairs(self.users[keep], self.items[keep], len(self.lengths), self.ranks[keep])

    def among(self, n_items: int) -> "Lists":
        """Without the items from outside a log of `n_items`, such as the new releases of served lists."""
        return self if self.items.max(initial=0) < n_items else self.where(self.items < n_items)

    def in_slots_of(self, other: "Lists") -> "Lists":
        """Each list cut to the length of the other's, and at its ranks."""
        keep = self.places <= other.lengths[self.users]
        users = self.users[keep]
        ranks = other.ranks[other.indptr[users] + self.places[keep] - 1]
        return Lists.from_pairs(users, self.items[keep], len(self.lengths), ranks)

    def matrix(self, n_items: int) -> csr_array:
        """Users × items, with 1 for each entry."""
        indptr = self.indptr.astype(np.int32) if self.indptr[-1] < 2**31 else self.indptr
        ones = np.ones(len(self.items), np.float32)
        return csr_array((ones, self.items.copy(), indptr), shape=(len(self.lengths), n_items))
