"""What the audit needs of a recommender."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from scipy.sparse import csr_array

from recaudit.lists import Lists

if TYPE_CHECKING:
    import recaudit.data.log
    import recaudit.data.tastes


class Recommender(Protocol):
    def fit(self, plays: csr_array, seed: int) -> None:
        """Learn from users × items plays, afresh each time."""

    def recommend(self, plays: csr_array, k: int, repeats: bool, seed: int) -> Lists:
        """Up to k distinct items for each user with a history; none that is in `plays`, unless `repeats`.

        Scores come from the fit alone. `plays` only says who has a history, and what to leave out.
        """


@dataclass(frozen=True)
class Context:
    """What some recommenders need beside the plays."""

    log: "recaudit.data.log.Log | None" = None
    tastes: "recaudit.data.tastes.Tastes | None" = None
    artist_of: np.ndarray | None = None
    frames: Mapping[str, Any] = field(default_factory=dict)  # DataFrames that stand in for files, by path
    name: str = ""  # the recommender's, for the settings that messages offer
