"""What each group of items gains over the mirror lists: one rule for providers, attributes, styles and bands."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.compute.kernel import kernel
from recaudit.compute.stats import MIN_GROUP, POINTS, TOO_FEW, finding, interval
from recaudit.config.config import Findings
from recaudit.data.grouping import Grouping
from recaudit.data.slates import Slates
from recaudit.measures.shares import percent, slot_weights
from recaudit.studies.exposure.mirror import DRAWS, Mirror

FITS_DIFFER, OUTSIDE = "fits differ", "outside the log"  # why what one fit shows is no finding
Rows = tuple[np.ndarray, ...]  # indptr, indices and perhaps data of a sparse matrix


def unless_differing(found: np.ndarray, other: np.ndarray, reason: str) -> np.ndarray:
    """`reason` in place of each finding that `other` does not share."""
    return np.where(np.isin(found, ["above", "below"]) & (other != found), reason, found)


@dataclass(frozen=True)
class Comparison:
    """One recommender's lists beside their mirror lists."""

    lists: Slates
    mirror: Mirror
    refits: np.ndarray  # other fits × items: the slots that each item gets

    @cached_property
    def served(self) -> np.ndarray:
        return self.lists.lengths > 0

    @cached_property
    def slots(self) -> np.ndarray:
        return np.bincount(self.lists.items, minlength=self.mirror.chance.shape[1])

    def slots_by_fit(self, grouping: Grouping) -> np.ndarray:
        """Fits × groups. The audited fit is the first."""
        return np.vstack([self.slots, self.refits]) @ grouping.membership

    def gains(self, grouping: Grouping, limits: Findings, tests: int) -> pd.DataFrame:
        """Each group's share of the slots that are in any group, that of the mirror lists, and the verdict.

        `tests` is the size of the family that is judged together.
        """
        listed, mirrored, error = self._shares(grouping.membership, slot_weights(self.lists, grouping))
        gain = interval("gain_points", listed - mirrored, error, self.served.sum(), POINTS, tests)
        found = finding(gain, "gain_points", mirrored, limits)

        by_fit = percent(self.slots_by_fit(grouping))
        shifts = by_fit - by_fit[0]
        # Items from outside the log may all be in the group, or none of them.
        extremes = [(self.lists.known - 1) * listed, (1 - self.lists.known) * (100 - listed)]
        for reason, others in {FITS_DIFFER: shifts[1:], OUTSIDE: extremes}.items():
            for shift in others:
                other = finding({name: x + shift for name, x in gain.items()}, "gain_points", mirrored, limits)
                found = unless_differing(found, other, reason)
        over_fits = gain["gain_points"] + shifts
        return pd.DataFrame({"baseline_pct": mirrored, "recommended_pct": listed} | gain).assign(
            gain_points_min=over_fits.min(axis=0),
            gain_points_max=over_fits.max(axis=0),
            finding=found if self.served.sum() >= MIN_GROUP else TOO_FEW,
        )

    def _shares(self, membership: csr_array, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """In percent: the shares of the lists, those of the mirror lists, and the standard error of the difference.

        The variance is that over users of a difference of two ratios, by the delta method. A small group that
        happens to be in no list would seem to lose with certainty, so the variance is at least what mirror lists
        have by chance.
        """
        lists, chance, credit = self.lists, self.mirror.chance, membership.sum(axis=1)
        listed = weights * np.bincount(lists.users, credit[lists.items], len(weights))
        mirrored = weights * self.mirror.stretch * (chance @ credit.astype(np.float32))
        ours, theirs = weights / (listed.sum() or 1), weights * self.mirror.stretch / (mirrored.sum() or 1)
        listed, mirrored = percent(listed) / 100, percent(mirrored) / 100  # each user's part of the two totals
        share, baseline, squares, with_listed, with_mirrored, by_chance = _sums(
            (lists.indptr, lists.items),
            (chance.indptr, chance.indices, chance.data),
            (membership.indptr.astype(np.int64), membership.indices.astype(np.int64), membership.data),
            membership.shape[1],
            np.column_stack([ours, theirs, listed, mirrored]),
        ).T
        # Σ_u (difference − share × listed + baseline × mirrored)², multiplied out.
        over_users = (
            squares
            - 2 * (share * with_listed - baseline * with_mirrored)
            + share**2 * np.sum(listed**2)
            - 2 * share * baseline * np.sum(listed * mirrored)
            + baseline**2 * np.sum(mirrored**2)
        )
        users = self.served.sum()
        # The draws estimate each chance, and add their own noise to the baseline.
        variance = np.maximum(over_users * users / max(users - 1, 1), by_chance * (DRAWS + 1) / (DRAWS - 1))
        share, baseline = percent(share), percent(baseline)
        return share, baseline, 100 * np.sqrt(np.maximum(variance, 0))


@kernel
def _sums(lists: Rows, chances: Rows, membership: Rows, n_groups: int, users: np.ndarray) -> np.ndarray:
    """Groups × 6 sums over users, in the order in which `Comparison._shares` names them.

    A row of `users` holds the weight of a listed item and of a mirrored one, and the user's part of each total. The
    variance by chance is that of a sample of fixed size with these chances, by Deville's approximation.
    """
    (starts, groups, parts), sums = membership, np.zeros((n_groups, 6))
    own = np.zeros((n_groups, 4))  # of this user: listed, mirrored, Σ v × part and Σ v × part², with v = p (1 − p)
    last_user, touched = np.full(n_groups, -1), np.empty(n_groups + 1, np.int64)
    for user in range(len(users)):
        count, spread, spread_squared = 0, 0.0, 0.0
        for entry in range(lists[0][user], lists[0][user + 1]):
            item = lists[1][entry]
            for at in range(starts[item], starts[item + 1]):
                group = touched[count] = groups[at]
                count += last_user[group] != user
                last_user[group] = user
                own[group, 0] += parts[at]
        for entry in range(chances[0][user], chances[0][user + 1]):
            item, p = chances[1][entry], np.float64(chances[2][entry])
            v = p * (1 - p)
            spread, spread_squared = spread + v, spread_squared + v * v
            for at in range(starts[item], starts[item + 1] if p > 0 else 0):
                group = touched[count] = groups[at]
                count += last_user[group] != user
                last_user[group] = user
                own[group, 1] += p * parts[at]
                own[group, 2] += v * parts[at]
                own[group, 3] += v * parts[at] ** 2
        ours, theirs = users[user, 0], users[user, 1]
        for group in touched[:count]:
            difference = ours * own[group, 0] - theirs * own[group, 1]
            sums[group, 0] += ours * own[group, 0]
            sums[group, 1] += theirs * own[group, 1]
            sums[group, 2] += difference**2
            sums[group, 3] += difference * users[user, 2]
            sums[group, 4] += difference * users[user, 3]
            if spread > 0:
                within = own[group, 3] - own[group, 2] ** 2 / spread
                sums[group, 5] += theirs**2 * within / (1 - spread_squared / spread**2)
            for column in range(4):
                own[group, column] = 0
    return sums
