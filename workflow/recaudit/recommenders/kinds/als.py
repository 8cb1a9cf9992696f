"""Alternating least squares. Its model, solver and tuning are in `recommenders/als/`."""

from typing import Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

import recaudit
from recaudit.recommenders.kind import Kind, Saved, Tuning

Confidence = Literal["relative", "plays", "linear", "log", "bm25"]


class Als(Kind):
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

    has_factors = folds_in = True

    def fit(self, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        from recaudit.recommenders.als.model import fit_als

        return fit_als(self, data.plays, seed)

    def load(self, saved: Saved, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        from recaudit.recommenders.als.model import AlsModel

        return AlsModel(**saved, settings=self)

    def tune(self, data: "recaudit.Dataset", test: Any, seed: int) -> Tuning:
        from recaudit.recommenders.als.tuning import tune

        return tune(self, data.log, test, seed)

    @property
    def needs_tuning(self) -> bool:
        lacks_unit = self.confidence == "relative" and self.typical_plays is None
        return lacks_unit or self.alpha is None or self.regularization is None

    @property
    def passes(self) -> float:
        return (20 if self.solver == "implicit" else 1) * self.iterations * max(1, self.factors / 64) ** 1.3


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


KIND = Als
