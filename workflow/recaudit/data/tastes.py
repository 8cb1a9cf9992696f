"""Styles, and each user's taste for them. Both come from the original log, never from an audited model."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.compute.stats import gini
from recaudit.config.dataset import Styles
from recaudit.data.log import item_plays
from recaudit.data.utility import Utility
from recaudit.errors import AuditError, nearest

OTHER = "other"
SMOOTHING = 0.01  # Steck's α: the part of a user's history that is mixed into a list's styles
OWN_WEIGHT = 0.95  # a user's own history against the mean over users


@dataclass(frozen=True)
class Tastes:
    names: list[str]  # from the least niche to the most
    membership: np.ndarray  # items × styles
    history: np.ndarray  # users × styles: the share of a user's plays
    within: np.ndarray  # items × styles: an item's share of the plays within a style

    @cached_property
    def has_history(self) -> np.ndarray:
        return self.history.max(axis=1) > 0

    @cached_property
    def mean(self) -> np.ndarray:
        """Over the users who have a history."""
        return self.history.sum(axis=0, dtype=np.float64) / max(self.has_history.sum(), 1)

    @cached_property
    def utility(self) -> Utility:
        """m(u, j) = Σ_q p(u, q) × j's share of q, where p mixes the user's history 95:5 with the mean."""
        mean = self.mean.astype(np.float32)
        return Utility(OWN_WEIGHT * self.history + (1 - OWN_WEIGHT) * mean, self.within, self.membership)

    @cached_property
    def favourite(self) -> np.ndarray:
        """The style of which each user is a fan: that of their largest p."""
        return self.utility.of_user.argmax(axis=1)

    def first(self, n_users: int, n_items: int) -> "Tastes":
        """Only so many users and items, and the styles that those have."""
        used = self.membership[:n_items].max(axis=0, initial=0) > 0
        parts = (self.membership[:n_items], self.history[:n_users], self.within[:n_items])
        return Tastes([*compress(self.names, used)], *(np.ascontiguousarray(part[:, used]) for part in parts))

    def table(self) -> pd.DataFrame:
        """The table `styles`. Nicheness is the Gini of p(·, q) over users."""
        return pd.DataFrame(
            {
                "style": self.names,
                "nicheness": [gini(column[self.has_history]) for column in self.utility.of_user.T],
                "items": np.count_nonzero(self.membership, axis=0),
                "fans": np.bincount(self.favourite[self.has_history], minlength=len(self.names)),
            }
        )


def build_tastes(plays: csr_array, tags: pd.DataFrame, settings: Styles) -> Tastes:
    names, membership = _membership(tags, plays.shape[1], _style_tags(tags, settings))
    found = tastes_in(plays, names, membership)
    order = np.argsort(found.table()["nicheness"].to_numpy(), kind="stable")
    parts = (np.ascontiguousarray(part[:, order]) for part in (found.membership, found.history, found.within))
    return Tastes([names[q] for q in order], *parts)


def tastes_in(plays: csr_array, names: list[str], membership: np.ndarray) -> Tastes:
    by_user = plays @ membership
    by_item = item_plays(plays)[:, None] * membership
    return Tastes(names, membership, _normalised(by_user, axis=1), _normalised(by_item, axis=0))


def _normalised(counts: np.ndarray, axis: int) -> np.ndarray:
    totals = counts.sum(axis=axis, keepdims=True)
    return (counts / np.where(totals > 0, totals, 1)).astype(np.float32, copy=False)


def _style_tags(tags: pd.DataFrame, settings: Styles) -> list[str]:
    uses = tags.groupby("tag", observed=True)["weight"].sum().sort_values(ascending=False, kind="stable")
    known = {tag.casefold(): tag for tag in uses.index if tag.casefold() != OTHER}
    for name in settings.names:
        if name.casefold() not in known:
            hint = nearest(name, list(known.values())[:50])
            raise AuditError(f"styles.names: no audited item has the tag '{name}'. {hint}")
    if settings.names:
        return list(dict.fromkeys(known[name.casefold()] for name in settings.names))
    ignored = {name.casefold() for name in settings.ignore}
    return [tag for key, tag in known.items() if key not in ignored][: settings.count]


def _membership(tags: pd.DataFrame, n_items: int, styles: list[str]) -> tuple[list[str], np.ndarray]:
    """An item belongs to its strongest style, in equal parts where several tie, or else to `other`."""
    strength = np.full((n_items, len(styles) + 1), -2.0)
    strength[:, -1] = -1
    chosen = tags[tags["tag"].isin(styles)]
    strength[chosen["item"], pd.Index(styles).get_indexer(chosen["tag"])] = chosen["weight"]
    membership = _normalised(strength == strength.max(axis=1, keepdims=True), axis=1)
    used = np.flatnonzero(membership.any(axis=0))
    return [[*styles, OTHER][q] for q in used], membership[:, used].copy()
