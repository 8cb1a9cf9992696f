"""Implicit-feedback ALS (Hu, Koren and Volinsky 2008): implicit's model and start values, with our solver."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix

from recaudit.compute.threads import thread_count
from recaudit.data.log import item_plays
from recaudit.data.slates import Slates
from recaudit.recommenders.als.solver import FoldIn, alternate
from recaudit.recommenders.kinds.als import Als
from recaudit.recommenders.model import FactorModel, diverged
from recaudit.recommenders.ranking.selection import top_scores

BM25_K1, BM25_B = 100.0, 0.8  # implicit's defaults


@dataclass(frozen=True)
class AlsModel(FactorModel):
    settings: Any  # an `Als` that leaves nothing open

    def recommend(self, heard: csr_array, k: int, repeats: bool, seed: int) -> Slates:
        if self.settings.solver == "fast":
            return super().recommend(heard, k, repeats, seed)
        return top_scores(lambda users: self.user_factors[users] @ self.item_factors.T, heard, k, repeats, seed)

    def fold_in(self, trained_on: csr_array) -> Callable[[csr_array], "AlsModel"]:
        """A function from histories to the model that has these item factors, and those users."""
        weigh = confidence(self.settings, trained_on)
        solve = FoldIn(self.item_factors, self.settings.regularization)
        return lambda histories: replace(self, user_factors=solve(weigh(histories)))


def fit_als(settings: Als, plays: csr_array, seed: int) -> AlsModel:
    assert not settings.needs_tuning, "`tuning.tune` fills in the settings that are left open"
    solver, weights = _fast if settings.solver == "fast" else _stock, confidence(settings, plays)(plays)
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            return AlsModel(*solver(settings, weights, seed), settings)
    except FloatingPointError:
        raise diverged("raise regularization, lower factors, or choose a flatter confidence") from None


def _fast(settings: Any, weights: csr_array, seed: int) -> tuple[np.ndarray, np.ndarray]:
    rng, (users, items) = np.random.default_rng(seed), weights.shape

    def start(rows: int) -> np.ndarray:
        return rng.random((rows, settings.factors), dtype=np.float32) * 0.01

    return alternate(weights, start(users), start(items), settings.regularization, settings.iterations)


def _stock(settings: Any, weights: csr_array, seed: int) -> tuple[np.ndarray, np.ndarray]:
    from implicit.cpu.als import AlternatingLeastSquares
    from implicit.recommender_base import ModelFitError
    from threadpoolctl import threadpool_limits

    options = settings.model_dump(include={"factors", "regularization", "iterations"})
    try:
        with threadpool_limits(1, "blas"):  # implicit has just loaded SciPy's own BLAS
            model = AlternatingLeastSquares(**options, num_threads=thread_count(), random_state=seed)
            model.fit(csr_matrix(weights), show_progress=False)
    except ModelFitError:
        raise FloatingPointError from None
    return model.user_factors, model.item_factors


def confidence(settings: Als, log: csr_array) -> Callable[[csr_array], csr_array]:
    """Turns plays into confidences. BM25 takes the items' lengths from `log`."""
    alpha: Any = settings.alpha
    bm25: Any = _bm25(log) if settings.confidence == "bm25" else None
    weights = {
        "relative": lambda plays: 1 + alpha * np.log1p(plays.data / settings.typical_plays),
        "plays": lambda plays: plays.data if alpha == 1 else alpha * plays.data,
        "linear": lambda plays: 1 + alpha * plays.data,
        "log": lambda plays: 1 + alpha * np.log1p(plays.data),
        "bm25": lambda plays: alpha * bm25(plays),
    }[settings.confidence]
    return lambda plays: csr_array(
        (weights(plays).astype(np.float32, copy=False), plays.indices, plays.indptr), shape=plays.shape
    )


def _bm25(log: csr_array) -> Callable[[csr_array], np.ndarray]:
    """As in implicit's own use of `bm25_weight`, an item is a document and its listeners are its words."""
    totals = item_plays(log)
    length = 1 - BM25_B + BM25_B * totals / totals.mean()

    def weights(plays: csr_array) -> np.ndarray:
        heard = np.diff(plays.indptr)
        rarity = np.repeat(np.log(plays.shape[1]) - np.log1p(heard), heard)
        return plays.data * (BM25_K1 + 1) / (BM25_K1 * length[plays.indices] + plays.data) * rarity

    return weights
