"""`kind: python`: a user's class scores the items, and we make the lists."""

import inspect
import io
import pickle
from contextlib import suppress
from copy import deepcopy
from typing import Any, Self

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
    def __init__(self, code: Code, name: str, data: Dataset) -> None:
        self.plugin = Plugin(code, JOINT, lambda other: Answer({f"recommenders.{name}.name": other}, "for that class"))
        self.instance: Any = None
        self.n_items, active = data.plays.shape[1], np.flatnonzero(np.diff(data.plays.indptr))
        self.probed = active[:: max(1, len(active) // PROBED)][:PROBED]

    @classmethod
    def fit(cls, code: Code, name: str, data: Dataset, seed: int) -> Self:
        model = cls(code, name, data)
        with model.plugin.running():
            model.instance = model.plugin.new()
            extra = {"data": deepcopy(data)} if _asks_for_data(model.instance.fit) else {}
            model.instance.fit(csr_matrix(data.plays, copy=True), seed, **extra)
        return model

    @classmethod
    def load(cls, code: Code, name: str, saved: Saved, data: Dataset) -> Self | None:
        """None if it does not score as it did: a pickle lacks what a class keeps in a global or a file."""
        model = cls(code, name, data)
        with suppress(AuditError):
            model._unpickle(saved)
            if np.array_equal(model._probe(), saved["probe"]):
                return model
        return None

    def save(self) -> Saved:
        """Nothing, if it cannot be pickled. Its own class is left out, since that may have no name to import."""
        pickler, own = pickle.Pickler(pickled := io.BytesIO()), type(self.instance)
        pickler.persistent_id = lambda thing: "class" if thing is own else None  # type: ignore[method-assign,assignment]
        try:
            with self.plugin.running():
                pickler.dump(self.instance)
        except AuditError:
            return {}
        return {"pickle": np.frombuffer(pickled.getbuffer(), np.uint8), "probe": self._probe()}

    def recommend(self, heard: csr_array, k: int, repeats: bool, seed: int) -> Slates:
        lengths = np.diff(heard.indptr)

        def scores(users: np.ndarray) -> np.ndarray:
            return _in_order(self._scores(users), k if repeats else k + lengths[users].max())

        return top_scores(scores, heard, k, repeats, seed)

    def _scores(self, users: np.ndarray) -> Any:
        with self.plugin.running():
            given = self.instance.scores(users.copy())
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

    def _unpickle(self, saved: Saved) -> None:
        thing, unpickler = self.plugin.thing, pickle.Unpickler(io.BytesIO(saved["pickle"]))
        unpickler.persistent_load = lambda _: thing if inspect.isclass(thing) else type(thing)  # type: ignore[method-assign,assignment]
        with self.plugin.running():
            self.instance = unpickler.load()


def _asks_for_data(fit: Any) -> bool:
    """Only a parameter after the first two counts: `fit(data, seed)` means the plays."""
    with suppress(ValueError):  # a compiled method may have no signature
        return "data" in list(inspect.signature(fit).parameters)[2:]
    return False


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
