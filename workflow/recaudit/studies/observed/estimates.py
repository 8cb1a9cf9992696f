"""Every figure of some slates, with how it changes when one block of people is left out: the jackknife.

A person's slates are not independent, so people are what is left out, or days where a log has no ids. Each is in the
same block under every system and in every period. So a difference is paired as far as the two sides share people.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from recaudit.compute.seeds import generator
from recaudit.compute.segments import grouped
from recaudit.compute.stats import MIN_DAYS, MIN_GROUP, TOO_FEW
from recaudit.compute.threads import map_blocks, row_blocks
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.measures import concentration, shares
from recaudit.measures.collector import ALL, KEYS, Collector, rows_of

SHARE = "share_pct"
MOST_BLOCKS, FEWEST_BLOCKS, MOST_CELLS = 100, 32, 10_000_000  # cells: blocks × items


@dataclass(frozen=True)
class Sample:
    """Who is behind some slates: the rows of their users or, with no ids, their days, in rising order."""

    units: np.ndarray
    kind: str  # users, days, or nothing if there are neither

    @property
    def fault(self) -> str:
        """Why nothing can be judged on it, if so."""
        if self.kind == "days":
            return "too few days" if len(self.units) < MIN_DAYS else ""
        return "no interval" if not self.kind else TOO_FEW if len(self.units) < MIN_GROUP else ""


@dataclass(frozen=True)
class Estimates:
    values: pd.Series  # by measure, grouping and group
    deviations: np.ndarray  # blocks × figures, whose squares add up to each figure's variance
    sample: Sample
    blocks: int  # that hold anything
    entries: int  # the slots, clicks or pairs of a user and an item that the shares are of
    covered: dict[str, int]  # for each coverage, the size of its whole

    @property
    def errors(self) -> np.ndarray:
        return np.sqrt(np.square(self.deviations).sum(axis=0))


class Estimator:
    def __init__(self, data: Dataset, measure: Collector, seed: int) -> None:
        self.data, self.measure, self.seed, self.groupings = data, measure, seed, shares.groupings(data)
        n_users, n_items = data.plays.shape
        self.n_blocks = int(np.clip(MOST_CELLS // n_items, FEWEST_BLOCKS, MOST_BLOCKS))
        self.block_of_user = (generator(seed, "blocks").permutation(n_users) % self.n_blocks).astype(np.int32)
        groups = [(name, np.asarray(its.names, object)[its.filled]) for name, its in self.groupings.items()]
        self.groups = pd.concat(
            pd.DataFrame({"measure": SHARE, "grouping": name, "group": its}) for name, its in groups
        )
        self.groups = self.groups.set_index(KEYS).index

    def units(self, slates: Slates) -> np.ndarray:
        """That of each slate."""
        if not slates.anonymous:
            return slates.of_owners(np.arange(self.data.plays.shape[0], dtype=np.int32))
        return slates.days if slates.has_dates else np.zeros(len(slates.lengths), np.int32)

    def sample(self, slates: Slates) -> Sample:
        kind = "users" if not slates.anonymous else "days" if slates.has_dates else ""
        units = self.units(slates)[slates.lengths > 0]
        return Sample(np.unique(units) if slates.anonymous else units[np.diff(units, prepend=-1) != 0], kind)

    def in_blocks(self, slates: Slates, work: Callable[[Slates], Any], bare: bool = False) -> dict[int, Any]:
        """`work` of each block that has a slot."""
        units = self.units(slates)
        blocks = units % self.n_blocks if slates.anonymous else self.block_of_user[units]
        indptr, order = grouped(np.where(slates.lengths > 0, blocks, self.n_blocks), self.n_blocks + 1)
        filled = np.flatnonzero(np.diff(indptr[:-1])).tolist()

        def of_block(at: slice) -> Any:
            return work(slates.select(order[indptr[filled[at.start]] : indptr[filled[at.start] + 1]], bare=bare))

        return dict(zip(filled, map_blocks(of_block, row_blocks(len(filled), 1)), strict=True))

    def shares(self, slates: Slates) -> Estimates:
        """Each group's share of all slots or plays, whatever the lengths of the slates."""
        n_items = self.data.plays.shape[1]

        def amounts(block: Slates) -> dict[str, np.ndarray]:
            slots = block.per_item(n_items)
            return {name: slots @ grouping.membership for name, grouping in self.groupings.items()}

        by_block = self.in_blocks(slates, amounts, bare=True)
        return self._estimates(slates, self.groups, list(by_block), self._shares(list(by_block.values())))

    def everything(self, slates: Slates) -> Estimates:
        """All measures and shares."""
        data, filled = self.data, slates.lengths > 0
        slates = slates if filled.all() else slates.select(np.flatnonzero(filled))
        whole = self._means(slates)

        def tally(block: Slates) -> tuple[Any, ...]:
            counts = concentration.artists_reached(data, block), block.per_item(data.plays.shape[1])
            return shares.amounts(block, self.groupings, counts[1]), counts, self._means(block)

        by_block = self.in_blocks(slates, tally)
        amounts, counts, means = zip(*by_block.values(), strict=True)
        reach, slots = (reduce(np.add, side) for side in zip(*counts, strict=True))

        def spread_without(at: slice) -> dict[str, float]:
            its_reach, its_slots = counts[at.start]
            return concentration.figures(data, reach - its_reach, slots - its_slots)

        without_each = map_blocks(spread_without, row_blocks(len(counts), 1))
        spread = pd.DataFrame([concentration.figures(data, reach, slots), *without_each])
        others = [(name, ALL, ALL) for name in spread] + list(whole)
        keys = pd.MultiIndex.from_tuples(others, names=KEYS).append(self.groups)
        hidden = self.measure.hidden(data, slates)
        figures = np.hstack([spread.to_numpy(), _without_each(whole, means), self._shares(amounts)])
        figures[:, keys.get_level_values("measure").isin(hidden)] = np.nan
        return self._estimates(slates, keys, list(by_block), figures)

    def _means(self, slates: Slates) -> dict[tuple[str, str, str], tuple[float, float]]:
        """The other measures, each with the number of slates or slots that it is a mean of."""
        found: dict[tuple[str, str, str], tuple[float, float]] = {}
        filled = slates.lengths > 0
        for measure in self.measure.measures:
            if measure is not concentration.MEASURE and measure is not shares.MEASURE:
                for name, value in measure.compute(self.data, slates).items():
                    size = np.count_nonzero(~np.isnan(value)) if isinstance(value, np.ndarray) else len(slates.items)
                    found |= {row[:3]: (row[3], float(size)) for row in rows_of(name, value, filled)}
        return found

    def _shares(self, by_block: Any) -> np.ndarray:
        """Of all blocks, and then without each."""
        parts = []
        for name, grouping in self.groupings.items():
            amounts = np.array([block[name] for block in by_block]).reshape(-1, len(grouping.names))[:, grouping.filled]
            left = amounts.sum(axis=0) - np.pad(amounts, ((1, 0), (0, 0)))
            parts.append(np.where(left.any(axis=1, keepdims=True), shares.percent(left), np.nan))
        return np.hstack(parts)

    def _estimates(self, slates: Slates, keys: pd.Index, filled: list[int], figures: np.ndarray) -> Estimates:
        """The first row of `figures` is of all blocks."""
        deviations = self.deviations(filled, figures[1:])
        covered = dict(zip(("item_coverage", "artist_coverage"), self.data.catalogue.credit.shape, strict=True))
        values, sample = pd.Series(figures[0], keys), self.sample(slates)
        return Estimates(values, deviations, sample, len(filled), len(slates.items), covered)

    def deviations(self, filled: list[int], without_each: np.ndarray) -> np.ndarray:
        deviations = np.zeros((self.n_blocks, without_each.shape[1]))
        if filled:
            deviations[filled] = (without_each - without_each.mean(axis=0)) * np.sqrt(1 - 1 / len(filled))
        return deviations


def _without_each(whole: Mapping[Any, tuple[float, float]], blocks: Any) -> np.ndarray:
    """For a mean this is exact. Any other figure is taken to move as the mean of its blocks' values does."""
    pairs = np.array([[block.get(key, (0, 0)) for key in whole] for block in blocks], float).reshape(len(blocks), -1, 2)
    pairs[~np.isfinite(pairs[..., 0])] = 0
    sums, sizes = pairs[..., 0] * pairs[..., 1], pairs[..., 1]
    left = sizes.sum(axis=0) - sizes
    return np.vstack([[value for value, _ in whole.values()], (sums.sum(axis=0) - sums) / np.where(left, left, np.nan)])
