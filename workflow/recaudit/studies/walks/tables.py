"""The walks of each style's fans, and where blind and choosing walkers disagree.

Where a new user ends up varies more between two fits of one model than between two samples of
fans. So the walks are shared among several fits, and every interval covers both.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from recaudit.compute.seeds import derive, generator
from recaudit.compute.stats import MIN_GROUP, PERCENT, POINTS, UNBOUNDED, bounds, crossed_interval, finding
from recaudit.config.config import Findings
from recaudit.config.feedback import Walks
from recaudit.data.dataset import Dataset
from recaudit.data.tastes import Tastes
from recaudit.data.utility import Utility
from recaudit.recommenders.system import System
from recaudit.studies.walks.walk import WAYS, Server, folded, walk


def walk_tables(
    als: System, data: Dataset, settings: Walks, k: int, limits: Findings, seed: int
) -> dict[str, pd.DataFrame]:
    """`walks` and `walk_findings`. The same fans walk blindly and by taste, under ALS and under neutral slates."""
    plays, tastes, typical = data.plays, data.tastes, getattr(als.settings, "typical_plays", None)
    who, steps = sample_walkers(tastes, settings, seed), min(settings.steps, plays.shape[1] - 1)
    if not len(who) or not steps:
        return {"walks": pd.DataFrame(columns=["start_style"]), "walk_findings": pd.DataFrame(columns=["style"])}
    shape = (2, len(who), steps, len(tastes.names))  # of the slate and of the item taken
    shares: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.empty(shape, np.float32))
    for fit, its in who.groupby("fit"):
        walkers, start = _utility_of(tastes, its["fan"]), its["start"].to_numpy()
        systems = {
            "als": folded(als.nth_fit(data, seed, fit), plays, k, typical),
            "neutral": _neutral_slates(walkers, k),
        }
        for (system, slates), way in product(systems.items(), WAYS):
            for step, both in enumerate(walk(slates, walkers, start, way, steps, derive(seed, "walks", fit))):
                shares[system, way][:, its.index, step] = 100 * np.array(both)
    relative = 100 * _utility_of(tastes, who["fan"]).relative()
    return {
        "walks": pd.concat(_curves(who, shares, relative, tastes.names), ignore_index=True),
        "walk_findings": _findings(who, shares, relative, tastes.names, limits),
    }


def sample_walkers(tastes: Tastes, settings: Walks, seed: int) -> pd.DataFrame:
    """The start style, fan and fit of each walk. A style's fans take turns, in a seeded order."""
    rng, count = generator(seed, "walkers"), max(settings.per_style, MIN_GROUP, settings.fits)
    styles = np.flatnonzero(np.bincount(tastes.favourite) >= MIN_GROUP)
    fans = [np.resize(rng.permutation(np.flatnonzero(tastes.favourite == style)), count) for style in styles]
    fits = np.tile(1 + np.arange(count) * settings.fits // count, len(styles))
    return pd.DataFrame({"start": np.repeat(styles, count), "fan": np.ravel(fans).astype(int), "fit": fits})


def _utility_of(tastes: Tastes, fans: pd.Series) -> Utility:
    return replace(tastes.utility, of_user=tastes.utility.of_user[fans])


def _neutral_slates(walkers: Utility, k: int) -> Server:
    return lambda history, seed: walkers.draw(k, seed, distinct=True, avoid=history)


def _by_start(who: pd.DataFrame, values: np.ndarray, name: str, tests: int | None = None) -> dict[str, np.ndarray]:
    """Start styles × columns, flattened: the mean of each column of `values`, and its intervals."""
    rows = (values.reshape(len(who), -1), who["start"], who["fan"], who["fit"])
    within = PERCENT if name.endswith("_pct") else UNBOUNDED if name == "gap_minus_neutral" else POINTS
    mean, half = crossed_interval(*rows)
    columns = {name: mean} | bounds(name, mean, half, within)
    if tests:
        columns |= bounds(f"{name}_simultaneous", *crossed_interval(*rows, tests), within)
    return {column: array.ravel() for column, array in columns.items()}


def _curves(
    who: pd.DataFrame, shares: dict[tuple[str, str], np.ndarray], relative: np.ndarray, names: list[str]
) -> Iterable[pd.DataFrame]:
    for (system, way), (shown, taken) in shares.items():
        levels = [[system], [way], np.array(names)[who["start"].unique()], range(1, shown.shape[1] + 1), names]
        keys = pd.MultiIndex.from_product(levels, names=["slates", "users", "start_style", "step", "style"])
        yield keys.to_frame(index=False).assign(
            **_by_start(who, shown, "recommended_pct"),
            **_by_start(who, taken, "chosen_pct"),
            **_by_start(who, np.broadcast_to(relative[:, None], shown.shape), "relative_utility_pct"),
        )


def _findings(
    who: pd.DataFrame,
    shares: dict[tuple[str, str], np.ndarray],
    relative: np.ndarray,
    names: list[str],
    limits: Findings,
) -> pd.DataFrame:
    """For each style's fans: its share of what they take, over all steps."""
    walks, start = np.arange(len(who)), who["start"].to_numpy()
    own = {"relative_utility_pct": relative[walks, start]}
    for (system, way), (shown, taken) in shares.items():
        own[f"{way}_{system}_pct"] = taken[walks, :, start].mean(axis=1, dtype=np.float64)
        own[f"{way}_{system}_rise"] = shown[walks, -1, start] - shown[walks, 0, start]
    for way in WAYS:
        own[f"{way}_minus_utility"] = own[f"{way}_als_pct"] - own["relative_utility_pct"]
        own[f"{way}_minus_neutral"] = own[f"{way}_als_pct"] - own[f"{way}_neutral_pct"]
    own["gap"] = own["choosing_als_pct"] - own["blind_als_pct"]
    own["gap_minus_neutral"] = own["choosing_minus_neutral"] - own["blind_minus_neutral"]

    fans = who.groupby("start")["fan"].nunique()
    columns = {"style": np.array(names)[fans.index], "fans": fans.to_numpy()}
    for name, values in own.items():
        is_judged = "_minus_" in name or name == "gap"
        columns |= _by_start(who, values, name, tests=len(WAYS) * len(fans) if is_judged else None)
    table = pd.DataFrame(columns)
    for way in WAYS:
        table[f"{way}_against_utility"] = finding(table, f"{way}_minus_utility", table["relative_utility_pct"], limits)
        table[f"{way}_against_neutral"] = finding(table, f"{way}_minus_neutral", table[f"{way}_neutral_pct"], limits)
    # Two different verdicts may be one threshold apart, so the gap between the two must be a finding too.
    apart = np.isin(finding(table, "gap", table["relative_utility_pct"], limits), ["above", "below"])
    return table.assign(disagree=apart & (table["blind_against_utility"] != table["choosing_against_utility"]))
