"""Mirror lists, the one baseline: for each list, as many of its user's own items, drawn by plays and not put back.

They share all that makes a list look biased when it is not: it is short, it holds an item once, and it gives every
user the same weight. A slate with a time is mirrored from what its user had played before it.
"""

import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain
from statistics import mean
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from recaudit.compute.seeds import derive, generator
from recaudit.compute.segments import starts_of, totals
from recaudit.compute.threads import map_blocks, row_blocks
from recaudit.data.dataset import Dataset
from recaudit.data.past import Past
from recaudit.data.slates import Slates
from recaudit.measures.collector import Collector, Row

DRAWS = 20
MOST_DRAWN = 40_000_000  # slots: a large log of impressions needs fewer draws, down to 2


@dataclass(frozen=True)
class Mirror:
    """What differs between the two ways of weighing slots is held by `Grouping.users_alike`."""

    past: Past
    draws: int
    chance: dict[bool, csr_array]  # users × items: the fraction of a user's mirror lists that hold the item
    weight: dict[bool, np.ndarray]  # what an item that is in all of a user's mirror lists counts for
    figures: dict[tuple[str, str, str], float]  # by measure, grouping and group; only those that every draw has
    per_slate: dict[str, np.ndarray]  # of the measures that have a number for each slate

    @cached_property
    def slots(self) -> np.ndarray:
        """The slots that each item gets."""
        return self.weight[False] @ self.chance[False]


def mirror(data: Dataset, lists: Slates, measure: Collector, seed: int) -> Mirror | None:
    """None if no list has a history. Other lengths get other draws, so no user is the difference of two baselines."""
    plays, past, lengths = data.plays, data.before(lists), lists.lengths
    if not past.exists.any():
        return None
    n_heard = len((data.log.heard or data.log).users)
    seed = derive(seed, zlib.crc32((lengths[:n_heard] if lists.is_one_each else lengths).astype(np.int64).tobytes()))
    counts = np.minimum(lengths, past.lengths)
    indptr = starts_of(counts)
    draws = DRAWS if lists.is_one_each else int(np.clip(MOST_DRAWN // indptr[-1], 2, DRAWS))
    # A history that is shorter than its list stands for the whole list.
    weights = {False: past.exists * lengths / np.maximum(counts, 1), True: past.exists / np.maximum(counts, 1)}

    def draw(numbers: slice) -> tuple[Any, list[Row], dict[str, np.ndarray]]:
        held: Any = np.zeros(plays.nnz, np.uint8) if lists.is_one_each else 0
        rows, per_slate = [], defaultdict[str, Any](float)
        for number in range(draws)[numbers]:
            entries = past.sample(counts, generator(seed, "mirror", number))
            if lists.is_one_each:
                held[entries] += 1
            else:
                held += np.array([totals(indptr, entries, its, plays.nnz) for its in weights.values()], np.float32)
            drawn = Slates(indptr, plays.indices[entries], owners=lists.owners, time=lists.time)
            del entries
            measured = measure(data, drawn, of="mirror")
            rows += measured.rows
            for name, value in measured.values.items():
                if isinstance(value, np.ndarray):
                    per_slate[name] += value.astype(np.float64) / draws
        return held, rows, per_slate

    held, rows, per_slate = zip(*map_blocks(draw, row_blocks(draws, 5)), strict=True)
    by_figure = defaultdict(list)
    for name, grouping, group, value in chain(*rows):
        by_figure[name, grouping, group].append(value)
    by_user = {alike: lists.per_user(its, plays.shape[0]) for alike, its in weights.items()}
    fractions = reduce(np.add, held) / np.float32(draws)

    def chance(alike: bool) -> csr_array:
        if lists.is_one_each:
            return csr_array((fractions, plays.indices, plays.indptr), shape=plays.shape)
        whole = np.repeat(np.where(by_user[alike] > 0, by_user[alike], 1).astype(np.float32), np.diff(plays.indptr))
        return csr_array(((fractions[int(alike)] / whole).clip(0, 1), plays.indices, plays.indptr), shape=plays.shape)

    return Mirror(
        past=past,
        draws=draws,
        chance={alike: chance(alike) for alike in weights},
        weight=by_user,
        figures={key: mean(values) for key, values in by_figure.items() if len(values) == draws},
        per_slate={name: reduce(np.add, (block[name] for block in per_slate)) for name in per_slate[0]},
    )
