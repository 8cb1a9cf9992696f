"""Which users bear it: each group's popularity lift and miscalibration, and their excess over the mirror lists."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from recaudit.compute.stats import LIFT, MIN_GROUP, UNBOUNDED, interval, mean_interval, ratio_terms, verdict
from recaudit.config.config import Findings
from recaudit.data.dataset import Dataset
from recaudit.measures.calibration import RANGES
from recaudit.measures.popularity import histories, lift_terms
from recaudit.studies.exposure.gains import Comparison
from recaudit.studies.exposure.mirror import Mirror
from recaudit.studies.exposure.pooling import POOL, pooled

POOLED = "(smaller groups)"


class UserMeasures:
    """Sums over each user's slates that have a history, of the users who have any. A group is a mask over them."""

    def __init__(self, shown: Comparison, mirror: Mirror, values: dict[str, Any]) -> None:
        def by_user(of_slate: np.ndarray) -> np.ndarray:
            return shown.lists.per_user(np.where(mirror.past.exists, of_slate, 0), len(shown.mirrored))[shown.mirrored]

        self.slates, self.history = by_user(mirror.past.exists), by_user(histories(shown.data, mirror.past)[:, 0])
        self.listed = {name: by_user(values[name]) for name in ("popularity", *RANGES) if name in values}
        self.mirrored = {name: by_user(mirror.per_slate[name]) for name in self.listed}
        self.miscalibrations = [name for name in RANGES if name in self.listed]

    def terms(self, sums: np.ndarray, group: np.ndarray) -> np.ndarray:
        """One for each member. Their mean is that over the group's slates."""
        return ratio_terms(sums[group], self.slates[group])

    def excess(self, group: np.ndarray) -> dict[str, np.ndarray]:
        """For each measure, one term per member, whose mean is the group's excess over its mirror lists."""
        terms = {"popularity_lift": lift_terms(self.mirrored["popularity"][group], self.listed["popularity"][group])}
        return terms | {
            name: self.terms(self.listed[name] - self.mirrored[name], group) for name in self.miscalibrations
        }

    @cached_property
    def variance(self) -> dict[str, float]:
        return {name: terms.var(ddof=1) for name, terms in self.excess(np.ones(len(self.history), bool)).items()}

    def lifts(self, group: np.ndarray, tests: int | None = None) -> dict[str, float]:
        usual = mean_interval(
            lift_terms(self.history[group], self.listed["popularity"][group]), "popularity_lift", LIFT
        )
        return usual | mean_interval(self.excess(group)["popularity_lift"], "excess_popularity_lift", LIFT, tests)

    def means(self, group: np.ndarray) -> dict[str, float]:
        row, excess = self.lifts(group), self.excess(group)
        for name in self.miscalibrations:
            most = RANGES[name][1]
            row |= mean_interval(self.terms(self.listed[name], group), name, RANGES[name])
            row[f"baseline_{name}"] = self.terms(self.mirrored[name], group).mean()
            row |= mean_interval(excess[name], f"excess_{name}", (-most, most))
        return row

    def against_others(self, group: np.ndarray, n_groups: int, limits: Findings) -> dict[str, str]:
        """Whether the group's excess differs from that of all other users. Groups and measures are one family.

        The measures are skewed, so a small group that lacks the rare large values would seem both low and certain.
        Each side therefore counts as varying at least as much as all users do.
        """
        if group.all():
            return {f"{name}_finding": "no others" for name in ["popularity_lift", *self.miscalibrations]}
        ours, theirs, verdicts = self.excess(group), self.excess(~group), {}
        count, tests = min(group.sum(), (~group).sum()), n_groups * len(ours)
        for name in ours:
            error = np.sqrt(
                sum(max(side.var(ddof=1), self.variance[name]) / len(side) for side in (ours[name], theirs[name]))
            )
            gap = interval("gap", ours[name].mean() - theirs[name].mean(), error, count, UNBOUNDED, tests)
            level = (1 + theirs[name] if name == "popularity_lift" else self.terms(self.listed[name], ~group)).mean()
            verdicts[f"{name}_finding"] = str(verdict(gap, "gap", limits.min_relative * level))
        return verdicts


def user_groups(data: Dataset, served: np.ndarray, measures: UserMeasures, limits: Findings) -> pd.DataFrame:
    groups = reported_groups(data, served)
    judged = sum(not group.all() for _, group in groups)
    return pd.DataFrame(
        keys | {"users": group.sum()} | measures.means(group) | measures.against_others(group, judged, limits)
        for keys, group in groups
    )


def reported_groups(data: Dataset, among: np.ndarray) -> list[tuple[dict[str, Any], np.ndarray]]:
    """Each group's keys, and its mask over these users. Small ones are pooled, as they could identify someone."""
    groups = [({"attribute": "all", "group": "all", "includes": ""}, among[among])]
    given = {name: grouping.codes[among] + 1 for name, grouping in data.user_groups.items()}
    for attribute, codes in pooled(given if among.sum() >= MIN_GROUP else {}).items():
        names = np.array([POOLED, *data.user_groups[attribute].names])
        large = np.flatnonzero(np.bincount(given[attribute][codes == POOL], minlength=1) >= MIN_GROUP)
        for code in sorted(np.unique(codes), key=lambda code: code == POOL):
            includes = ", ".join(names[large]) if code == POOL else ""
            groups.append(({"attribute": attribute, "group": names[code], "includes": includes}, codes == code))
    return groups
