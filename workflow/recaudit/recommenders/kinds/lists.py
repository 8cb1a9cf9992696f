"""What a production system served. `data/tables/lists.py` reads it."""

from typing import Literal

import recaudit
from recaudit.config.tables import Column, InteractionsFile, Key, TableFile, UserItemFile
from recaudit.recommenders.kind import Kind, Saved


class Served(Kind, UserItemFile):
    """`kind: lists`: what a production system served, as one list for each user or as a log of impressions. It also
    takes the keys of any file, and of plays and lists. `user: none` says that it has no user ids.
    """

    kind: Literal["lists"]
    repeats: Literal[True] = True
    """The lists are audited as they were served."""
    rank: Column | None = None
    """The position: lowest first. `none`: by the score or, without one, in the order of the rows."""
    score: Column | None = None
    """Used where there is no rank: highest first. A row whose score is −inf, NaN or empty was not served."""
    request: Column | None = None
    """What tells a user's slates apart. Without it, their time does. `none`: each row is a slate."""
    time: Column | None = None
    """When each slate was shown."""
    click: Column | None = None
    """A yes or no for each slot, or the items that were clicked in a slate."""
    by: Key | None = None
    """The column of arms or surfaces. Each value becomes a recommender, named `<name>.<value>`."""
    copies: Literal["drop"] | None = None
    """`drop`: of rows that agree in their slate, rank and item, only one counts, and a clicked one if there is any."""
    whole: bool | None = None
    """Whether slates keep their slots beyond k. Default: those of a log of impressions do, unless `k` is set."""
    outcomes: InteractionsFile | None = None
    """For one list a user: plays from after it was served, with the keys of `dataset.interactions`. Without them the
    lists' accuracy is unknown."""

    is_served, is_saved, needs_tastes = True, False, True

    def load(self, saved: Saved, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        from recaudit.data.impressions import Impressions
        from recaudit.recommenders.served import ServedLists

        return ServedLists(self, f"recommenders.{self._name}", Impressions.load(saved), data)

    @property
    def is_declared_a_log(self) -> bool:
        """A file may also prove to be one when it is read."""
        return self.request is not None or self.time not in (None, "none") or self.user == "none"

    @property
    def may_be_plain(self) -> bool:
        """Whether it may be one list for each user, with no arms. Only such lists are tested and written out again."""
        return not self.is_declared_a_log and self.by is None

    @property
    def is_testable(self) -> bool:
        return self.outcomes is not None

    @property
    def tables(self) -> list[TableFile]:
        return [self, self.outcomes] if self.outcomes else [self]


KIND = Served
