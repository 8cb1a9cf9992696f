"""What a kind of recommender declares. The stages ask for these, and never for a kind by name.

Reading a config imports every kind, so each imports its numerical code only where it runs it.
"""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Self

import recaudit
from recaudit.config.base import Settings
from recaudit.config.code import Code
from recaudit.config.remedies import Rerank
from recaudit.config.tables import TableFile

Saved = Mapping[str, Any]  # a model as arrays and sparse matrices, by name


class Tuning(NamedTuple):
    settled: dict[str, float]  # the settings that were open
    trials: Any  # a DataFrame: its rows of the table `tuning`


class Kind(Settings):
    """Keys that every recommender takes."""

    repeats: bool = True
    """May an item that the user has heard be recommended?"""
    rerank: Rerank | None = None
    """A remedy to wrap round the recommender."""
    kind: str

    is_served: ClassVar[bool] = False  # its lists are a record, and it cannot be fitted to other plays
    is_baseline: ClassVar[bool] = False  # it is there to be compared with, and gets no loop or remedy unasked
    is_saved: ClassVar[bool] = True  # a fit costs enough to be made once, and shared
    has_factors: ClassVar[bool] = False  # its model is a `FactorModel`, which users get as models/<name>.npz
    folds_in: ClassVar[bool] = False  # its model can follow new histories with no fit, for `frozen` and the walks
    learns: ClassVar[bool] = True  # its lists depend on the plays
    needs_tastes: ClassVar[bool] = False

    _name: str = ""  # in the config, for the settings that messages offer

    def fit(self, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        raise NotImplementedError

    def load(self, saved: Saved, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        """What `fit` gave for this data and seed, from what it saved."""
        from recaudit.recommenders.model import FactorModel

        return FactorModel(**saved)

    def tune(self, data: "recaudit.Dataset", test: Any, seed: int) -> Tuning:
        """Only if it `needs_tuning`. `test` is the settings of the accuracy test, whose items it must not see."""
        raise NotImplementedError

    @property
    def needs_tuning(self) -> bool:
        return False

    @property
    def is_testable(self) -> bool:
        """Whether its accuracy can be known."""
        return True

    @property
    def passes(self) -> float:
        """The work of a fit, in passes of our ALS at 64 factors. A job's time limit follows from it."""
        return 300

    @property
    def tables(self) -> list[TableFile]:
        """The user's tables that it reads."""
        return []

    @property
    def plugins(self) -> list[Code]:
        """The user's code that it runs."""
        return [self.rerank.method] if self.rerank and isinstance(self.rerank.method, Code) else []

    @property
    def needs_catalogue(self) -> bool:
        """Whether its lists depend on tags or artists, and not on the plays alone."""
        return self.needs_tastes or bool(self.plugins) or bool(self.rerank and self.rerank.method != "popularity")

    @property
    def fit_key(self) -> str:
        """Equal for recommenders that are fitted alike."""
        return self.as_fitted().key()

    def as_fitted(self) -> Self:
        """Without the keys that decide only how lists are made from a fit."""
        return self.model_copy(update={"repeats": True, "rerank": None})

    def named(self, name: str, settled: dict[str, float]) -> Self:
        """A copy that knows its name, with what tuning has settled."""
        copy = self.model_copy(update=settled)
        copy._name = name
        return copy
