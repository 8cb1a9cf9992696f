"""`Slates`: what was shown, or taken. A served log, a model's lists and a round of the loop are all this."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recaudit.compute.choice import choose
from recaudit.compute.seeds import generator


def position_weights(ranks: np.ndarray) -> np.ndarray:
    """1 / log₂(1 + rank), the discount of NDCG (Järvelin and Kekäläinen 2002)."""
    return (1 / np.log2(np.arange(2, ranks.max(initial=0) + 2)))[ranks - 1]


@dataclass(frozen=True)
class Slates:
    """Slate s has the slots `items[indptr[s]:indptr[s + 1]]`, best first. It may be short or empty.

    Users and items are rows of a Dataset's `users` and `items`.
    """

    indptr: np.ndarray
    items: np.ndarray
    given_ranks: np.ndarray | None = None  # for served lists, where an unknown item leaves a gap
    owners: np.ndarray | None = None  # the user of each slate, in rising order. None: slate u is user u's.
    time: np.ndarray | None = None  # of each slate; in the loop, its round
    taken: "Slates | None" = None  # in the loop: what each slate's user then took, from it or not
    outside: int = 0  # the slots that `among` has left out

    def __repr__(self) -> str:
        return f"<{len(self.lengths):,} Slates with {len(self.items):,} slots: items, users, rows, ranks and more>"

    @classmethod
    def from_rows(cls, rows: np.ndarray, lengths: np.ndarray) -> "Slates":
        """The first `lengths[s]` entries of each row."""
        indptr = _starts(lengths)
        if indptr[-1] == rows.size:
            return cls(indptr, rows.ravel())
        return cls(indptr, rows[np.arange(rows.shape[1]) < lengths[:, None]])

    @classmethod
    def from_pairs(
        cls, users: np.ndarray, items: np.ndarray, n_users: int, ranks: np.ndarray | None = None
    ) -> "Slates":
        """One slate for each user, of their items in the order given."""
        users, items = np.asarray(users, np.int64), np.asarray(items, np.int32)
        if (np.diff(users) < 0).any():
            order = np.argsort(users, kind="stable")
            items, ranks = items[order], None if ranks is None else ranks[order]
        return cls(_starts(np.bincount(users, minlength=n_users)), items, ranks)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.indptr)

    @cached_property
    def rows(self) -> np.ndarray:
        """The slate of each slot."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    @property
    def users(self) -> np.ndarray:
        """The user of each slot."""
        return self.rows if self.owners is None else self.owners[self.rows]

    @cached_property
    def places(self) -> np.ndarray:
        """The number of each slot within its slate, from 1."""
        return (np.arange(1, len(self.items) + 1) - np.repeat(self.indptr[:-1], self.lengths)).astype(np.int32)

    @property
    def ranks(self) -> np.ndarray:
        """The position at which each slot was shown: its place, unless the slate has gaps."""
        return self.places if self.given_ranks is None else self.given_ranks

    @property
    def attention(self) -> np.ndarray:
        """The weight of each slot's position."""
        return position_weights(self.ranks)

    @property
    def known(self) -> float:
        """The fraction of all slots that `among` has kept."""
        return len(self.items) / (len(self.items) + self.outside) if self.outside else 1.0

    def of_owners(self, by_user: np.ndarray) -> np.ndarray:
        """For each slate, its user's row."""
        return by_user if self.owners is None else by_user[self.owners]

    def where(self, keep: np.ndarray) -> "Slates":
        """The slots that `keep` marks, at their old ranks."""
        return self._kept(keep, self.ranks[keep])

    def among(self, n_items: int) -> "Slates":
        """Without the items from outside a log of `n_items`, such as the new releases of served lists."""
        if self.items.max(initial=0) < n_items:
            return self
        return replace(self.where(self.items < n_items), outside=int(np.count_nonzero(self.items >= n_items)))

    def in_slots_of(self, other: "Slates") -> "Slates":
        """Each slate cut to the length of the other's, and at its ranks."""
        keep = self.places <= other.lengths[self.rows]
        return self._kept(keep, other.ranks[other.indptr[self.rows[keep]] + self.places[keep] - 1])

    def pick(self, odds: np.ndarray | None, picks: int, seed: int, distinct: bool = True) -> "Slates":
        """From each slate, `picks` slots one after the other, in proportion to their odds. None: all alike."""
        odds = np.ones(len(self.items), np.float32) if odds is None else np.asarray(odds, np.float32)
        if odds.shape != self.items.shape or not 0 <= odds.min(initial=0) <= odds.max(initial=0) < np.inf:
            raise ValueError(f"pick needs finite odds of 0 or more, one for each of the {len(self.items):,} slots")
        taken = choose(self.indptr, self.items, odds, generator(seed).random((len(self.lengths), picks)), distinct)
        lengths = np.minimum(self.lengths, picks) if distinct else picks * (self.lengths > 0)
        return replace(Slates.from_rows(taken, lengths), owners=self.owners, time=self.time)

    def matrix(self, n_items: int) -> csr_array:
        """Slates × items, with 1 for each slot."""
        indptr = self.indptr.astype(np.int32) if self.indptr[-1] < 2**31 else self.indptr
        ones = np.ones(len(self.items), np.float32)
        return csr_array((ones, self.items.copy(), indptr), shape=(len(self.lengths), n_items))

    def is_sound(self, n_users: int, n_items: int) -> bool:
        """Whether it has one slate for each user, of items that exist. The kernels check no bounds."""
        indptr, items = np.asarray(self.indptr), np.asarray(self.items)
        if self.owners is not None or indptr.shape != (n_users + 1,) or items.shape != (indptr[-1],):
            return False
        return bool(indptr[0] == 0 and (np.diff(indptr) >= 0).all() and np.isin(items, np.arange(n_items)).all())

    def _kept(self, keep: np.ndarray, ranks: np.ndarray) -> "Slates":
        lengths = np.bincount(self.rows[keep], minlength=len(self.lengths))
        return replace(self, indptr=_starts(lengths), items=self.items[keep], given_ranks=ranks)


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
