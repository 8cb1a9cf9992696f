"""`Model`: the result of a fit."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recaudit.data.slates import Slates
from recaudit.data.utility import Utility
from recaudit.errors import AuditError
from recaudit.recommenders.kind import Saved
from recaudit.recommenders.ranking.topk import top_k


class Model(ABC):
    """A value: using it does not change it, so that all stages can share one fit."""

    @abstractmethod
    def recommend(self, heard: csr_array, k: int, repeats: bool, seed: int) -> Slates:
        """Up to k distinct items for each user with a history; none that is in `heard`, unless `repeats`.

        Scores come from the fit alone. `heard` only says who has a history, and what to leave out.
        """

    def save(self) -> Saved:
        """What its kind's `load` needs. With nothing saved, it is fitted wherever it is used."""
        return {}

    def fold_in(self, trained_on: csr_array) -> Callable[[csr_array], "Model"]:
        """If its kind `folds_in`: a function from other histories to the model that serves them."""
        raise NotImplementedError

    def record(self) -> dict[str, Slates]:
        """If it is a log of impressions or has arms, and so cannot `recommend`: its slates, by arm or under ""."""
        return {}

    def outcomes(self) -> tuple[csr_array, float, str]:
        """If its kind `is_served`: what its users played afterwards, as `ServedLists` describes."""
        raise NotImplementedError


@dataclass(frozen=True)
class FactorModel(Model):
    """A score is the product of the user's factors and the item's."""

    user_factors: np.ndarray
    item_factors: np.ndarray

    def __post_init__(self) -> None:
        if not (np.isfinite(self.user_factors).all() and np.isfinite(self.item_factors).all()):
            raise FloatingPointError

    def recommend(self, heard: csr_array, k: int, repeats: bool, seed: int) -> Slates:
        return top_k(self.user_factors, self.item_factors, heard, k, repeats, seed)

    def save(self) -> Saved:
        return {"user_factors": self.user_factors, "item_factors": self.item_factors}


@dataclass(frozen=True)
class Drawn(Model):
    """Slates that are drawn from the whole catalogue, by a utility."""

    utility: Utility

    def recommend(self, heard: csr_array, k: int, repeats: bool, seed: int) -> Slates:
        slates = self.utility.draw(k, seed, distinct=True, avoid=None if repeats else heard)
        has_history = np.diff(heard.indptr) > 0
        return slates if has_history.all() else slates.where(has_history[slates.users])


def diverged(remedy: str) -> AuditError:
    return AuditError(f"Training did not give finite factors. In the recommender's settings, {remedy}.")
