"""The most popular items: a factor model with one factor."""

from typing import Literal

import recaudit
from recaudit.recommenders.kind import Kind


class Popular(Kind):
    """`kind: popular`: a baseline that lists the items with the most listeners."""

    kind: Literal["popular"]

    is_baseline, is_saved = True, False

    def fit(self, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        import numpy as np

        from recaudit.recommenders.model import FactorModel

        everyone = np.ones((data.plays.shape[0], 1), np.float32)
        return FactorModel(everyone, data.item_listeners.astype(np.float32)[:, None])


KIND = Popular
