"""A table of served lists once it is read: the slates of each of its systems, and who and what is new in them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from recaudit.data.log import Log
from recaudit.data.slates import Slates

_SAVED = ("indptr", "items", "given_ranks", "owners", "time", "clicks", "anonymous")


@dataclass(frozen=True)
class Impressions:
    """Its slates have the log's codes, and after those the codes of `new_users` and `new_items`."""

    systems: dict[str, Slates]  # by the value of `by`, or else under ""
    new_users: pd.Index
    new_items: pd.Index
    funnel: pd.DataFrame
    shown_users: pd.Index  # those of the new ones that are in the audited slots
    shown_items: pd.Index
    is_plain: bool  # one list a user, with no time or arm. Only those keep their slots beyond k, as candidates.

    def save(self) -> dict[str, Any]:
        """The arms go by number, as a name in an archive cannot hold any text."""
        slates = {
            str(at): {part: getattr(its, part) for part in _SAVED} for at, its in enumerate(self.systems.values())
        }
        return vars(self) | {"systems": slates, "arms": list(self.systems)}

    @classmethod
    def load(cls, saved: Mapping[str, Any]) -> "Impressions":
        systems = {arm: Slates(**saved["systems"][str(at)]) for at, arm in enumerate(saved["arms"])}
        return replace(cls(**{part: saved[part] for part in cls.__dataclass_fields__}), systems=systems)

    def within(self, log: Log) -> dict[str, Slates]:
        """In the codes of a log that was widened for all systems. A candidate that none has shown is left out."""
        heard, found = log.heard or log, {}
        users = np.append(np.arange(len(heard.users)), log.users.get_indexer(self.new_users)).astype(np.int32)
        items = np.append(np.arange(len(heard.items)), log.items.get_indexer(self.new_items)).astype(np.int32)
        for arm, slates in self.systems.items():
            if (items != np.arange(len(items))).any():
                slates = replace(slates, items=items[slates.items])
            if slates.owners is not None:
                slates = replace(slates, owners=users[slates.owners])
            if self.is_plain:
                slates = slates.where((slates.users >= 0) & (slates.items >= 0))
                one_each = Slates.from_pairs(slates.users, slates.items, len(log.users), slates.ranks)
                slates = replace(one_each, clicks=slates.clicks)
            found[arm] = slates
        return found


def widened(log: Log, served: Iterable[Mapping[str, Any]]) -> Log:
    """The audited users and items are those that were heard or shown."""
    users, items = pd.Index([], dtype="str"), pd.Index([], dtype="str")
    for saved in served:
        users, items = users.union(saved["shown_users"]), items.union(saved["shown_items"])
    return log.widened(users, items)
