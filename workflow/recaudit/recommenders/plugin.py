"""`kind: python`: a user's class scores the items, and we make the lists."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from threading import Lock
from types import ModuleType
from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix, issparse

from recaudit.config.recommenders import Plugin
from recaudit.errors import Answer, AuditError
from recaudit.lists import Lists
from recaudit.recommenders.local_code import forget_if_stale, importing_from, is_local
from recaudit.recommenders.protocol import Context
from recaudit.recommenders.selection import top_scores


class UsersOwn:
    def __init__(self, settings: Plugin, context: Context) -> None:
        self.settings, self.path = settings, Path(settings.path).expanduser().resolve()
        if self.path.suffix != ".py" or not self.path.is_file():
            raise AuditError(f"{settings.path} is not a Python file. Check the recommender's path.")
        forget_if_stale(self.path.parent)
        module = ModuleType(f"recaudit_plugin_{self.path.stem}")
        module.__file__, sys.modules[module.__name__] = str(self.path), module
        with self._running():
            exec(compile(self.path.read_bytes(), self.path, "exec"), vars(module))
        self.kind: Any = getattr(module, settings.name, None)
        if not _is_recommender(self.kind):
            others = [name for name, value in vars(module).items() if _is_recommender(value) and context.name]
            raise AuditError(
                f"{settings.path} needs a class {settings.name} with the methods fit(plays, seed) and scores(users).",
                *(Answer({f"recommenders.{context.name}.name": name}, "for that class") for name in others),
            )

    def fit(self, plays: csr_array, seed: int) -> None:
        with self._running():
            self.model = self.kind(**deepcopy(self.settings.options))
            self.model.fit(csr_matrix(plays, copy=True), seed)

    def recommend(self, plays: csr_array, k: int, repeats: bool, seed: int) -> Lists:
        one_at_a_time, heard = Lock(), np.diff(plays.indptr)

        def scores(users: np.ndarray) -> np.ndarray:
            with one_at_a_time, self._running():
                given = self.model.scores(users.copy())
                values = csr_array(given, copy=True) if issparse(given) else _dense(given)
            self._check(values, (len(users), plays.shape[1]))
            return _in_order(values, k if repeats else k + heard[users].max())

        return top_scores(scores, plays, k, repeats, seed)

    def _check(self, values: Any, shape: tuple[int, int]) -> None:
        if values.shape != shape or values.dtype.kind not in "biuf":
            raise AuditError(
                f"{self.settings.path}: scores(users) must give a {shape[0]} × {shape[1]} array of real numbers, and "
                f"gave one of shape {values.shape} and type {values.dtype}."
            )
        if np.isnan(values.data if issparse(values) else values).any():
            raise AuditError(f"{self.settings.path}: scores(users) gave NaN. Use -inf to bar an item.")

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            with importing_from(self.path.parent):
                yield
        except (Exception, SystemExit) as error:
            frames = [f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).is_file()]
            own = [frame for frame in frames if is_local(Path(frame.filename).resolve())]
            is_inside = not own or Path(own[-1].filename) == self.path
            place = (self.settings.path if is_inside else own[-1].filename) + (
                f", line {own[-1].lineno}" if own else ""
            )
            if isinstance(error, SystemExit):
                raise AuditError(
                    f"{place}: the plug-in called exit({error.code!r}). Return from it instead."
                ) from error
            raise AuditError(f"{place}: {type(error).__name__}: {error}") from error


def _is_recommender(kind: Any) -> bool:
    return callable(kind) and all(hasattr(kind, method) for method in ("fit", "scores"))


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
