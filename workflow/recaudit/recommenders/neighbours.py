"""implicit's item-to-item cosine neighbours, on who heard what."""

import warnings
from dataclasses import dataclass

import numpy as np
from implicit.nearest_neighbours import CosineRecommender
from implicit.utils import ParameterWarning
from scipy.sparse import csr_array, csr_matrix

from recaudit.compute.seeds import generator
from recaudit.compute.threads import map_blocks, row_blocks, thread_count
from recaudit.data.slates import Slates
from recaudit.recommenders.kind import Saved
from recaudit.recommenders.model import Model
from recaudit.recommenders.ranking.selection import Best, gather


def cosines(plays: csr_array, neighbours: int, seed: int) -> csr_array:
    # implicit settles ties among neighbours by position, so it sees the items in a seeded order.
    order = generator(seed, "neighbours").permutation(plays.shape[1])
    model = CosineRecommender(K=neighbours + 1, num_threads=thread_count())  # + the item itself
    with warnings.catch_warnings(action="ignore", category=ParameterWarning):
        model.fit(csr_matrix(plays.sign()[:, order], dtype=np.float64), show_progress=False)
    back = np.argsort(order)
    return csr_array(model.similarity[back][:, back], dtype=np.float32)


@dataclass(frozen=True)
class ItemNeighbours(Model):
    """An item's score is the sum of its similarities to the user's items. One with none is never listed."""

    similarity: csr_array
    history: csr_array

    def recommend(self, heard: csr_array, k: int, repeats: bool, seed: int) -> Slates:
        def rank(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            best = Best(heard, rows, k, repeats, seed)
            best.offer_sparse(self.history[rows].sign() @ self.similarity)
            return best.finish()

        return gather(map_blocks(rank, row_blocks(heard.shape[0], 2048)))

    def save(self) -> Saved:
        return {"similarity": self.similarity}
