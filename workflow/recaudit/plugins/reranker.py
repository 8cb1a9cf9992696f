"""A user's re-ranker scores the candidates, and we keep the best."""

import numpy as np

from recaudit.config.code import Code
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.plugins.plugin import Joint, Plugin

JOINT = Joint("Reranker", {"rerank": "data, candidates, k, strength, seed"})


def own_choice(code: Code, data: Dataset, candidates: Slates, k: int, strength: float, seed: int) -> Slates:
    """Ties keep the recommender's order."""
    plugin = Plugin(code, JOINT)
    scores = np.asarray(plugin.in_order(plugin.call(data, candidates, k, strength, seed)))
    if scores.shape != candidates.items.shape or scores.dtype.kind not in "biuf":
        raise plugin.fail(
            f"rerank must give one number for each of the {len(candidates.items):,} candidates.items, and gave shape "
            f"{scores.shape} and type {scores.dtype}."
        )
    if np.isnan(scores).any():
        raise plugin.fail("rerank gave NaN. Use -inf to bar an item.")
    order = np.lexsort((-scores.astype(np.float64), candidates.rows))
    allowed = Slates(candidates.indptr, candidates.items[order]).where(scores[order] > -np.inf)
    return allowed.where(allowed.places <= k)
