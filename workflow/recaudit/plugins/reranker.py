"""A user's re-ranker scores the candidates, and we keep the best."""

import numpy as np

from recaudit.config.code import Code
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.plugins.plugin import Joint, Plugin

JOINT = Joint("Reranker", {"rerank": "data, candidates, k, strength, seed"})


def own_choice(code: Code, data: Dataset, candidates: Slates, k: int, strength: float, seed: int) -> Slates:
    """Ties keep the recommender's order. A served item from outside the log is not shown to it, and keeps its place."""
    plugin, is_known = Plugin(code, JOINT), candidates.items < data.plays.shape[1]
    known = candidates.where(is_known)
    scores = np.asarray(plugin.in_order(plugin.call(data, known, k, strength, seed)))
    if scores.shape != known.items.shape or scores.dtype.kind not in "biuf":
        raise plugin.fail(
            f"rerank must give one number for each of the {len(known.items):,} candidates.items, and gave shape "
            f"{scores.shape} and type {scores.dtype}."
        )
    if np.isnan(scores).any():
        raise plugin.fail("rerank gave NaN. Use -inf to bar an item.")
    order = np.lexsort((-scores.astype(np.float64), known.rows))
    items, is_allowed = candidates.items.copy(), np.ones(len(is_known), bool)
    items[is_known], is_allowed[is_known] = known.items[order], scores[order] > -np.inf
    allowed = Slates(candidates.indptr, items).where(is_allowed)
    return allowed.where(allowed.places <= k)
