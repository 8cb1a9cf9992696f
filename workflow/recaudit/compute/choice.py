"""The choice rule of both simulations (Horta Ribeiro et al. 2023, section 2)."""

import numpy as np

from recaudit.compute.kernel import inline, kernel
from recaudit.compute.search import last_at_most


@inline
def pick(weights: np.ndarray, count: int, chance: float) -> int:
    """The choice rule: one of the first `count` options in proportion to its weight; any, if all are 0."""
    total = 0.0
    for option in range(count):
        total += weights[option]
    if total <= 0:
        return int(chance * count)
    target, running, passed = chance * total, 0.0, 0
    for option in range(count - 1):
        running += weights[option]
        passed += running <= target
    return passed


@kernel
def choose(
    indptr: np.ndarray, items: np.ndarray, weights: np.ndarray, chance: np.ndarray, distinct: bool
) -> np.ndarray:
    """From each row of items, one for each of its chances, by `pick`."""
    taken = np.empty((len(chance), chance.shape[1]), np.int32)
    slate, weight = np.empty(np.diff(indptr).max(), np.int32), np.empty(np.diff(indptr).max())
    for user in range(len(taken)):
        left = indptr[user + 1] - indptr[user]
        for at in range(left):
            slate[at], weight[at] = items[indptr[user] + at], weights[indptr[user] + at]
        for turn in range(taken.shape[1]):
            if left > 0:
                at = pick(weight, left, chance[user, turn])
                taken[user, turn] = slate[at]
                if distinct:
                    left -= 1
                    slate[at], weight[at] = slate[left], weight[left]
    return taken


@inline
def locate(running: np.ndarray, start: int, stop: int, chance: float) -> int:
    """The entry of start..stop − 1 in which the point `chance` of their total falls."""
    return last_at_most(running, start, stop, running[start] + chance * (running[stop] - running[start]))
