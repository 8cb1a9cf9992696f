"""`Dataset`: all that is known of the users and the items. Every model, measure and user model works on one."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.data.catalogue import Catalogue
from recaudit.data.grouping import Grouping
from recaudit.data.log import Log, item_plays, listeners
from recaudit.data.past import Past, Timeline
from recaudit.data.popularity import BANDS, USER_TYPES, Popularity, user_types
from recaudit.data.slates import Slates
from recaudit.data.tastes import Tastes, tastes_in

BY_TASTE = "taste for the popular"
PICKS = {"user": np.int32, "item": np.int32, "plays": np.float32, "round": np.int32}


def no_picks() -> pd.DataFrame:
    return pd.DataFrame({name: np.empty(0, kind) for name, kind in PICKS.items()})


@dataclass(frozen=True)
class Dataset:
    """Everywhere, a user is a row of `plays` and of `users`, and an item a column of `plays` and a row of `items`."""

    log: Log
    catalogue: Catalogue
    tastes: Tastes
    user_attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    taken: pd.DataFrame = field(default_factory=no_picks)  # in the loop, for plug-ins: the picks of earlier rounds
    grown_from: "Dataset | None" = None

    def __repr__(self) -> str:
        users, items = self.plays.shape
        return f"<Dataset of {users:,} users and {items:,} items: plays, users, items, tags, events and more>"

    @property
    def plays(self) -> csr_array:
        return self.log.plays

    @property
    def audited(self) -> "Dataset":
        """As it was before the loop."""
        return self.grown_from or self

    @cached_property
    def heard(self) -> "Dataset":
        """Without the users and items that were served and have no play. It is all that a model knows."""
        if (log := self.log.heard) is None:
            return self
        n_users, n_items = log.plays.shape
        attributes = self.user_attributes if self.user_attributes is None else self.user_attributes[:n_users]
        return Dataset(log, self.catalogue.first(n_items), self.tastes.first(n_users, n_items), attributes)

    @property
    def has_plays(self) -> bool:
        return self.plays.nnz > 0

    def is_timed(self, slates: Slates) -> bool:
        """Whether it is known which plays came before each slate."""
        return slates.time is not None and slates.owners is not None and self.log.has_times

    def before(self, slates: Slates) -> Past:
        """What the user of each slate had played by then."""
        if self.is_timed(slates):
            return Past(self.plays, slates, self._timeline)
        return Past(self.plays, slates, None if slates.owners is None else self._all_at_once)

    @cached_property
    def _timeline(self) -> Timeline:
        return Timeline.of(self.log)

    @cached_property
    def _all_at_once(self) -> Timeline:
        return Timeline.at_once(self.plays)

    @cached_property
    def users(self) -> pd.DataFrame:
        """`user` is the id. The other columns are attributes."""
        return pd.DataFrame({"user": self.log.users}).join(_named_apart(self.user_attributes, "user", ["user"]))

    @cached_property
    def items(self) -> pd.DataFrame:
        """`item` is the id; then come `title`, the first provider's `artist_id` and `artist`, and the attributes."""
        artists = self.catalogue.artists.reindex(self.catalogue.artist_of).reset_index(drop=True)
        items = self.catalogue.items[["item", "title"]].join(artists)
        return items.join(_named_apart(self.catalogue.item_attributes, "item", items))

    @property
    def tags(self) -> pd.DataFrame:
        return self.catalogue.tags

    @property
    def has_tags(self) -> bool:
        return not self.tags.empty

    @cached_property
    def events(self) -> pd.DataFrame:
        """The rows of the log from first to last, as round 0, and then what was `taken`."""
        return pd.concat([self.log.in_order().assign(round=np.int32(0)), self.taken], ignore_index=True)

    @cached_property
    def histories(self) -> Slates:
        """Each user's items, slot for slot with `plays.data`."""
        return Slates(self.plays.indptr.astype(np.int64), self.plays.indices)

    @cached_property
    def item_listeners(self) -> np.ndarray:
        return listeners(self.plays)

    @cached_property
    def item_plays(self) -> np.ndarray:
        return item_plays(self.plays)

    @cached_property
    def popularity(self) -> Popularity:
        return Popularity(self.histories, self.item_listeners, len((self.log.heard or self.log).users))

    @cached_property
    def item_groups(self) -> dict[str, Grouping]:
        groupings = {
            "artist": Grouping(self.catalogue.artists["artist_id"].array, self.catalogue.credit),
            "style": Grouping(self.tastes.names, csr_array(self.tastes.membership, dtype=np.float64), users_alike=True),
        }
        if self.has_plays:
            groupings["popularity"] = Grouping.of(BANDS, self.popularity.band_of, users_alike=True)
        attributes = _named_apart(self.item_attributes, "item", ["artist", "style", "popularity"])
        return groupings | {name: Grouping.by(column) for name, column in attributes.items()}

    @cached_property
    def item_attributes(self) -> pd.DataFrame:
        """Those of the item table, and `new` if an item was served that has no play."""
        attributes, heard = self.catalogue.item_attributes, self.log.heard
        if heard is None or len(heard.items) in (0, len(self.log.items)):
            return attributes
        return self.catalogue.items[["new"]].join(_named_apart(attributes, "item", ["new"]))

    @cached_property
    def user_groups(self) -> dict[str, Grouping]:
        n_heard, names = len((self.log.heard or self.log).users), [*USER_TYPES, "no history"]
        types = user_types(self.popularity.of_histories[:n_heard, 0]) if n_heard else np.empty(0, np.int64)
        types = np.pad(types, (0, len(self.log.users) - n_heard), constant_values=len(USER_TYPES))
        groupings = {BY_TASTE: Grouping.of(names if n_heard < len(types) else USER_TYPES, types)}
        attributes = _named_apart(self.user_attributes, "user", ["all", BY_TASTE])
        return groupings | {name: Grouping.by(column) for name, column in attributes.items()}

    def cut_to(self, plays: csr_array) -> "Dataset":
        """With only these of its plays. Neither the events nor the tastes give away the others.

        Of a pair whose count is lower now, the earliest events stay.
        """
        events = self.log.events
        if events is not None:
            left = plays[events["user"].to_numpy(), events["item"].to_numpy()]
            events, left = events[left > 0], left[left > 0]
            counts = events["plays"].astype(float)
            if counts.sum() > (1 + 1e-7) * plays.sum(dtype=float):
                events = events[counts.groupby([events["user"], events["item"]]).cumsum() - counts / 2 < left]
            events = events.reset_index(drop=True)
        tastes = self.tastes and tastes_in(plays, self.tastes.names, self.tastes.membership)
        return replace(self, log=replace(self.log, plays=plays, events=events, origins={}), tastes=tastes)

    def grown_to(self, plays: csr_array, taken: pd.DataFrame) -> "Dataset":
        """After some rounds of the loop, in which tastes do not change."""
        return replace(self, log=replace(self.log, plays=plays), taken=taken, grown_from=self)


def _named_apart(attributes: pd.DataFrame, of: str, ours: Container[str]) -> pd.DataFrame:
    return attributes.rename(columns=lambda name: f"{of} {name}" if name in ours else name)
