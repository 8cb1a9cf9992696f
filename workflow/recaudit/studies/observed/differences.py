"""The difference between two sets of slates in every figure, and whether it is a finding."""

import numpy as np
import pandas as pd

from recaudit.compute.seeds import generator
from recaudit.compute.segments import grouped
from recaudit.compute.stats import UNBOUNDED, interval, verdict
from recaudit.config.config import Findings
from recaudit.data.slates import Slates
from recaudit.measures import concentration
from recaudit.measures.collector import KEYS
from recaudit.studies.observed.estimates import SHARE, Estimates, Estimator
from recaudit.studies.observed.verdicts import least, tests_of

EQUAL = 0.005  # sizes that differ by less than this fraction count as equal
COLUMNS = [
    *(*KEYS, "value", "against_value", "difference", "difference_low", "difference_high"),
    *("difference_simultaneous_low", "difference_simultaneous_high", "size_effect", "over", "paired_pct", "finding"),
]


def differences(ours: Estimates, theirs: Estimates, limits: Findings, comparisons: int = 1) -> pd.DataFrame:
    """Of the figures that both have. All rows of so many `comparisons` are judged together."""
    there = theirs.values.index.get_indexer(ours.values.index)
    here, there = np.flatnonzero(there >= 0), there[there >= 0]
    table = ours.values.iloc[here].rename("value").reset_index().assign(against_value=theirs.values.to_numpy()[there])
    mine, other = ours.deviations[:, here], theirs.deviations[:, there]
    sizes = len(ours.sample.units), len(theirs.sample.units)
    variance = np.square(mine - other).sum(axis=0) + _unseen(table, (ours, theirs), (mine, other))
    # No block changes a coverage whose items all lie in several. But n more on one side vary by √n at least (McNemar).
    by_count = (table["value"] - table["against_value"]).abs() / table["measure"].map(ours.covered)
    error = np.sqrt(np.maximum(variance, by_count.fillna(0).to_numpy()))

    is_paired = ours.sample.kind == theirs.sample.kind
    fault = ours.sample.fault or theirs.sample.fault or ("" if is_paired else "no interval")
    difference, blocks = table["value"] - table["against_value"], max(min(ours.blocks, theirs.blocks), 2)
    tests = comparisons * tests_of(table)
    table = table.assign(**interval("difference", difference, np.nan if fault else error, blocks, UNBOUNDED, tests))
    shared = np.isin(ours.sample.units, theirs.sample.units).sum() if is_paired and ours.sample.kind else 0
    return table.assign(
        size_effect=0.0,
        over=ours.sample.kind if is_paired else "",
        paired_pct=100 * shared / max(sum(sizes) - shared, 1),
        finding=fault or verdict(table, "difference", least(table, table["against_value"], limits)),
    )


def _unseen(table: pd.DataFrame, sides: tuple[Estimates, ...], deviations: tuple[np.ndarray, ...]) -> np.ndarray:
    """A rare group that the smaller side lacks by chance seems to have no variance there. This is what to add.

    That side then has what the larger would have with so few people, and what so few independent slots would have.
    With sides of one size nothing is added, so pairing keeps its gain.
    """
    variances = [np.square(its).sum(axis=0) for its in deviations]
    ratio = max(len(sides[0].sample.units), 1) / max(len(sides[1].sample.units), 1)
    by_people = variances[0] * (ratio - 1) + variances[1] * (1 / ratio - 1)
    entries = np.array([max(side.entries, 1) for side in sides])
    share = np.where(table["measure"] == SHARE, table[["value", "against_value"]] @ entries / entries.sum(), 0)
    smaller, larger = (share * (100 - share) / count for count in sorted(entries))
    by_slots = smaller - np.maximum(larger, variances[entries.argmin()])
    return np.where(table["measure"].isin(concentration.MEASURE.wording), 0, np.maximum(by_people, by_slots).clip(0))


def compared(
    estimator: Estimator,
    sides: tuple[Slates, Slates],
    estimates: tuple[Estimates, Estimates],
    limits: Findings,
    comparisons: int = 1,
) -> pd.DataFrame:
    """More slates cover more, whatever the system. So such figures are judged with both sides cut to one size."""
    table = differences(*estimates, limits, comparisons)
    if table["difference_low"].isna().all():
        return table
    cut = _at_equal_size(estimator, *sides)
    if all(new is old for new, old in zip(cut, sides, strict=True)):
        return table
    first, second = (
        known if new is old else estimator.everything(new)
        for new, old, known in zip(cut, sides, estimates, strict=True)
    )
    even = table[KEYS].merge(differences(first, second, limits, comparisons), how="left")
    rows = table["measure"].isin(estimator.measure.grow_with_size)
    table.loc[rows, "size_effect"] = table["difference"] - even["difference"]
    table.loc[rows, "finding"] = even["finding"].fillna("no interval")
    return table


def _at_equal_size(estimator: Estimator, *sides: Slates) -> list[Slates]:
    """Each person gets a partner on the other side, and both keep as many slates as the less active has.

    Whoever is on both sides is their own partner. Of the others, equally many are drawn and paired by their activity.
    """
    filled = [np.flatnonzero(side.lengths) for side in sides]
    codes, people = pd.factorize(
        np.concatenate([estimator.units(s)[at] for s, at in zip(sides, filled, strict=True)]), sort=True
    )
    owners = np.split(codes, [len(filled[0])])
    counts = np.array([np.bincount(its, minlength=len(people)) for its in owners])
    if all(sizes.max() <= (1 + EQUAL) * sizes.min() for sizes in (counts.sum(axis=1), (counts > 0).sum(axis=1))):
        return list(sides)
    rng, quotas = generator(estimator.seed, "equal size"), counts.min(axis=0)
    alone = [rng.permutation(np.flatnonzero(counts[1 - side] == 0)) for side in (0, 1)]
    drawn = [its[: min(map(len, alone))] for its in alone]
    first, second = (its[np.argsort(counts[side, its], kind="stable")] for side, its in enumerate(drawn))
    quotas[first] = quotas[second] = np.minimum(counts[0, first], counts[1, second])
    cut = []
    for side, slates, its in zip(sides, filled, owners, strict=True):
        indptr, order = grouped(its, len(people), rng.integers(2**62, size=len(its)))
        is_kept = np.arange(len(its)) - indptr[its[order]] < quotas[its[order]]
        cut.append(side if is_kept.all() else side.select(np.sort(slates[order[is_kept]])))
    return cut
