"""The statistics that several stages share: inequality, intervals, and what counts as a finding."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from recaudit.config.config import Findings

MIN_GROUP = 30  # no figure is reported for fewer users
MIN_DAYS = 5  # without user ids, nothing is judged on fewer days
TOO_FEW = "too few users"

Range = tuple[float, float]  # the values that a measure can take; its interval is cut to them
FRACTION, PERCENT, POSITIVE = (0, 1), (0, 100), (0, np.inf)
FRACTION_CHANGE, POINTS, LIFT = (-1, 1), (-100, 100), (-1, np.inf)
UNBOUNDED = (-np.inf, np.inf)


def gini(values: np.ndarray) -> float:
    """G = Σᵢ (2i − n − 1) xᵢ / (n Σ x), for x sorted upwards and zeros included (Sen 1973).

    It is 0 if all get the same and (n − 1) / n if one gets all; [3, 1, 0, 0] gives 0.625.
    """
    x = np.sort(np.asarray(values, np.float64))
    n, total = len(x), x.sum()
    return float(((2 * np.arange(1, n + 1) - n - 1) * x).sum() / (n * total)) if total else np.nan


def half_width(error: Any, count: Any, tests: Any = 1) -> Any:
    """Of Student's 95% interval for a mean of `count` values with this standard error. One value gives NaN.

    With Bonferroni's level for several `tests`, all their intervals hold at once in 95% of samples.
    """
    return stdtrit(count - 1.0, 1 - 0.025 / tests) * error


def bounds(name: str, value: Any, half: Any, within: Range) -> dict[str, Any]:
    return {f"{name}_low": np.clip(value - half, *within), f"{name}_high": np.clip(value + half, *within)}


def interval(name: str, value: Any, error: Any, count: Any, within: Range, tests: Any = None) -> dict[str, Any]:
    """`name`, `name_low` and `name_high`; for one of several `tests`, also `name_simultaneous_low` and `_high`."""
    columns = {name: value} | bounds(name, value, half_width(error, count), within)
    if tests is not None:
        columns |= bounds(f"{name}_simultaneous", value, half_width(error, count, tests), within)
    return columns


def mean_interval(values: np.ndarray, name: str, within: Range, tests: int | None = None) -> dict[str, float]:
    """The `interval` of a mean."""
    mean = values.mean(dtype=np.float64) if len(values) else np.nan
    error = values.std(ddof=1, dtype=np.float64) / np.sqrt(len(values)) if len(values) > 1 else np.nan
    return interval(name, mean, error, len(values), within, tests)


def ratio_terms(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """One term per user, whose mean is Σ sums / Σ counts and which vary as the delta method has it for that ratio."""
    ratio = sums.sum(dtype=np.float64) / max(counts.sum(), 1)
    return ratio + (sums - ratio * counts) * (len(counts) / max(counts.sum(), 1))


def summarise(
    frame: pd.DataFrame, by: list[str], ranges: Mapping[str, Range], tests: int | None = None
) -> pd.DataFrame:
    """`mean_interval` of each column of `ranges` within each group. The rows of a group are independent draws."""
    groups = frame.groupby(by, sort=False, observed=True)[list(ranges)]
    mean, error, count = groups.mean(), groups.sem(), groups.count()
    parts: dict[str, Any] = {}
    for column, within in ranges.items():
        parts |= interval(column, mean[column], error[column], count[column], within, tests)
    return pd.DataFrame(parts).reset_index()


def crossed_interval(
    values: np.ndarray, group: Any, first: Any, second: Any, tests: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Groups × columns: means, and half widths of 95% intervals, for rows that vary with two sampled things.

    The half widths over the means of each `first` and of each `second` add in squares. The noise of
    single rows is in both, so the interval errs on the wide side. Each `first` counts once in the mean.
    """
    rows = pd.DataFrame(values, dtype=np.float64)
    ways = [rows.groupby([group, thing]).mean().groupby(level=0) for thing in (first, second)]
    halves = [half_width(way.sem().to_numpy(), way.size().to_numpy()[:, None], tests) for way in ways]
    return ways[0].mean().to_numpy(), np.hypot(*halves)


def judged_bounds(frame: Any, column: str) -> tuple[Any, Any]:
    """The simultaneous interval of `column` if it has one, and else its own."""
    name = f"{column}_simultaneous" if f"{column}_simultaneous_low" in frame else column
    return frame[f"{name}_low"], frame[f"{name}_high"]


def direction(frame: Any, column: str) -> Any:
    """+1 or −1 where the `judged_bounds` of `column` are clear of zero; 0 where they are not, or are missing."""
    low, high = judged_bounds(frame, column)
    return (low > 0) * 1 - (high < 0) * 1


def verdict(frame: Any, column: str, least: Any) -> np.ndarray:
    """`above` or `below` where `column` has a `direction` and is at least this large; else `none` or `no interval`."""
    large = np.abs(frame[column]) >= least
    found = np.array(["below", "none", "above"])[direction(frame, column) * large + 1]
    return np.where(np.isnan(frame[f"{column}_low"]), "no interval", found)


def finding(frame: Any, column: str, baseline: Any, limits: Findings) -> np.ndarray:
    """The `verdict` on a difference in points from a baseline share."""
    return verdict(frame, column, np.maximum(limits.min_points, limits.min_relative * baseline))
