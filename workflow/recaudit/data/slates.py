"""`Slates`: what was shown, or taken. A served log, a model's lists and a round of the loop are all this."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recaudit.compute import segments
from recaudit.compute.choice import choose
from recaudit.compute.seeds import generator
from recaudit.compute.segments import starts_of
from recaudit.compute.threads import row_blocks

DAY = 86_400_000_000  # in microseconds, the unit of times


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
    given_ranks: np.ndarray | None = None  # for served lists, which may have gaps
    owners: np.ndarray | None = None  # the user of each slate, in rising order. None: slate u is user u's.
    time: np.ndarray | None = None  # of each slate; in the loop, its round
    taken: "Slates | None" = None  # in the loop: what each slate's user then took, from it or not
    clicks: np.ndarray | None = None  # in a log of impressions: whether each slot was clicked
    counts: np.ndarray | None = None  # where the slates are what users played: the plays of each slot
    anonymous: bool = False  # the log has no user ids, so each slate counts as a person of its own

    def __repr__(self) -> str:
        return f"<{len(self.lengths):,} Slates with {len(self.items):,} slots: items, users, rows, ranks and more>"

    @classmethod
    def from_rows(cls, rows: np.ndarray, lengths: np.ndarray) -> "Slates":
        """The first `lengths[s]` entries of each row."""
        indptr = starts_of(lengths)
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
        return cls(starts_of(np.bincount(users, minlength=n_users)), items, ranks)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.indptr)

    @cached_property
    def rows(self) -> np.ndarray:
        """The slate of each slot."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    @property
    def users(self) -> np.ndarray:
        """The user of each slot, or −1 if they are `anonymous`."""
        if self.anonymous:
            return np.full(len(self.items), -1, np.int32)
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
    def is_one_each(self) -> bool:
        """Whether slate u is user u's."""
        return self.owners is None and not self.anonymous

    @cached_property
    def people(self) -> int:
        """Those who have any slot."""
        if self.owners is None:
            return int(np.count_nonzero(self.lengths))
        return int(np.count_nonzero(np.diff(self.owners[self.lengths > 0], prepend=-1)))

    @property
    def has_dates(self) -> bool:
        return self.time is not None and self.time.dtype.kind == "M"

    @cached_property
    def days(self) -> np.ndarray:
        """If it `has_dates`: the day of each slate in UTC, as days since 1970."""
        assert self.time is not None
        return (self.time.view(np.int64) // DAY).astype(np.int32)

    def per_item(self, n_items: int, weights: np.ndarray | None = None) -> np.ndarray:
        """The slots of each item, or with `counts` its plays. `weights` has one for each slate."""
        weights = np.ones(len(self.lengths)) if weights is None else weights.astype(np.float64, copy=False)
        if self.counts is not None:
            return np.bincount(self.items, self.counts * weights[self.rows], n_items)
        return segments.totals(self.indptr, self.items, weights, n_items)

    def attention_per_item(self, n_items: int) -> np.ndarray:
        """The same with each slot weighted by its position."""
        found = np.zeros(n_items)
        for slots in row_blocks(len(self.items), max(1 << 20, n_items)):
            found += np.bincount(self.items[slots], position_weights(self.ranks[slots]), n_items)
        return found

    def means(self, of_item: np.ndarray) -> np.ndarray:
        """Slates × columns: the mean of their items' rows, or zeros for an empty slate."""
        return segments.means(self.indptr, self.items, of_item)

    def per_user(self, of_slate: np.ndarray, n_users: int) -> np.ndarray:
        """The sum over each user's slates."""
        return of_slate if self.owners is None else np.bincount(self.owners, of_slate, n_users)

    def of_owners(self, by_user: np.ndarray) -> np.ndarray:
        """For each slate, its user's row."""
        return by_user if self.owners is None else by_user[self.owners]

    def where(self, keep: np.ndarray) -> "Slates":
        """The slots that `keep` marks, at their old ranks."""
        return self._kept(keep, self.ranks[keep])

    def select(self, slates: np.ndarray, lengths: np.ndarray | None = None, bare: bool = False) -> "Slates":
        """These slates, perhaps cut to these lengths. If `bare`, they leave their ranks and clicks behind."""
        indptr, starts = starts_of(self.lengths[slates] if lengths is None else lengths), self.indptr[slates]

        def slots(values: np.ndarray | None) -> np.ndarray | None:
            return None if values is None else segments.spans(values, starts, indptr)

        return Slates(
            indptr,
            segments.spans(self.items, starts, indptr),
            None if bare else slots(self.given_ranks),
            owners=None if self.anonymous else slates.astype(np.int32) if self.owners is None else self.owners[slates],
            time=None if self.time is None else self.time[slates],
            clicks=None if bare else slots(self.clicks),
            counts=slots(self.counts),
            anonymous=self.anonymous,
        )

    def for_all(self, n_users: int) -> "Slates":
        """A model's lists, with an empty one for each further user."""
        missing = n_users - len(self.lengths) if self.is_one_each else 0
        return replace(self, indptr=np.pad(self.indptr, (0, missing), "edge")) if missing else self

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
        clicks, counts = (None if values is None else values[keep] for values in (self.clicks, self.counts))
        kept = replace(self, indptr=starts_of(lengths), items=self.items[keep], given_ranks=ranks)
        return replace(kept, clicks=clicks, counts=counts)
