"""`kind: python`: a user's class scores the items, and we make the lists."""

import inspect
import io
import pickle
from copy import deepcopy
from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix, issparse

from recaudit.config.code import Code
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.errors import Answer, AuditError
from recaudit.plugins.plugin import Joint, Plugin
from recaudit.recommenders.kind import Saved
from recaudit.recommenders.model import Model
from recaudit.recommenders.ranking.selection import top_scores

JOINT = Joint("Recommender", {"fit": "plays, seed", "scores": "users"})
PROBED = 8  # users whose scores show whether a saved model is still the one that was fitted


class OwnModel(Model):
    """With a `saved` fit that still scores as it did, that one; else a new fit.

    A pickle lacks what a class keeps in a global or a file, so it is checked against the scores of a few users.
    """

    def __init__(self, code: Code, name: str, data: Dataset, seed: int, saved: Saved | None = None) -> None:
        self.plugin = Plugin(code, JOINT, lambda other: Answer({f"recommenders.{name}.name": other}, "for that class"))
        self.data, self.seed, self.n_items, self.is_used = data, seed, data.plays.shape[1], False
        active = np.flatnonzero(np.diff(data.plays.indptr))
        self.probed = active[:: max(1, len(active) // PROBED)][:PROBED]
        self.instance: Any = None
        if not (saved and self._restore(saved)):
            self._fit()

    def recommend(self, heard: csr_array, k: int, repeats: bool, seed: int) -> Slates:
        if self.is_used and self._changes_with_use():
            self._fit()
        self.is_used, lengths = True, np.diff(heard.indptr)

        def scores(users: np.ndarray) -> np.ndarray:
            return _in_order(self._scores(users), k if repeats else k + lengths[users].max())

        return top_scores(scores, heard, k, repeats, seed)

    def save(self) -> Saved:
        """Its own class is left out of the pickle, since that may have no name to import."""
        if self._changes_with_use():
            return {}
        own = type(self.instance)
        pickler: Any = pickle.Pickler(pickled := io.BytesIO())
        pickler.persistent_id = lambda thing: "class" if thing is own else None
        try:
            with self.plugin.running():
                pickler.dump(self.instance)
        except AuditError:
            return {}
        return {"pickle": np.frombuffer(pickled.getbuffer(), np.uint8), "probe": self._probe()}

    def _fit(self) -> None:
        names = self.plugin.parameters("fit")
        if names[1:2] == ["data"]:
            raise self.plugin.fail("the arguments come in the order fit(plays, seed, data).")
        extra = {"data": deepcopy(self.data)} if "data" in names[1:] else {}  # in first place, it means the plays
        with self.plugin.running():
            self.instance = self.plugin.new()
            self.instance.fit(csr_matrix(self.data.plays, copy=True), self.seed, **extra)

    def _restore(self, saved: Saved) -> bool:
        thing = self.plugin.thing
        unpickler: Any = pickle.Unpickler(io.BytesIO(saved["pickle"]))
        unpickler.persistent_load = lambda _: thing if inspect.isclass(thing) else type(thing)
        try:
            with self.plugin.running():
                self.instance = unpickler.load()
            return np.array_equal(self._probe(), saved["probe"])
        except AuditError:
            return False

    def _changes_with_use(self) -> bool:
        """As one does that draws random numbers in `scores`. Each list of such a one needs a fit of its own."""
        self.is_used = True
        return not np.array_equal(self._probe(), self._probe())

    def _scores(self, users: np.ndarray) -> Any:
        with self.plugin.running():
            given = self.plugin.in_order(self.instance.scores(users.copy()))
            values = csr_array(given, copy=True) if issparse(given) else _dense(given)
        if values.shape != (len(users), self.n_items) or values.dtype.kind not in "biuf":
            raise self.plugin.fail(
                f"scores(users) must give a {len(users)} × {self.n_items} array of real numbers, and gave one of "
                f"shape {values.shape} and type {values.dtype}."
            )
        if np.isnan(values.data if issparse(values) else values).any():
            raise self.plugin.fail("scores(users) gave NaN. Use -inf to bar an item.")
        return values

    def _probe(self) -> np.ndarray:
        values = self._scores(self.probed)
        return values.toarray() if issparse(values) else values


def _dense(given: Any) -> np.ndarray:
    """A copy, as the plug-in may use its array again. A masked score bars its item."""
    values = np.ma.filled(given.astype(np.float64), -np.inf) if np.ma.isMaskedArray(given) else np.array(given)
    return values.astype(np.float64) if values.dtype == object else values


def _in_order(values: Any, depth: int) -> np.ndarray:
    """float32 scores with the same order and the same ties among each user's best `depth`, and −inf for the rest.

    Rounding would make ties of close scores, so they become their ranks. A sparse zero is no recommendation.
    """
    if issparse(values):
        values.sum_duplicates()
        rows, items = (entries := values.tocoo()).coords
        scores, is_offered = entries.data, entries.data != 0
    elif values.dtype == np.float32:
        return values
    else:
        cut = max(0, values.shape[1] - depth)
        rows, items = np.nonzero(values >= np.partition(values, cut, axis=1)[:, [cut]])
        scores, is_offered = values[rows, items], True
    ranks = np.full(values.shape, -np.inf, np.float32)
    ranks[rows, items] = np.where(is_offered & (scores > -np.inf), np.unique(scores, return_inverse=True)[1], -np.inf)
    return ranks
