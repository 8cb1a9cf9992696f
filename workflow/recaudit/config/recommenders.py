"""The systems under audit."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from recaudit.config.base import Settings
from recaudit.config.tables import Column, InteractionsFile, UserItemFile

Method = Literal["popularity", "calibration", "providers"]
Confidence = Literal["relative", "plays", "linear", "log", "bm25"]
Strength = Annotated[float, Field(ge=0, le=1)]


class Rerank(Settings):
    """Re-ranks a longer list of candidates down to k."""

    method: Method
    """Penalise popular items, match the user's styles, or lift providers who have had little exposure."""
    strength: Strength = 0.5
    """0 keeps the recommender's order, and 1 ignores it."""
    candidates: int = Field(default=100, ge=2, le=2000)
    """The length of the list to choose from."""


class System(Settings):
    """Keys that every recommender takes."""

    repeats: bool = True
    """May an item that the user has heard be recommended?"""
    rerank: Rerank | None = None
    """A remedy to wrap round the recommender."""


class Als(System):
    """`kind: als`: implicit-feedback matrix factorisation (Hu, Koren and Volinsky 2008), tuned on the log.

    The music paper's model is `{kind: als, confidence: plays, alpha: 1, regularization: 0.01}`.
    """

    kind: Literal["als"] = "als"
    factors: int = Field(default=64, ge=1, le=1024)
    """Latent dimensions."""
    iterations: PositiveInt = 15
    """Passes over users and items, each of 3 conjugate-gradient steps."""
    confidence: Confidence = "relative"
    """For r plays: 1 + alpha × ln(1 + r / `typical_plays`), alpha × r, 1 + alpha × r, 1 + alpha × ln(1 + r), or
    alpha × BM25. Only the first is free of the counts' unit."""
    alpha: PositiveFloat | None = None
    """The scale of the confidence. Default: tuned on the log."""
    regularization: float | None = Field(default=None, ge=0)
    """The L2 penalty. Default: tuned on the log."""
    typical_plays: PositiveFloat | None = None
    """The unit of `relative` confidence, and a walker's plays of an item. Default: the median count of the audited
    log, or 1 for another confidence with both `alpha` and `regularization` set."""
    solver: Literal["fast", "implicit"] = "fast"
    """`implicit` trains with the stock library, and scores every item for every user."""

    @property
    def is_settled(self) -> bool:
        """Whether it leaves nothing to be found from the log."""
        has_unit = self.confidence != "relative" or self.typical_plays is not None
        return has_unit and self.alpha is not None and self.regularization is not None


class PaperAls(Als):
    """The paper's model. It takes the keys of ALS, but nothing is tuned."""

    confidence: Confidence = "plays"
    """As for ALS."""
    alpha: PositiveFloat = 1.0
    """The scale of the confidence."""
    regularization: float = Field(default=0.01, ge=0)
    """The L2 penalty."""
    typical_plays: PositiveFloat = 1.0
    """The unit of `relative` confidence."""


class Bpr(System):
    """`kind: bpr`: implicit's Bayesian personalised ranking, on one thread so that it is reproducible."""

    kind: Literal["bpr"]
    factors: int = Field(default=64, ge=1, le=1024)
    """Latent dimensions."""
    iterations: PositiveInt = 100
    """Epochs."""
    learning_rate: PositiveFloat = 0.01
    """The step size."""
    regularization: float = Field(default=0.01, ge=0)
    """The L2 penalty."""


class Knn(System):
    """`kind: knn`: implicit's item-to-item cosine neighbours, on who heard what."""

    kind: Literal["knn"]
    neighbours: PositiveInt = 20
    """Neighbours kept per item."""


class Baseline(System):
    """`kind: popular` (most listeners), `random` (uniform) or `neutral` (drawn by the user's utility)."""

    kind: Literal["popular", "random", "neutral"]


class Plugin(System):
    """`kind: python`: your own class, with `fit(plays, seed)` and `scores(users)`."""

    kind: Literal["python"]
    path: str
    """The Python file. It is run as code, so use only files that you trust."""
    name: str = "Recommender"
    """The class in it."""
    options: dict[str, Any] = {}
    """Keyword arguments for the class."""


class Served(System, UserItemFile):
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


Model = Als | Bpr | Knn | Baseline | Plugin
Recommender = Annotated[Model | Served, Field(discriminator="kind")]


def fit_settings(model: Recommender) -> dict[str, Any]:
    """All that decides a fit. The other keys decide only how lists are made from it."""
    return model.model_dump(mode="json", exclude={"repeats", "rerank"})


def first_fitted_alike(model: Recommender, among: Mapping[str, Recommender]) -> str:
    return next(name for name, other in among.items() if fit_settings(other) == fit_settings(model))


def needs_tuning(model: Recommender) -> bool:
    return isinstance(model, Als) and not model.is_settled


class Remedies(Settings):
    """The trade-off between exposure and accuracy, over the strength of each re-ranker."""

    recommender: str | None = None
    """Default: the first one other than `lists` and the baselines."""
    methods: list[Method] = ["popularity", "calibration", "providers"]
    """Empty: no remedies. `calibration` is left out without tags."""
    strengths: list[Strength] = [0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0]
    """Strength 0 is always added."""
    candidates: int = Field(default=100, ge=2, le=2000)
    """The length of the list to choose from. Default: 100, or twice k if that is more."""
    loop_strength: Strength | None = None
    """Also run each method at this strength in the loop, beside the recommender's first scenario."""
