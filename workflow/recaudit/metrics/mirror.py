"""Mirror lists, the one baseline: for each list, as many of its user's own items, drawn by plays and not put back.

They share all that makes a list look biased when it is not: it is short, it holds an item once, and it gives every
user the same weight. Their figures are means over `DRAWS` draws.
"""

import zlib
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from statistics import mean
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.compute.threads import map_blocks, row_blocks
from recaudit.lists import Lists
from recaudit.metrics.concentration import summary
from recaudit.metrics.listening import Listening
from recaudit.metrics.sampling import sample_by_weight
from recaudit.seeds import derive, generator

DRAWS = 20


@dataclass(frozen=True)
class Mirror:
    lengths: np.ndarray  # of the lists that it mirrors
    chance: csr_array  # users × items: the fraction of the draws that hold the item
    stretch: np.ndarray  # the slots that a mirrored item stands for: over 1 if the history is shorter than the list
    summary: dict[str, float]  # Gini and coverages
    per_user: dict[str, np.ndarray]  # as `Listening.per_user`

    @cached_property
    def slots(self) -> np.ndarray:
        """The slots that each item gets."""
        return self.stretch @ self.chance


def mirror(heard: Listening, lengths: np.ndarray, seed: int) -> Mirror:
    """Of lists with these lengths. Other lengths get other draws, so no user is the difference of two baselines."""
    plays, seed = heard.plays, derive(seed, zlib.crc32(lengths.astype(np.int64).tobytes()))
    counts = np.minimum(lengths, np.diff(plays.indptr))
    indptr = np.append(0, np.cumsum(counts))

    def draw(numbers: slice) -> tuple[np.ndarray, list[dict[str, float]], pd.DataFrame]:
        held, summaries = np.zeros(plays.nnz, np.uint8), []
        per_user: Any = 0
        for number in range(DRAWS)[numbers]:
            entries = sample_by_weight(plays.indptr, plays.data, counts, generator(seed, "mirror", number))
            held[entries] += 1
            lists = Lists(indptr, plays.indices[entries])
            summaries.append(summary(lists, heard.artist_of))
            per_user += pd.DataFrame(heard.per_user(lists), dtype=np.float64)
        return held, summaries, per_user

    held, summaries, per_user = zip(*map_blocks(draw, row_blocks(DRAWS, 5)), strict=True)
    return Mirror(
        lengths=lengths,
        chance=csr_array((sum(held) / np.float32(DRAWS), plays.indices, plays.indptr), shape=plays.shape),
        stretch=lengths / np.maximum(counts, 1),
        summary=pd.DataFrame([row for rows in summaries for row in rows]).apply(mean).to_dict(),
        per_user={name: total.to_numpy() / DRAWS for name, total in reduce(add, per_user).items()},
    )
