"""The most popular items: a factor model with one factor."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from recaudit.recommenders.kind import Kind

if TYPE_CHECKING:
    from recaudit.data.dataset import Dataset
    from recaudit.recommenders.model import Model


class Popular(Kind):
    """`kind: popular`: a baseline that lists the items with the most listeners."""

    kind: Literal["popular"]

    is_baseline, is_saved = True, False

    def fit(self, data: Dataset, seed: int) -> Model:
        import numpy as np

        from recaudit.recommenders.model import FactorModel

        everyone = np.ones((data.plays.shape[0], 1), np.float32)
        return FactorModel(everyone, data.item_listeners.astype(np.float32)[:, None])


KIND = Popular
