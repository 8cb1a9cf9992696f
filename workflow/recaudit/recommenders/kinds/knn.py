"""Item neighbours. The model is `recommenders/neighbours.py`."""

from typing import Literal

from pydantic import PositiveInt

import recaudit
from recaudit.recommenders.kind import Kind, Saved


class Knn(Kind):
    """`kind: knn`: implicit's item-to-item cosine neighbours, on who heard what."""

    kind: Literal["knn"]
    neighbours: PositiveInt = 20
    """Neighbours kept per item."""

    def fit(self, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        from recaudit.recommenders.neighbours import cosines

        return self.load({"similarity": cosines(data.plays, self.neighbours, seed)}, data, seed)

    def load(self, saved: Saved, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        from recaudit.recommenders.neighbours import ItemNeighbours

        return ItemNeighbours(saved["similarity"], data.plays)


KIND = Knn
