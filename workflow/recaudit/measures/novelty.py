"""Novelty: the mean self-information of a list's items, −log₂ of their popularity (Zhou et al. 2010).

Unlike the mean popularity, it tells an item that 1 in 100 users have heard from one that 1 in 10,000 have.
An item with no play counts as having one listener.
"""

import numpy as np

from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.measures.measure import Measure, Value, Wording


def novelty(data: Dataset, slates: Slates) -> dict[str, Value]:
    if not data.has_plays:
        return {}
    bits = -np.log2(np.maximum(data.popularity.of_item, 1 / data.popularity.n_users))
    return {"novelty": slates.means(bits[:, None])[:, 0]}


WORDING = Wording("Novelty", "In bits: 1 for an item that half of all users have heard, and 10 for one in a thousand.")
MEASURE = Measure(novelty, {"novelty": WORDING})
