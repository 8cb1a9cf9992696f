"""What each group of items gains over the mirror lists: one rule for providers, attributes, styles and bands."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from recaudit.compute.kernel import kernel
from recaudit.compute.segments import starts_of
from recaudit.compute.stats import MIN_GROUP, POINTS, TOO_FEW, finding, interval
from recaudit.config.config import Findings
from recaudit.data.dataset import Dataset
from recaudit.data.grouping import Grouping
from recaudit.data.slates import Slates
from recaudit.measures.shares import percent, slot_weights
from recaudit.studies.exposure.mirror import Mirror

FITS_DIFFER, NEW_USERS = "fits differ", "only with new users"  # why what all slates of one fit show is no finding
UNDESCRIBED = "new items are not described"
NO_BASELINE = "no baseline"
GAIN_COLUMNS = [
    *("baseline_pct", "recommended_pct", "gain_points", "gain_points_low", "gain_points_high"),
    *("gain_points_simultaneous_low", "gain_points_simultaneous_high", "gain_points_min", "gain_points_max", "finding"),
]
Rows = tuple[np.ndarray, ...]  # indptr, indices and perhaps data of a sparse matrix


def unless_differing(found: np.ndarray, other: np.ndarray, reason: str) -> np.ndarray:
    """`reason` in place of each finding that `other` does not share."""
    return np.where(np.isin(found, ["above", "below"]) & (other != found), reason, found)


@dataclass(frozen=True)
class Comparison:
    """One recommender's lists beside their mirror lists, if they have any."""

    data: Dataset
    lists: Slates
    mirror: Mirror | None
    refits: np.ndarray  # other fits × items: the slots that each item gets

    @cached_property
    def mirrored(self) -> np.ndarray:
        """Marks the users who have a list, and a history before it."""
        n_users = self.data.plays.shape[0]
        return self.lists.per_user(self.mirror.past.exists, n_users) > 0 if self.mirror else np.zeros(n_users, bool)

    @cached_property
    def slots(self) -> np.ndarray:
        return self.lists.per_item(self.data.plays.shape[1])

    def slots_by_fit(self, grouping: Grouping) -> np.ndarray:
        """Fits × groups. The audited fit is the first."""
        return np.vstack([self.slots, self.refits]) @ grouping.membership

    def gains(
        self, grouping: Grouping, limits: Findings, tests: int, described: np.ndarray | None = None
    ) -> pd.DataFrame:
        """Each group's share of the slots that are in any group, that of the mirror lists, and the verdict.

        `tests` is the size of the family that is judged together. `described` marks the items whose group is known.
        """
        weights, people = slot_weights(self.lists, grouping), self.mirrored.sum()

        def against_mirror(weights: np.ndarray) -> dict[str, np.ndarray]:
            listed, mirrored, error = self._shares(grouping, weights)
            gain = interval("gain_points", listed - mirrored, error, people, POINTS, tests)
            return {"baseline_pct": mirrored, "recommended_pct": listed} | gain

        def verdict(gain: dict[str, np.ndarray], shift: np.ndarray | float = 0) -> np.ndarray:
            return finding({name: x + shift for name, x in gain.items()}, "gain_points", gain["baseline_pct"], limits)

        gain, by_fit = against_mirror(weights), percent(self.slots_by_fit(grouping))
        found, shifts = verdict(gain), by_fit - by_fit[0]
        for shift in shifts[1:]:
            found = unless_differing(found, verdict(gain, shift), FITS_DIFFER)
        if described is not None:  # the other new items may all be in the group, or none of them
            n_heard = len((self.data.log.heard or self.data.log).items)
            unknown = self.slots[n_heard:][~described[n_heard:]].sum() / self.slots.sum()
            for shift in (-unknown * gain["recommended_pct"], 100 * unknown):
                found = unless_differing(found, verdict(gain, shift), UNDESCRIBED)
        # Those with no history are taken to have the taste of the others, and no finding may rest on that.
        if self.mirror and not self.mirror.past.exists[self.lists.lengths > 0].all():
            found = unless_differing(found, verdict(against_mirror(weights * self.mirror.past.exists)), NEW_USERS)
        over_fits = gain["gain_points"] + shifts
        return pd.DataFrame(gain).assign(
            gain_points_min=over_fits.min(axis=0),
            gain_points_max=over_fits.max(axis=0),
            finding=NO_BASELINE if not self.mirror else found if people >= MIN_GROUP else TOO_FEW,
        )

    def _shares(self, grouping: Grouping, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """In percent: the shares of the lists, those of the mirror lists, and the standard error of the difference.

        The variance is that over users of a difference of two ratios, by the delta method. A small group that
        happens to be in no list would seem to lose with certainty, so the variance is at least what mirror lists
        have by chance if each user got one list again and again.
        """
        lists, membership, (n_users, n_items) = self.lists, grouping.membership, self.data.plays.shape
        if self.mirror is None:
            slots = lists.per_item(n_items, weights) if grouping.users_alike else self.slots
            unknown = np.full(membership.shape[1], np.nan)
            return percent(slots @ membership), unknown, unknown
        chance, theirs = self.mirror.chance[grouping.users_alike], self.mirror.weight[grouping.users_alike]
        credit = membership.sum(axis=1)
        listed = lists.per_user(weights * lists.lengths * lists.means(credit[:, None])[:, 0], n_users)
        mirrored = theirs * (chance @ credit.astype(np.float32))
        ours, theirs = weights / (listed.sum() or 1), theirs / (mirrored.sum() or 1)
        listed, mirrored = percent(listed) / 100, percent(mirrored) / 100  # each user's part of the two totals
        share, baseline, squares, with_listed, with_mirrored, by_chance = _sums(
            (starts_of(lists.per_user(np.ones(len(weights)), n_users)), lists.indptr, lists.items, ours),
            (chance.indptr, chance.indices, chance.data),
            (membership.indptr.astype(np.int64), membership.indices.astype(np.int64), membership.data),
            membership.shape[1],
            np.column_stack([theirs, listed, mirrored]),
        ).T
        # Σ_u (difference − share × listed + baseline × mirrored)², multiplied out.
        over_users = (
            squares
            - 2 * (share * with_listed - baseline * with_mirrored)
            + share**2 * np.sum(listed**2)
            - 2 * share * baseline * np.sum(listed * mirrored)
            + baseline**2 * np.sum(mirrored**2)
        )
        users, draws = self.mirrored.sum(), self.mirror.draws
        # The draws estimate each chance, and add their own noise to the baseline.
        variance = np.maximum(over_users * users / max(users - 1, 1), by_chance * (draws + 1) / (draws - 1))
        share, baseline = percent(share), percent(baseline)
        return share, baseline, 100 * np.sqrt(np.maximum(variance, 0))


@kernel
def _sums(lists: Rows, chances: Rows, membership: Rows, n_groups: int, users: np.ndarray) -> np.ndarray:
    """Groups × 6 sums over users, in the order in which `Comparison._shares` names them.

    `lists` is where each user's slates start, the slates, and the weight of a slot in each. A row of `users` holds the
    weight of a mirrored item, and the user's part of each total. The variance by chance is that of a sample of fixed
    size with these chances, by Deville's approximation.
    """
    (first_slate, indptr, items, weights), (starts, groups, parts) = lists, membership
    sums = np.zeros((n_groups, 6))
    own = np.zeros((n_groups, 4))  # of this user: listed, mirrored, Σ v × part and Σ v × part², with v = p (1 − p)
    last_user, touched = np.full(n_groups, -1), np.empty(n_groups + 1, np.int64)
    for user in range(len(users)):
        count, spread, spread_squared = 0, 0.0, 0.0
        for slate in range(first_slate[user], first_slate[user + 1]):
            for entry in range(indptr[slate], indptr[slate + 1]):
                for at in range(starts[items[entry]], starts[items[entry] + 1]):
                    group = touched[count] = groups[at]
                    count += last_user[group] != user
                    last_user[group] = user
                    own[group, 0] += weights[slate] * parts[at]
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
        theirs = users[user, 0]
        for group in touched[:count]:
            difference = own[group, 0] - theirs * own[group, 1]
            sums[group, 0] += own[group, 0]
            sums[group, 1] += theirs * own[group, 1]
            sums[group, 2] += difference**2
            sums[group, 3] += difference * users[user, 1]
            sums[group, 4] += difference * users[user, 2]
            if spread**2 > (1 + 1e-9) * spread_squared:  # two items or more are left to chance
                within = own[group, 3] - own[group, 2] ** 2 / spread
                sums[group, 5] += theirs**2 * within / (1 - spread_squared / spread**2)
            for column in range(4):
                own[group, column] = 0
    return sums
