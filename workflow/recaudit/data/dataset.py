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
    def users(self) -> pd.DataFrame:
        """`user` is the id. The other columns are attributes."""
        return pd.DataFrame({"user": self.log.users}).join(_named_apart(self.user_attributes, "user", ["user"]))

    @cached_property
    def items(self) -> pd.DataFrame:
        """`item` is the id; then come `title`, `artist_id`, `artist` and the attributes."""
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
        return Popularity(self.plays, self.item_listeners)

    @cached_property
    def item_groups(self) -> dict[str, Grouping]:
        groupings = {
            "artist": Grouping.of(self.catalogue.artists["artist_id"].array, self.catalogue.artist_of),
            "style": Grouping(self.tastes.names, csr_array(self.tastes.membership, dtype=np.float64), users_alike=True),
            "popularity": Grouping.of(BANDS, self.popularity.band_of, users_alike=True),
        }
        attributes = _named_apart(self.catalogue.item_attributes, "item", groupings)
        return groupings | {name: Grouping.by(column) for name, column in attributes.items()}

    @cached_property
    def user_groups(self) -> dict[str, Grouping]:
        groupings = {BY_TASTE: Grouping.of(USER_TYPES, user_types(self.popularity.of_histories[:, 0]))}
        attributes = _named_apart(self.user_attributes, "user", ["all", BY_TASTE])
        return groupings | {name: Grouping.by(column) for name, column in attributes.items()}

    def cut_to(self, plays: csr_array) -> "Dataset":
        """With only these of its plays. Neither the events nor the tastes give away the others."""
        events = self.log.events
        if events is not None:
            events = events[plays[events["user"].to_numpy(), events["item"].to_numpy()] > 0].reset_index(drop=True)
        tastes = self.tastes and tastes_in(plays, self.tastes.names, self.tastes.membership)
        return replace(self, log=replace(self.log, plays=plays, events=events), tastes=tastes)

    def grown_to(self, plays: csr_array, taken: pd.DataFrame) -> "Dataset":
        """After some rounds of the loop, in which tastes do not change."""
        return replace(self, log=replace(self.log, plays=plays), taken=taken, grown_from=self)


def _named_apart(attributes: pd.DataFrame, of: str, ours: Container[str]) -> pd.DataFrame:
    return attributes.rename(columns=lambda name: f"{of} {name}" if name in ours else name)
