"""Utility, as both simulations use them (Horta Ribeiro et al. 2023, section 2)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recaudit.compute.choice import locate, pick
from recaudit.compute.kernel import kernel
from recaudit.compute.seeds import generator
from recaudit.compute.threads import map_blocks, row_blocks
from recaudit.data.slates import Slates


@dataclass(frozen=True)
class Utility:
    """m(u, j) = Σ_q of_user[u, q] × of_item[j, q], kept in factors so that no users × items array exists."""

    of_user: np.ndarray
    of_item: np.ndarray
    membership: np.ndarray  # items × styles: how an item counts towards each style; rows sum to 1

    def of(self, lists: Slates) -> np.ndarray:
        """The utility of each entry to its user."""
        return _utilities(lists.users, lists.items, self.of_user, self.of_item)

    def relative(self) -> np.ndarray:
        """Equation 3, users × styles: r(u, q) = Σ_{j in q} m(u, j) / Σ_j m(u, j)."""
        between = np.einsum("jp,jq->pq", self.of_item, self.membership, dtype=np.float64)
        by_style = np.einsum("up,pq->uq", self.of_user, between)
        return by_style / by_style.sum(axis=1, keepdims=True)

    def shares(self, lists: Slates) -> np.ndarray:
        """Users × styles: the part of each list that is in each style; zeros for an empty list."""
        return lists.means(self.membership)

    @cached_property
    def _styles(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each style starts, the items of all styles in a row, and their running utility."""
        by_style = csr_array(self.of_item.T)
        return by_style.indptr, by_style.indices, np.cumsum(np.append(0, by_style.data), dtype=np.float64)

    def draw(self, count: int, seed: int, distinct: bool, avoid: csr_array | None = None) -> Slates:
        """For each user, `count` items from the whole catalogue with chances in proportion to utility."""
        users = len(self.of_user)
        rows, lengths = np.empty((users, count), np.int32), np.empty(users, np.int64)
        avoid = csr_array((users, 1)) if avoid is None else avoid

        def fill(block: slice) -> None:
            rng, heard = generator(seed, block.start), (avoid.indptr[block.start :], avoid.indices)
            _draw(self.of_user[block], *self._styles, *heard, distinct, rng, rows[block], lengths[block])

        map_blocks(fill, row_blocks(users, 8192))
        return Slates.from_rows(rows, lengths)


@kernel
def _utilities(users: np.ndarray, items: np.ndarray, of_user: np.ndarray, of_item: np.ndarray) -> np.ndarray:
    utilities = np.empty(len(items), np.float32)
    for entry in range(len(items)):
        user, item, total = np.uint64(users[entry]), np.uint64(items[entry]), np.float32(0)
        for style in range(of_user.shape[1]):
            total += of_user[user, style] * of_item[item, style]
        utilities[entry] = total
    return utilities


@kernel
def _draw(
    of_user: np.ndarray,
    indptr: np.ndarray,
    items: np.ndarray,
    running: np.ndarray,
    avoid_indptr: np.ndarray,
    avoid: np.ndarray,
    distinct: bool,
    rng: np.random.Generator,
    rows: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """A style, then an item in it; a barred item is drawn again, which leaves the others' odds as they were."""
    styles = of_user.shape[1]
    style_weight = np.empty(styles)
    barred_for = np.full(items.max() + 1, -1)
    for user in range(len(rows)):
        for entry in range(avoid_indptr[user], avoid_indptr[user + 1]):
            if avoid[entry] < len(barred_for):
                barred_for[avoid[entry]] = user
        for style in range(styles):
            style_weight[style] = of_user[user, style] * (running[indptr[style + 1]] - running[indptr[style]])
        count = misses = 0
        while count < rows.shape[1]:
            if misses < 200:
                style = pick(style_weight, styles, rng.random())
                item = items[locate(running, indptr[style], indptr[style + 1], rng.random())]
            else:
                item = _among_rest(of_user[user], indptr, items, running, barred_for, user, rng.random())
                if item < 0:
                    break
            if barred_for[item] == user:
                misses += 1
                continue
            rows[user, count] = item
            count, misses = count + 1, 0
            if distinct:
                barred_for[item] = user
        lengths[user] = count


@kernel
def _among_rest(
    taste: np.ndarray,
    indptr: np.ndarray,
    items: np.ndarray,
    running: np.ndarray,
    barred_for: np.ndarray,
    user: int,
    chance: float,
) -> int:
    """The same draw by a full pass, for when nearly all of a user's utility is barred. −1 if all is."""
    weights, total = np.zeros(len(items)), 0.0
    for style in range(len(taste)):
        for entry in range(indptr[style], indptr[style + 1]):
            if barred_for[items[entry]] != user:
                weights[entry] = taste[style] * (running[entry + 1] - running[entry])
                total += weights[entry]
    return items[pick(weights, len(weights), chance)] if total > 0 else -1
