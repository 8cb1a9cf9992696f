"""What a production system served. `recommenders/served.py` reads it."""

from typing import Literal

import recaudit
from recaudit.config.tables import Column, InteractionsFile, TableFile, UserItemFile
from recaudit.recommenders.kind import Kind


class Served(Kind, UserItemFile):
    """`kind: lists`: what a production system served. It also takes the keys of any file, and of plays and lists."""

    kind: Literal["lists"]
    repeats: Literal[True] = True
    """The lists are audited as they were served."""
    rank: Column | None = None
    """The position: lowest first. `none`: by the score or, without one, in the order of the rows."""
    score: Column | None = None
    """Used where there is no rank: highest first. A row whose score is −inf, NaN or empty was not served."""
    outcomes: InteractionsFile | None = None
    """Plays from after the lists were served, with the keys of `dataset.interactions`. Without them the lists'
    accuracy is unknown."""

    is_served, is_saved = True, False

    def fit(self, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        from recaudit.recommenders.served import ServedLists

        return ServedLists(self, f"recommenders.{self._name}", data.log, seed)

    @property
    def is_testable(self) -> bool:
        return self.outcomes is not None

    @property
    def tables(self) -> list[TableFile]:
        return [self, self.outcomes] if self.outcomes else [self]


KIND = Served
