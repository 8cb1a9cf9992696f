"""Every measure in each day, week or month, of what was shown and of what was played."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.compute.segments import grouped
from recaudit.compute.stats import MIN_GROUP
from recaudit.compute.threads import map_blocks, row_blocks
from recaudit.data.dataset import Dataset
from recaudit.data.slates import DAY, Slates
from recaudit.measures.collector import COLUMNS, Collector
from recaudit.measures.shares import percent
from recaudit.studies.observed.estimates import SHARE

MOST_DAYS = {"day": 62, "week": 366}  # unasked, a longer log gets the next longer period


def first_days(days: np.ndarray, period: str) -> np.ndarray:
    """That of each day's period. Weeks start on Monday, and 1970 began on a Thursday."""
    if period == "month":
        return days.astype("datetime64[D]").astype("datetime64[M]").astype("datetime64[D]").astype(np.int32)
    return days - (days + 3) % 7 if period == "week" else days


def spelt(day: int) -> str:
    return str(np.datetime64(int(day), "D"))


class Dated(ABC):
    """Rows that each have a day."""

    days: np.ndarray
    users: np.ndarray | None  # of each row, if there are ids
    of: str  # as for a `Collector`

    @abstractmethod
    def slates(self, rows: np.ndarray) -> Slates:
        """Of some of the rows, which are in rising order."""

    def between(self, first: int, last: int) -> Slates:
        return self.slates(np.flatnonzero((self.days >= first) & (self.days <= last)))

    @property
    def is_anonymous(self) -> bool:
        return self.users is None

    def are_few(self, days: np.ndarray) -> bool:
        """Whether these days have any users, and too few to show what they did."""
        if self.users is None or not len(days):
            return False
        return 0 < len(pd.unique(self.users[np.isin(self.days, days)])) < MIN_GROUP

    @cached_property
    def span(self) -> tuple[int, int]:
        return int(self.days.min()), int(self.days.max())


class Shown(Dated):
    def __init__(self, slates: Slates) -> None:
        self.all, self.days, self.users, self.of = slates, slates.days, slates.owners, "shown"

    def slates(self, rows: np.ndarray) -> Slates:
        return self.all.select(rows[self.all.lengths[rows] > 0])


class Played(Dated):
    """Each user's items of a stretch of time are one slate, from its first day."""

    def __init__(self, data: Dataset) -> None:
        self.events, self.shape, self.of = data.log.in_order(), data.plays.shape, "consumed"
        self.users = self.events["user"].to_numpy()
        self.days = (self.events["time"].to_numpy("datetime64[us]").view(np.int64) // DAY).astype(np.int32)

    def slates(self, rows: np.ndarray) -> Slates:
        events = self.events.iloc[rows]
        users, owners = pd.factorize(events["user"].to_numpy(), sort=True)
        entries = (events["plays"].to_numpy(), (users, events["item"].to_numpy()))
        plays = csr_array(entries, shape=(len(owners), self.shape[1]))
        time = np.repeat(self.days[rows[:1]], len(owners)).astype("datetime64[D]").astype("datetime64[us]")
        indptr, items = plays.indptr.astype(np.int64), plays.indices.astype(np.int32)
        return Slates(indptr, items, owners=owners.astype(np.int32), time=time, counts=plays.data)


def by_period(data: Dataset, dated: Dated, period: str, measure: Collector) -> tuple[pd.DataFrame, np.ndarray]:
    """The table, and the days of the periods in which what users did is left blank.

    A provider has a row only in the periods in which it has any share.
    """
    days = np.arange(dated.span[0], dated.span[1] + 1, dtype=np.int32)
    starts, codes = np.unique(first_days(days, period), return_inverse=True)
    indptr, order = grouped(codes.astype(np.int32)[dated.days - dated.span[0]], len(starts))
    filled, artists = np.flatnonzero(np.diff(indptr)), data.catalogue.artists["artist_id"]

    def of_period(at: slice) -> pd.DataFrame:
        number = filled[at.start]
        slates = dated.slates(order[indptr[number] : indptr[number + 1]])
        table = pd.DataFrame(measure(data, slates, dated.of).rows, columns=COLUMNS)
        shares = percent(data.catalogue.by_artist(slates.per_item(data.plays.shape[1])))
        theirs = {"measure": SHARE, "grouping": "artist", "group": artists[shares > 0], "value": shares[shares > 0]}
        table = pd.concat([table, pd.DataFrame(theirs)], ignore_index=True)
        table.insert(0, "period", spelt(starts[number]))
        size = {"users": np.nan if slates.anonymous else slates.people, "slates": len(slates.lengths)}
        return table.assign(**size, slots=len(slates.items))

    table = pd.concat(map_blocks(of_period, row_blocks(len(filled), 1)), ignore_index=True)
    users = table.groupby("period")["users"].first().set_axis(filled)
    hidden = users.index[(users < MIN_GROUP) & (data.plays.shape[0] >= MIN_GROUP)]
    if dated.are_few(days[np.isin(codes, hidden)]):  # the whole less the other periods would give them away
        hidden = hidden.union(users.drop(hidden).nsmallest(1).index)
    is_hidden = table["period"].isin(map(spelt, starts[hidden])) & table["measure"].isin(measure.telling(dated.of))
    table.loc[is_hidden, "value"] = np.nan
    return table[~is_hidden | (table["grouping"] != "artist")], days[np.isin(codes, hidden)]
