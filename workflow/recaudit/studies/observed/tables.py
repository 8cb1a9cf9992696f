"""The tables of comparisons, periods and choices."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from recaudit.compute.tabular import stacked
from recaudit.config.config import Findings
from recaudit.config.live import Compare
from recaudit.data.slates import Slates
from recaudit.errors import AuditError, nearest
from recaudit.measures.collector import COLUMNS, are_few
from recaudit.studies.exposure.tables import LISTENING
from recaudit.studies.observed import choices, differences, origins, trends
from recaudit.studies.observed.estimates import Estimator
from recaudit.studies.observed.periods import MOST_DAYS, Dated, Played, Shown, by_period, first_days, spelt

_CONTROL = re.compile(r"(.*\W)?(control|ctrl|baseline|holdout|old|current|prod(uction)?)", re.IGNORECASE)


def system_tables(
    estimator: Estimator, shown: Mapping[str, Slates], served: Collection[str], against: str | None, limits: Findings
) -> dict[str, pd.DataFrame]:
    """`served` are those of the systems that are no stand-ins."""
    if against is not None and against not in shown:
        raise AuditError(f"compare.against: there is no '{against}'. {nearest(against, shown)}")
    others = list(served if against is None else shown)
    against = against or next((name for name in others if _CONTROL.fullmatch(name)), next(iter(others), ""))
    others, compared = [name for name in others if name != against], {}
    theirs = estimator.everything(shown[against]) if others else None
    for name in others:
        assert theirs
        sides, estimates = (shown[name], shown[against]), (estimator.everything(shown[name]), theirs)
        compared[name, against] = differences.compared(estimator, sides, estimates, limits, len(others))
    has_origins = bool(estimator.data.log.origins)
    logs = [name for name in served if has_origins or shown[name].clicks is not None or not shown[name].is_one_each]
    observed = {name: choices.side_by_side(estimator, shown[name], limits) for name in logs}
    return {
        "comparisons": _table(compared, ["recommender", "against"], differences.COLUMNS),
        "observed": _table(observed, ["recommender"], choices.COLUMNS),
        "listening_origins": origins.listening_origins(estimator) if has_origins else _table({}, [], origins.COLUMNS),
    }


def period_tables(
    estimator: Estimator, shown: Mapping[str, Slates], period: str | None, compare: Compare, limits: Findings
) -> dict[str, pd.DataFrame]:
    data = estimator.data
    dated: dict[str, Dated] = {name: Shown(slates) for name, slates in shown.items() if slates.has_dates}
    is_asked = bool(period or compare.period or compare.against_period)
    spans = [its.span for its in dated.values()]
    if (dated or is_asked) and data.log.has_times and data.log.in_order()["time"].dtype.kind == "M":
        dated[LISTENING] = Played(data)
    if is_asked and not dated:
        raise AuditError(
            "Periods need dates, and neither the plays nor any lists have them. Name their column as `time`, or remove "
            "the settings on periods."
        )
    days = np.ptp(spans or [its.span for its in dated.values()] or [(0, 0)])
    period = period or next((name for name, most in MOST_DAYS.items() if days < most), "month")
    periods = {name: by_period(data, its, period, estimator.measure) for name, its in dated.items()}
    lines = {name: trends.trends(rows, estimator.measure.grow_with_size, limits) for name, rows in periods.items()}
    compared = {}
    for name, its in dated.items():
        ends = _span(compare.period, its.span[1], period), _span(compare.against_period, its.span[0], period)
        sides = its.between(*ends[0]), its.between(*ends[1])
        is_hidden = its.of != "shown" and any(are_few(data, side) for side in sides)
        if ends[0] != ends[1] and all(len(side.items) for side in sides) and not is_hidden:
            estimates = estimator.everything(sides[0]), estimator.everything(sides[1])
            keys = (name, *(spelt(day) for span in ends for day in span))
            compared[keys] = differences.compared(estimator, sides, estimates, limits)
    if not compared and (compare.period or compare.against_period):
        first, last = (spelt(day) for day in next(iter(dated.values())).span)
        raise AuditError(
            f"compare.period and compare.against_period must be two spans that both have rows, of 30 users or more for "
            f"plays. The times run from {first} to {last}."
        )
    spans_compared = ["period", "period_end", "against_period", "against_period_end"]
    return {
        "exposure_periods": _table(periods, ["recommender"], ["period", *COLUMNS, "users", "slates", "slots"]).assign(
            per=period
        ),
        "exposure_trends": _table(lines, ["recommender"], trends.COLUMNS),
        "period_comparisons": _table(compared, ["recommender", *spans_compared], differences.COLUMNS),
    }


def _span(given: str | list[str] | None, usual: int, period: str) -> tuple[int, int]:
    """The first and the last day."""
    days = np.array([usual] if given is None else np.ravel(given), "datetime64[D]").astype(np.int32)
    if len(days) == 2:
        return int(days[0]), int(days[1])
    near = days + np.arange(-31, 32, dtype=np.int32)
    same = near[first_days(near, period) == first_days(days, period)]
    return int(same[0]), int(same[-1])


def _table(parts: Mapping, keys: list[str], columns: list[str]) -> pd.DataFrame:
    return stacked(parts, *keys).reindex(columns=[*keys, *columns])
