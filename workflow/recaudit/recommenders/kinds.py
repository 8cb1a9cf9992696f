"""The recommenders by `kind`. They are imported on demand, so a job depends only on the one that it runs."""

from importlib import import_module
from typing import Any

KINDS = {
    "als": ("recommenders.als", "AlternatingLeastSquares"),
    "bpr": ("recommenders.bpr", "PersonalisedRanking"),
    "knn": ("recommenders.knn", "ItemNeighbours"),
    "popular": ("recommenders.baselines", "Popular"),
    "random": ("recommenders.baselines", "Uniform"),
    "neutral": ("recommenders.baselines", "Neutral"),
    "python": ("recommenders.plugin", "UsersOwn"),
    "lists": ("recommenders.served", "ServedLists"),
}
FACTOR_KINDS = ("als", "bpr")  # trained by a rule of their own, and saved
RERANK = "recommenders.rerank"


def build(settings: Any, context: Any) -> Any:
    """A `protocol.Recommender`, without its re-ranker."""
    module, name = KINDS[settings.kind]
    return getattr(import_module(f"recaudit.{module}"), name)(settings, context)


def serve(model: Any, settings: Any, context: Any, plays: Any, k: int, seed: int, heard: Any = None) -> Any:
    """The lists of a model that has learnt from `plays`, through its re-ranker if it has one.

    Without repeats they leave out `heard`, which is `plays` unless given.
    """
    heard = plays if heard is None else heard
    if not (rerank := settings.rerank):
        return model.recommend(heard, k, settings.repeats, seed)
    candidates = model.recommend(heard, rerank.candidates, settings.repeats, seed)
    return import_module(f"recaudit.{RERANK}").rerank(candidates, rerank, context, plays, k, seed)


def modules(settings: Any) -> list[str]:
    return [KINDS[settings.kind][0], *([RERANK] if settings.rerank else [])]


def needs_catalogue(settings: Any) -> bool:
    """Whether its lists depend on tags or artists, and not on the plays alone."""
    return settings.kind == "neutral" or (settings.rerank is not None and settings.rerank.method != "popularity")
