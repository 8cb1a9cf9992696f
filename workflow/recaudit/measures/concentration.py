"""How unevenly exposure is spread. `amounts` has one per item or provider, zeros included."""

import numpy as np
from scipy.special import entr

from recaudit.compute.kernel import kernel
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


def users_reached(slates: Slates, group_of: np.ndarray, n_groups: int) -> np.ndarray:
    """For each group of items, the distinct users who have any of it. Group −1 is left out."""
    indptr = slates.indptr.astype(np.int64)
    if slates.owners is not None:  # a user's slates lie together, and count as one
        indptr = np.append(indptr[:-1][np.diff(slates.owners, prepend=-1) != 0], indptr[-1])
    return _users_reached(indptr, slates.items, group_of.astype(np.int32), n_groups)


def artists_reached(data: Dataset, slates: Slates) -> np.ndarray:
    return users_reached(slates, data.catalogue.artist_of, len(data.catalogue.artists))


def spread(data: Dataset, slates: Slates) -> dict[str, float]:
    """Ferraro et al.'s figures: the Gini of the distinct users that each artist reaches, and both coverages."""
    reach = artists_reached(data, slates)
    return {
        "artist_gini": gini(reach),
        "artist_coverage": coverage(reach),
        "item_coverage": coverage(np.bincount(slates.items, minlength=data.plays.shape[1])),
    }


@kernel
def _users_reached(indptr: np.ndarray, items: np.ndarray, group_of: np.ndarray, n_groups: int) -> np.ndarray:
    reach, last_user = np.zeros(n_groups + 1, np.int64), np.full(n_groups + 1, -1, np.int32)
    for user in range(len(indptr) - 1):
        for entry in range(indptr[user], indptr[user + 1]):
            group = group_of[items[entry]]
            reach[group] += last_user[group] != user
            last_user[group] = user
    return reach[:-1]


SPREAD = {
    "artist_gini": Wording("Gini of {artist}s", "0 if all reach as many users, and 1 if one reaches them all."),
    "artist_coverage": Wording("Coverage of {artist}s", "The fraction of them who are in any list."),
    "item_coverage": Wording("Coverage of items", "The fraction of them that are in any list."),
}
MEASURE = Measure(spread, SPREAD)
