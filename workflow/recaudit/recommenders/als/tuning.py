"""Finds the settings that an ALS leaves open, once per audit: the log's typical count, α and λ."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.compute.seeds import derive
from recaudit.compute.stats import FRACTION_CHANGE, MIN_GROUP, direction, mean_interval
from recaudit.config.config import Accuracy
from recaudit.data.log import Log, typical_count
from recaudit.measures.accuracy import held_out, recall_and_ndcg, split
from recaudit.recommenders.als.model import confidence, fit_als
from recaudit.recommenders.kind import Tuning
from recaudit.recommenders.kinds.als import Als

ALPHAS = [4.0**power for power in range(-3, 7)]
PENALTIES = [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4, 3e4]
FIRST_ALPHA, FIRST_PENALTY = 4.0, 30.0
MOVES = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1)]  # good settings lie on a ridge where both grow
MOST_MOVES = 5
VALIDATION = 0.2
LIST_LENGTH = 10  # whatever the audit's k, so that k changes the lists' length and not the model
COLUMNS = {"alpha": float, "regularization": float, "ndcg": float, "users": int, "chosen": bool, "note": "str"}
TOO_SMALL = f"too small to tune: fewer than {MIN_GROUP} users have an item to spare for validation"
UNFINISHED = "the search ended at its limit, so a better setting may lie beyond"


class Point(NamedTuple):
    """A place on each of the two ladders."""

    alpha: int
    penalty: int


def tune(settings: Als, log: Log, test: Accuracy, seed: int) -> Tuning:
    """Climbs to the best NDCG on validation items, which are set aside from the training part of the accuracy test.

    With that test turned off, its usual part is still left out, so the model stays the same.
    """
    plays = log.plays
    typical = settings.typical_plays or typical_count(plays)
    unit = {"typical_plays": typical}
    if settings.alpha is not None and settings.regularization is not None:
        return Tuning(unit, pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS))
    per_play = typical if settings.confidence in ("plays", "linear") else 1  # there α multiplies the raw count
    alphas = [alpha / per_play for alpha in ALPHAS] if settings.alpha is None else [settings.alpha]
    penalties = PENALTIES if settings.regularization is None else [settings.regularization]

    def at(point: Point) -> dict[str, Any]:
        return {"alpha": alphas[point.alpha], "regularization": penalties[point.penalty]}

    best = Point(ALPHAS.index(FIRST_ALPHA) if settings.alpha is None else 0, 0)
    if settings.regularization is None:
        weights = confidence(settings.model_copy(update=unit | at(best)), plays)(plays)
        best = Point(best.alpha, _first_penalty(weights))
        del weights
    seed_of_fits = derive(seed, "tuning")
    train, validation = split(held_out(log, test, seed)[0], VALIDATION, seed_of_fits)
    users = np.count_nonzero(np.diff(validation.indptr))

    def ndcg(point: Point) -> np.ndarray:
        model = fit_als(settings.model_copy(update=unit | at(point)), train, seed_of_fits)
        return recall_and_ndcg(model.recommend(train, LIST_LENGTH, False, seed_of_fits), validation, LIST_LENGTH)[1]

    if users < MIN_GROUP:
        scores, note = {best: np.nan}, TOO_SMALL
    else:
        best, scores, note = climb(ndcg, best, Point(len(alphas), len(penalties)))
    rows = [
        at(point) | {"ndcg": score, "users": users, "chosen": point == best, "note": note if point == best else ""}
        for point, score in scores.items()
    ]
    return Tuning(unit | at(best), pd.DataFrame(rows))


def climb(score: Callable[[Point], np.ndarray], here: Point, sizes: Point) -> tuple[Point, dict[Point, float], str]:
    """The top, the mean `score` of each point that was tried, and a note if the top may not have been seen.

    It moves to the best neighbour that is clearly better, user by user. Settings along the ridge can be equally
    accurate and yet differ in exposure, so following the noise would let the seed decide the findings.
    """
    scores = {here: score(here)}
    for _ in range(MOST_MOVES):
        near = [Point(here.alpha + up, here.penalty + along) for up, along in MOVES]
        near = [point for point in near if 0 <= point.alpha < sizes.alpha and 0 <= point.penalty < sizes.penalty]
        scores |= {point: score(point) for point in near if point not in scores}
        better = [p for p in near if _is_clearly_better(scores[p], scores[here])]
        if not better:
            break
        here = max(better, key=lambda point: scores[point].mean())
    at_an_end = any(size > 1 and place in (0, size - 1) for place, size in zip(here, sizes, strict=True))
    return here, {point: values.mean() for point, values in scores.items()}, UNFINISHED if better or at_an_end else ""


def _is_clearly_better(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return direction(mean_interval(ours - theirs, "gain", FRACTION_CHANGE, tests=len(MOVES)), "gain") > 0


def _first_penalty(weights: csr_array) -> int:
    """The place of λ = 30, or of a lower one on a small log.

    A λ above the largest singular value of the confidences shrinks all factors to 0, and a sixth of it leaves
    room for several tastes.
    """
    items = np.ones(weights.shape[1], np.float32)
    for _ in range(4):  # power iteration
        audience = weights @ (items / (np.linalg.norm(items) or 1))
        largest = float(np.linalg.norm(audience))
        items = (audience / (largest or 1)) @ weights
    return max(0, int(np.searchsorted(PENALTIES, min(FIRST_PENALTY, largest / 6), side="right")) - 1)
