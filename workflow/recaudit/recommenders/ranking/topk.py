"""Exact top-k for factor models, without scoring most of the catalogue.

For any invertible W, x·y = (xW)·(yW⁻ᵀ) ≤ ‖xW‖ ‖yW⁻ᵀ‖. With a W that whitens the users, item
norms spread widely. Items are scored in falling order of norm, and a user retires once that bound
is below their k-th best score. W enters only the bound; scores come from the factors themselves.
"""

import numpy as np
from scipy.sparse import csr_array

from recaudit.compute.threads import map_blocks, row_blocks
from recaudit.data.slates import Slates
from recaudit.recommenders.als.solver import eigenbasis, gram
from recaudit.recommenders.ranking.selection import Best, gather

USERS_PER_BLOCK = 1024
FIRST_ITEMS, MOST_ITEMS = 128, 512  # per step; the scores of a step stay in the cache
MARGIN = 1.002  # covers float32 rounding in the norms and the scores


def top_k(users: np.ndarray, items: np.ndarray, plays: csr_array, k: int, repeats: bool, seed: int) -> Slates:
    return pruned_search(users, items, plays, k, repeats, seed)[0]


def pruned_search(
    users: np.ndarray, items: np.ndarray, plays: csr_array, k: int, repeats: bool, seed: int
) -> tuple[Slates, float]:
    """The lists, and the share of all (user, item) pairs that were scored."""
    user_norms, item_norms = _whitened_norms(users, items)
    order = np.argsort(-item_norms, kind="stable").astype(np.int32)
    steps = [(ids, items[ids].T.copy(), MARGIN * item_norms[ids[0]]) for ids in _steps(order)]

    def search(rows: slice) -> tuple[tuple[np.ndarray, np.ndarray], int]:
        best = Best(plays, rows, k, repeats, seed)
        norms, factors, scored = user_norms[rows], users[rows][best.active], 0
        space = np.empty(len(factors) * MOST_ITEMS, np.float32)
        for ids, columns, largest in steps:
            hopeful = norms[best.active] * largest >= best.bar[best.active]
            if not hopeful.all():
                best.active, factors = best.active[hopeful], factors[hopeful]
            if not len(factors):
                break
            scores = space[: len(factors) * len(ids)].reshape(len(factors), len(ids))
            best.offer(np.matmul(factors, columns, out=scores), ids)
            scored += scores.size
        return best.finish(), scored

    found = map_blocks(search, row_blocks(len(users), USERS_PER_BLOCK))
    return gather([lists for lists, _ in found]), sum(n for _, n in found) / (len(users) * len(items))


def _steps(order: np.ndarray) -> list[np.ndarray]:
    """Short steps first, where most users retire."""
    cuts = [FIRST_ITEMS, 2 * FIRST_ITEMS, *range(MOST_ITEMS, len(order), MOST_ITEMS)]
    return [ids for ids in np.split(order, cuts) if len(ids)]


def _whitened_norms(users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = eigenbasis(gram(users), 0.0)
    # The floor keeps W's condition number at 100 or less, on which MARGIN relies.
    scale = np.sqrt(np.maximum(values / (values.max() or 1), 1e-4))
    return _norms(users, vectors / scale), _norms(items, vectors * scale)


def _norms(matrix: np.ndarray, transform: np.ndarray) -> np.ndarray:
    transform = transform.astype(np.float32)

    def norms(rows: slice) -> np.ndarray:
        moved = matrix[rows] @ transform
        return np.sqrt(np.einsum("ij,ij->i", moved, moved, dtype=np.float64))

    return np.concatenate(map_blocks(norms, row_blocks(len(matrix), 2048)))
