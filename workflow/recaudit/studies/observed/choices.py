"""The paradox, observed: each group's share of what was shown, of what was clicked, and of the users' own searches."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from recaudit.compute.stats import MIN_GROUP, PERCENT, interval
from recaudit.config.config import Findings
from recaudit.data.log import SEARCHED
from recaudit.data.slates import Slates
from recaudit.measures.collector import are_few
from recaudit.studies.observed.differences import differences
from recaudit.studies.observed.estimates import Estimator

CIRCULAR = "made from these plays"  # a searched item has a play, and so is neither new nor as rare as it was
PAIRS = [("clicked", "shown"), ("shown", "searched"), ("clicked", "searched")]
_BOUNDS = ("", "_low", "_high", "_simultaneous_low", "_simultaneous_high")
COLUMNS = [
    *("grouping", "group", "shown_pct", "shown_pct_low", "shown_pct_high", "clicked_pct", "searched_pct"),
    *(f"{one}_minus_{other}{end}" for one, other in PAIRS for end in (*_BOUNDS, "_finding")),
    "paradox",
]


def side_by_side(estimator: Estimator, shown: Slates, people: np.ndarray | None, limits: Findings) -> pd.DataFrame:
    """It is a `paradox` if what is shown and what is clicked lie clearly on opposite sides of what is searched for."""
    data, chosen = (
        estimator.data,
        {"clicked": _clicked(shown), "searched": None if people is None else _searched(estimator, people)},
    )
    sides = {name: its for name, its in chosen.items() if its and len(its.items) and not are_few(data, its)}
    found = {name: estimator.shares(slates) for name, slates in ({"shown": shown} | sides).items()}
    first = found["shown"]
    errors = np.nan if first.sample.fault else first.errors
    table = first.values.index.to_frame(index=False).assign(
        **interval("shown_pct", first.values.to_numpy(), errors, max(first.blocks, 2), PERCENT),
        **{f"{name}_pct": found[name].values.to_numpy() for name in sides},
    )
    pairs = [(one, other) for one, other in PAIRS if one in found and other in found]
    for one, other in PAIRS:
        name = f"{one}_minus_{other}"
        table[f"{name}_finding"] = "no data"
        if (one, other) in pairs:
            rows = differences(found[one], found[other], limits, len(pairs))
            table[[name + end for end in _BOUNDS]] = rows[["difference" + end for end in _BOUNDS]]
            is_circular = table["grouping"].isin(["new", "popularity"]) & (other == "searched")
            table[f"{name}_finding"] = rows["finding"].mask(is_circular, CIRCULAR)
    both = table[["shown_minus_searched_finding", "clicked_minus_searched_finding"]]
    paradox = both.eq("above").any(axis=1) & both.eq("below").any(axis=1)
    is_judged = both.isin(["above", "below", "none"]).all(axis=1)
    return table.assign(paradox=paradox.astype("boolean").where(is_judged)).reindex(columns=COLUMNS)


def searchers(estimator: Estimator, shown: Mapping[str, Slates]) -> dict[str, np.ndarray]:
    """Each system's users. Systems that differ in only a few get those that they share, or those few would show."""
    people = {name: estimator.sample(its).units for name, its in shown.items() if not its.anonymous}
    while near := [
        (one, other)
        for one, other in combinations(people, 2)
        if abs(len(people[one]) - len(people[other])) < MIN_GROUP
        if 0 < len(np.setxor1d(people[one], people[other], assume_unique=True)) < MIN_GROUP
    ]:
        one, other = near[0]
        people[one] = people[other] = np.intersect1d(people[one], people[other], assume_unique=True)
    return people


def _clicked(shown: Slates) -> Slates | None:
    if shown.clicks is None:
        return None
    slots = np.flatnonzero(shown.clicks)
    indptr = np.searchsorted(slots, shown.indptr)
    return replace(shown, indptr=indptr, items=shown.items[slots], given_ranks=None, clicks=None)


def _searched(estimator: Estimator, people: np.ndarray) -> Slates:
    """Their plays that came from their own search, at whatever time."""
    plays = estimator.data.log.origins[SEARCHED]
    return Slates(plays.indptr.astype(np.int64), plays.indices.astype(np.int32), counts=plays.data).select(people)
