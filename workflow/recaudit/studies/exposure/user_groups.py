"""Which users bear it: each group's popularity lift and miscalibration, and their excess over the mirror lists."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from recaudit.compute.stats import LIFT, MIN_GROUP, UNBOUNDED, interval, mean_interval, verdict
from recaudit.config.config import Findings
from recaudit.data.dataset import Dataset
from recaudit.measures.calibration import RANGES
from recaudit.measures.popularity import lift_terms
from recaudit.studies.exposure.gains import Comparison
from recaudit.studies.exposure.pooling import POOL, pooled

POOLED = "(smaller groups)"


class UserMeasures:
    """Of the users who have a list. A group is a mask over them."""

    def __init__(self, data: Dataset, shown: Comparison, values: dict[str, Any]) -> None:
        self.history = data.popularity.of_histories[shown.served, 0]
        self.listed = {name: values[name][shown.served] for name in ("popularity", *RANGES) if name in values}
        self.mirrored = {name: values[shown.served] for name, values in shown.mirror.per_user.items()}
        self.miscalibrations = [name for name in RANGES if name in self.listed]

    def excess(self, group: np.ndarray) -> dict[str, np.ndarray]:
        """For each measure, one term per member, whose mean is the group's excess over its mirror lists."""
        terms = {"popularity_lift": lift_terms(self.mirrored["popularity"][group], self.listed["popularity"][group])}
        return terms | {name: self.listed[name][group] - self.mirrored[name][group] for name in self.miscalibrations}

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
            row |= mean_interval(self.listed[name][group], name, RANGES[name])
            row[f"baseline_{name}"] = self.mirrored[name][group].mean()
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
            level = 1 + theirs[name].mean() if name == "popularity_lift" else self.listed[name][~group].mean()
            verdicts[f"{name}_finding"] = str(verdict(gap, "gap", limits.min_relative * level))
        return verdicts


def user_groups(data: Dataset, served: np.ndarray, measures: UserMeasures, limits: Findings) -> pd.DataFrame:
    """Small groups are pooled: their own means say little, and could identify someone."""
    groups: list[tuple[dict[str, Any], np.ndarray]] = [
        ({"attribute": "all", "group": "all", "includes": ""}, served[served])
    ]
    given = {name: grouping.codes[served] + 1 for name, grouping in data.user_groups.items()}
    for attribute, codes in pooled(given if served.sum() >= MIN_GROUP else {}).items():
        names = np.array([POOLED, *data.user_groups[attribute].names])
        large = np.flatnonzero(np.bincount(given[attribute][codes == POOL], minlength=1) >= MIN_GROUP)
        for code in sorted(np.unique(codes), key=lambda code: code == POOL):
            includes = ", ".join(names[large]) if code == POOL else ""
            groups.append(({"attribute": attribute, "group": names[code], "includes": includes}, codes == code))
    judged = sum(not group.all() for _, group in groups)
    return pd.DataFrame(
        keys | {"users": group.sum()} | measures.means(group) | measures.against_others(group, judged, limits)
        for keys, group in groups
    )
