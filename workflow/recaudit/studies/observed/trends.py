"""Whether a figure rises or falls from period to period: a straight line through the periods."""

import numpy as np
import pandas as pd

from recaudit.compute.stats import UNBOUNDED, bounds, interval, verdict
from recaudit.config.config import Findings
from recaudit.measures.collector import KEYS
from recaudit.studies.observed.differences import differences
from recaudit.studies.observed.estimates import SHARE, Estimator
from recaudit.studies.observed.periods import Dated
from recaudit.studies.observed.verdicts import least, tests_of

FEWEST_PERIODS, FEW_PERIODS, MOST_PROVIDERS = 4, 10, 2000
VOLUME = "may be due to volume"
WORDS = {"above": "rises", "below": "falls", "none": "no clear trend"}
COLUMNS = [
    *(*KEYS, "periods", "first", "last", "change", "change_low", "change_high"),
    *("change_simultaneous_low", "change_simultaneous_high", "trend"),
]


def trends(
    periods: pd.DataFrame,
    days: pd.DataFrame | None,
    halves: pd.DataFrame | None,
    grow_with_size: list[str],
    limits: Findings,
) -> pd.DataFrame:
    """Of one recommender's rows of `exposure_periods`. `first` and `last` are the ends of the line.

    A few weeks say little of how a figure scatters, so their `days` are asked, where size plays no part. People who
    come and go can draw a line by chance, and no scatter shows that. So an interval is at least as wide as that over
    people, which `halves` has.
    """
    table = _all_lines(periods)
    table["points"], tests = table["periods"], tests_of(table)
    if days is not None:
        daily = table[KEYS].merge(_all_lines(days), how="left")
        is_better = (daily["periods"] > 2 * table["periods"]) & ~table["measure"].isin(grow_with_size)
        table.loc[is_better, "change_error"] = daily["change_error"] * table["span"] / daily["span"]
        table.loc[is_better, "points"] = daily["periods"]
    enough = table["periods"] >= FEWEST_PERIODS
    by_people = pd.DataFrame() if halves is None else table[KEYS].merge(halves, how="left").drop(columns=KEYS)

    def judged(column: str, terms: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
        error, count = table[f"{column}_error"].where(enough), table["points"] + 1 - terms
        found = interval("change", table[column], error, count.clip(lower=2), UNBOUNDED, tests)
        for name in by_people:
            half = np.maximum(found[f"{name}_high"] - table[column], by_people[name])
            found |= bounds(name, table[column], half, UNBOUNDED)
        return found, verdict(found, "change", least(table, table["first"], limits))

    (change, found), (_, with_volume) = judged("change", 2), judged("with_volume", 3)
    trend = pd.Series(found).replace(WORDS).where(enough, "too few periods")
    doubted = table["measure"].isin(grow_with_size) & trend.isin(["rises", "falls"]) & (with_volume != found)
    return table.assign(**change, trend=trend.mask(doubted, VOLUME))[COLUMNS]


def by_halves(estimator: Estimator, dated: Dated, starts: np.ndarray, limits: Findings) -> pd.DataFrame | None:
    """For each figure, the half widths of its change over these periods, with people as the sample."""
    if len(starts) < FEWEST_PERIODS or dated.is_anonymous:
        return None
    middle = starts[len(starts) // 2]
    spans = (middle, dated.span[1]), (dated.span[0], middle - 1)
    after, before = (estimator.everything(dated.between(*span)) for span in spans)
    table = differences(after, before, limits)
    later = dated.days >= middle
    scale = (starts[-1] - starts[0]) / (dated.days[later].mean() - dated.days[~later].mean())
    widths = {f"change{kind}": table[f"difference{kind}_high"] - table["difference"] for kind in ("", "_simultaneous")}
    return table[KEYS].join(scale * pd.DataFrame(widths))


def _all_lines(periods: pd.DataFrame) -> pd.DataFrame:
    is_artist = periods["grouping"].eq("artist") & periods["measure"].eq(SHARE)
    theirs = periods[is_artist]
    largest = (theirs["value"] * theirs["slots"]).groupby(theirs["group"]).sum().nlargest(MOST_PROVIDERS).index
    values = periods[~is_artist].pivot(index="period", columns=KEYS, values="value")
    shares = theirs[theirs["group"].isin(largest)].pivot(index="period", columns=KEYS, values="value").fillna(0)
    values, slots = values.join(shares), periods.groupby("period")["slots"].first()
    tables = []
    known = pd.Series([column.tobytes() for column in np.isfinite(values.to_numpy()).T])
    for _, columns in known.groupby(known, sort=False):  # the figures that are blank in the same periods
        if len(part := values.iloc[:, columns.index].replace([np.inf, -np.inf], np.nan).dropna()):
            tables.append(_lines(part, slots[part.index].to_numpy(float)))
    return pd.concat(tables, ignore_index=True)


def _lines(values: pd.DataFrame, slots: np.ndarray) -> pd.DataFrame:
    """Least squares with each period weighted by its slots; and again with the volume as a second cause."""
    days = pd.to_datetime(values.index).to_numpy("datetime64[D]").astype(float)
    table, y = values.columns.to_frame(index=False), values.to_numpy()
    terms = [np.ones(len(days)), (days - days[0]) / max(days[-1] - days[0], 1)]
    level = np.average(y, axis=0, weights=slots)
    by_chance = np.where(table["measure"] == SHARE, level * (100 - level), 0)  # the variance of one slot
    (first, change), error = _fit(np.column_stack(terms), y, slots, by_chance)
    (_, adjusted, _), its_error = _fit(np.column_stack([*terms, np.log(slots / slots.mean())]), y, slots, by_chance)
    ends = np.clip([first, first + change], np.where(y.min(axis=0) < 0, -np.inf, 0), None)
    table = table.assign(periods=len(days), first=ends[0], last=ends[1], change=change, change_error=error)
    return table.assign(span=days[-1] - days[0], with_volume=adjusted, with_volume_error=its_error)


def _fit(terms: np.ndarray, y: np.ndarray, slots: np.ndarray, least: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients, and the standard error of the second.

    Where a period above the line tends to follow another, with a correlation r, the variance is (1 + r) / (1 − r) times
    as large.
    """
    root = np.sqrt(slots)[:, None]
    solver = np.linalg.pinv(terms * root, rcond=1e-9)
    coefficients = solver @ (y * root)
    residuals = (y - terms @ coefficients) * root
    squares = np.square(residuals).sum(axis=0)
    r = ((residuals[1:] * residuals[:-1]).sum(axis=0) / np.where(squares > 0, squares, 1)).clip(0, 0.9)
    variance = np.maximum(squares / max(len(y) - terms.shape[1], 1) * (1 + r) / (1 - r), least)
    return coefficients.round(12), np.sqrt(variance * np.square(solver[1]).sum())
