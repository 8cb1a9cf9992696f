"""How unevenly exposure is spread. `amounts` has one per item or provider, zeros included."""

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.special import entr

from recaudit.compute.kernel import inline, kernel
from recaudit.compute.stats import gini
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.measures.measure import Measure, Wording


def coverage(amounts: np.ndarray) -> float:
    """The fraction that gets anything: |{i: xᵢ > 0}| / n (Ferraro et al. 2019, section 2.2)."""
    return np.count_nonzero(amounts) / len(amounts)


def entropy(amounts: np.ndarray) -> float:
    """H = −Σ pᵢ log₂ pᵢ in bits, with pᵢ = xᵢ / Σ x (Shannon 1948)."""
    return float(entr(amounts / amounts.sum()).sum() / np.log(2)) if amounts.any() else np.nan


def lorenz(amounts: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    """L(f): the share of the total that the least exposed fraction f gets, linear between entities (Lorenz 1905)."""
    running = np.append(0, np.cumsum(np.sort(amounts), dtype=np.float64))
    return np.interp(fractions, np.linspace(0, 1, len(running)), running / (running[-1] or np.nan))


def top_share(amounts: np.ndarray, fraction: float = 0.01) -> float:
    """The share of the total that the most exposed fraction gets: 1 − L(1 − fraction)."""
    return float(1 - lorenz(amounts, np.array(1 - fraction)))


def users_reached(slates: Slates, membership: csr_array) -> np.ndarray:
    """For each group of items, the distinct users who have any of it, in whatever part."""
    indptr = slates.indptr.astype(np.int64, copy=False)
    if slates.owners is not None:  # a user's slates lie together, and count as one
        indptr = np.append(indptr[:-1][np.diff(slates.owners, prepend=-1) != 0], indptr[-1])
    starts, groups = (part.astype(np.int32, copy=False) for part in (membership.indptr, membership.indices))
    only = np.where(np.diff(starts) == 1, np.append(groups, np.int32(0))[starts[:-1]], np.int32(-1))
    return _users_reached(indptr, slates.items, only, starts, groups, membership.shape[1])


def artists_reached(data: Dataset, slates: Slates) -> np.ndarray:
    return users_reached(slates, data.catalogue.credit)


def items_reached(data: Dataset, slates: Slates) -> np.ndarray:
    return users_reached(slates, eye_array(data.plays.shape[1], format="csr"))


def figures(data: Dataset, reach: np.ndarray, slots: np.ndarray) -> dict[str, float]:
    """From the distinct users of each artist and the slots of each item. The first three are Ferraro et al.'s."""
    return {
        "artist_gini": gini(reach),
        "artist_coverage": coverage(reach),
        "item_coverage": coverage(slots),
        "item_gini": gini(slots),
        "artist_slot_gini": gini(data.catalogue.by_artist(slots)),
    }


def spread(data: Dataset, slates: Slates) -> dict[str, float]:
    return figures(data, artists_reached(data, slates), slates.per_item(data.plays.shape[1]))


@kernel
def _users_reached(
    indptr: np.ndarray, items: np.ndarray, only: np.ndarray, starts: np.ndarray, groups: np.ndarray, n_groups: int
) -> np.ndarray:
    """`only` is the group of each item that has just one, which spares two lookups."""
    seen = np.zeros((n_groups, 2), np.int32)  # the users so far, and the last of them from 1
    for user in range(1, len(indptr)):
        for entry in range(indptr[user - 1], indptr[user]):
            item = items[np.uint64(entry)]
            if only[np.uint64(item)] >= 0:
                _count(seen, only[np.uint64(item)], user)
            else:
                for at in range(starts[item], starts[item + 1]):
                    _count(seen, groups[at], user)
    return seen[:, 0].astype(np.int64)


@inline
def _count(seen: np.ndarray, group: int, user: int) -> None:
    seen[np.uint64(group), 0] += seen[np.uint64(group), 1] != user
    seen[np.uint64(group), 1] = user


SPREAD = {
    "artist_gini": Wording("Gini of {artist}s", "0 if all reach as many users, and 1 if one reaches them all."),
    "artist_coverage": Wording("Coverage of {artist}s", "The fraction of them who are in any list."),
    "item_coverage": Wording("Coverage of items", "The fraction of them that are in any list."),
}
BY_SLOTS = {
    "item_gini": Wording("Gini of items' slots", "0 if all items are shown as often, and 1 if only one is."),
    "artist_slot_gini": Wording("Gini of {artist}s' slots", "The same for {artist}s."),
}
MEASURE = Measure(spread, SPREAD | BY_SLOTS)
