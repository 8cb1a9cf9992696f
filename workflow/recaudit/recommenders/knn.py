"""implicit's item-to-item cosine neighbours, on who heard what."""

import warnings
from typing import Any

import numpy as np
from implicit.nearest_neighbours import CosineRecommender
from implicit.utils import ParameterWarning
from scipy.sparse import csr_array, csr_matrix

from recaudit.compute.threads import map_blocks, row_blocks, thread_count
from recaudit.config.recommenders import Knn
from recaudit.lists import Lists
from recaudit.recommenders.selection import Best, gather
from recaudit.seeds import generator


class ItemNeighbours:
    """An item's score is the sum of its similarities to the user's items. One with none is never listed."""

    def __init__(self, settings: Knn, _: Any = None) -> None:
        self.neighbours = settings.neighbours

    def fit(self, plays: csr_array, seed: int) -> None:
        # implicit settles ties among neighbours by position, so it sees the items in a seeded order.
        order = generator(seed, "neighbours").permutation(plays.shape[1])
        model = CosineRecommender(K=self.neighbours + 1, num_threads=thread_count())  # + the item itself
        with warnings.catch_warnings(action="ignore", category=ParameterWarning):
            model.fit(csr_matrix(plays.sign()[:, order], dtype=np.float64), show_progress=False)
        back = np.argsort(order)
        self.history = plays
        self.similarity = csr_array(model.similarity[back][:, back], dtype=np.float32)

    def recommend(self, plays: csr_array, k: int, repeats: bool, seed: int) -> Lists:
        def rank(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            best = Best(plays, rows, k, repeats, seed)
            best.offer_sparse(self.history[rows].sign() @ self.similarity)
            return best.finish()

        return gather(map_blocks(rank, row_blocks(plays.shape[0], 2048)))
