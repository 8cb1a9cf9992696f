"""Item neighbours. The model is `recommenders/neighbours.py`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import PositiveInt

from recaudit.recommenders.kind import Kind

if TYPE_CHECKING:
    from recaudit.data.dataset import Dataset
    from recaudit.recommenders.model import Model, Saved


class Knn(Kind):
    """`kind: knn`: implicit's item-to-item cosine neighbours, on who heard what."""

    kind: Literal["knn"]
    neighbours: PositiveInt = 20
    """Neighbours kept per item."""

    def fit(self, data: Dataset, seed: int) -> Model:
        from recaudit.recommenders.neighbours import cosines

        return self.load({"similarity": cosines(data.plays, self.neighbours, seed)}, data, seed)

    def load(self, saved: Saved, data: Dataset, seed: int) -> Model:
        from recaudit.recommenders.neighbours import ItemNeighbours

        return ItemNeighbours(saved["similarity"], data.plays)


KIND = Knn
