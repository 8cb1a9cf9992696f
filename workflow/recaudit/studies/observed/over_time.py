"""The tables of periods, of trends, and of one stretch of time against another."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from recaudit.compute.stats import MIN_GROUP
from recaudit.compute.tabular import stacked
from recaudit.config.config import Findings
from recaudit.config.live import Compare
from recaudit.data.slates import Slates
from recaudit.errors import AuditError
from recaudit.measures.collector import COLUMNS
from recaudit.studies.exposure.tables import LISTENING
from recaudit.studies.observed import differences, trends
from recaudit.studies.observed.estimates import Estimator
from recaudit.studies.observed.periods import MOST_DAYS, Dated, Played, Shown, by_period, first_days, spelt
from recaudit.studies.observed.verdicts import unless_histories_grow

Span = tuple[int, int]  # a first and a last day
SPANS = ["period", "period_end", "against_period", "against_period_end"]


def period_tables(
    estimator: Estimator, shown: Mapping[str, Slates], period: str | None, compare: Compare, limits: Findings
) -> dict[str, pd.DataFrame]:
    data, measure, has_spans = estimator.data, estimator.measure, compare.has_spans
    dated: dict[str, Dated] = {name: Shown(slates) for name, slates in shown.items() if slates.has_dates}
    spans = [its.span for its in dated.values()]
    if (dated or period or has_spans) and data.log.has_times and data.log.in_order()["time"].dtype.kind == "M":
        dated[LISTENING] = Played(data)
    if (period or has_spans) and not dated:
        raise AuditError(
            "Periods need dates, and neither the plays nor any lists have them. Name their column as `time`, or remove "
            "the settings on periods."
        )
    days = np.ptp(spans) if spans and not has_spans else 0
    period = period or next((name for name, most in MOST_DAYS.items() if days < most), "month")
    periods, lines, compared = {}, {}, {}
    for name, its in dated.items():
        periods[name], hidden = by_period(data, its, period, measure)
        starts = np.unique(first_days(pd.unique(its.days), period))
        halves = trends.by_halves(estimator, its, starts, limits)
        are_few = period != "day" and trends.FEWEST_PERIODS <= len(starts) < trends.FEW_PERIODS
        daily = by_period(data, its, "day", measure)[0] if are_few else None
        lines[name] = trends.trends(periods[name], daily, halves, measure.grow_with_size, limits)
        ends = _spans(compare, its, starts, period)
        key = (name, *(spelt(day) for span in ends for day in np.clip(span, *its.span)))
        if histories_grow := name == LISTENING or data.is_timed(shown[name]):
            lines[name] = unless_histories_grow(lines[name], "trend")
        if (table := _against(estimator, its, ends, hidden, limits)) is not None:
            compared[key] = unless_histories_grow(table, "finding") if histories_grow else table
    if has_spans and not compared:
        first, last = (spelt(day) for day in next(iter(dated.values())).span)
        raise AuditError(
            f"compare.period and compare.against_period must be two spans that both have rows, of {MIN_GROUP} users or "
            f"more for plays. The times run from {first} to {last}."
        )
    columns = ["period", *COLUMNS, "users", "slates", "slots"]
    return {
        "exposure_periods": stacked(periods, "recommender", columns=columns).assign(per=period),
        "exposure_trends": stacked(lines, "recommender", columns=trends.COLUMNS),
        "period_comparisons": stacked(compared, "recommender", *SPANS, columns=differences.COLUMNS),
    }


def _spans(compare: Compare, dated: Dated, starts: np.ndarray, period: str) -> tuple[Span, Span]:
    """Of whole periods. Unasked, the last and the first that lie within the log, if it has two such."""

    def widened(*days: int) -> Span:
        near = days[-1] + np.arange(32, dtype=np.int32)
        return int(first_days(np.array(days), period)[0]), int(near[first_days(near, period) <= days[-1]][-1])

    def span(given: str | list[str] | None, usual: int) -> Span:
        return widened(usual) if given is None else widened(*np.ravel(given).astype("datetime64[D]").astype(np.int32))

    whole = [start for start in starts if dated.span[0] <= start and widened(start)[1] <= dated.span[1]]
    first, last = (whole[0], whole[-1]) if len(whole) > 1 else (starts[0], starts[-1])
    ours, theirs = span(compare.period, last), span(compare.against_period, first)
    if compare.has_spans and ours[0] <= theirs[1] and theirs[0] <= ours[1]:
        both = " and ".join(" to ".join(map(spelt, its)) for its in (ours, theirs))
        raise AuditError(
            f"compare.period and compare.against_period overlap: in whole {period}s they are {both}. Choose other "
            "days, or another period."
        )
    return ours, theirs


def _against(
    estimator: Estimator, dated: Dated, spans: tuple[Span, Span], hidden: np.ndarray, limits: Findings
) -> pd.DataFrame | None:
    """A span less its other periods leaves the `hidden` days in it, and the whole less both spans the rest of those."""
    sides = dated.between(*spans[0]), dated.between(*spans[1])
    inside = [(hidden >= first) & (hidden <= last) for first, last in spans]
    parts = [hidden[marks] for marks in (*inside, ~np.logical_or(*inside))]
    would_tell = np.any(inside) and any(map(dated.are_few, parts))
    if spans[0] == spans[1] or not all(len(side.items) for side in sides) or (would_tell and dated.of != "shown"):
        return None
    estimates = estimator.everything(sides[0]), estimator.everything(sides[1])
    table = differences.compared(estimator, sides, estimates, limits)
    return table[~table["measure"].isin(estimator.measure.telling(dated.of))] if would_tell else table
