"""Mirror lists, the one baseline: for each list, as many of its user's own items, drawn by plays and not put back.

They share all that makes a list look biased when it is not: it is short, it holds an item once, and it gives every
user the same weight. Their figures are means over `DRAWS` draws.
"""

import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain
from operator import add
from statistics import mean
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.compute.sampling import sample_by_weight
from recaudit.compute.seeds import derive, generator
from recaudit.compute.threads import map_blocks, row_blocks
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.measures.collector import Collector, Row

DRAWS = 20


@dataclass(frozen=True)
class Mirror:
    lengths: np.ndarray  # of the lists that it mirrors
    chance: csr_array  # users × items: the fraction of the draws that hold the item
    stretch: np.ndarray  # the slots that a mirrored item stands for: over 1 if the history is shorter than the list
    figures: dict[tuple[str, str, str], float]  # by measure, grouping and group; only those that every draw has
    per_user: dict[str, np.ndarray]  # of the measures that have a number for each slate

    @cached_property
    def slots(self) -> np.ndarray:
        """The slots that each item gets."""
        return self.stretch @ self.chance


def mirror(data: Dataset, lengths: np.ndarray, measure: Collector, seed: int) -> Mirror:
    """Of lists with these lengths. Other lengths get other draws, so no user is the difference of two baselines."""
    plays, seed = data.plays, derive(seed, zlib.crc32(lengths.astype(np.int64).tobytes()))
    counts = np.minimum(lengths, np.diff(plays.indptr))
    indptr = np.append(0, np.cumsum(counts))

    def draw(numbers: slice) -> tuple[np.ndarray, list[Row], pd.DataFrame]:
        held, rows = np.zeros(plays.nnz, np.uint8), []
        per_user: Any = 0
        for number in range(DRAWS)[numbers]:
            entries = sample_by_weight(plays.indptr, plays.data, counts, generator(seed, "mirror", number))
            held[entries] += 1
            measured = measure(data, Slates(indptr, plays.indices[entries]), of="mirror")
            rows += measured.rows
            arrays = {name: value for name, value in measured.values.items() if isinstance(value, np.ndarray)}
            per_user += pd.DataFrame(arrays, dtype=np.float64)
        return held, rows, per_user

    held, rows, per_user = zip(*map_blocks(draw, row_blocks(DRAWS, 5)), strict=True)
    draws = defaultdict(list)
    for name, grouping, group, value in chain(*rows):
        draws[name, grouping, group].append(value)
    return Mirror(
        lengths=lengths,
        chance=csr_array((sum(held) / np.float32(DRAWS), plays.indices, plays.indptr), shape=plays.shape),
        stretch=lengths / np.maximum(counts, 1),
        figures={key: mean(values) for key, values in draws.items() if len(values) == DRAWS},
        per_user={name: total.to_numpy() / DRAWS for name, total in reduce(add, per_user).items()},
    )
