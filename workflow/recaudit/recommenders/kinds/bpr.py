"""implicit's Bayesian personalised ranking (Rendle et al. 2009)."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

import recaudit
from recaudit.recommenders.kind import Kind


class Bpr(Kind):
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

    has_factors = True

    def fit(self, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        from implicit.cpu.bpr import BayesianPersonalizedRanking
        from implicit.recommender_base import ModelFitError
        from scipy.sparse import csr_matrix

        from recaudit.recommenders.model import FactorModel, diverged

        options = self.model_dump(include={"factors", "iterations", "learning_rate", "regularization"})
        # With more threads its updates race, and no two runs agree.
        model = BayesianPersonalizedRanking(**options, num_threads=1, random_state=seed)
        try:
            model.fit(csr_matrix(data.plays), show_progress=False)
            return FactorModel(model.user_factors, model.item_factors)
        except (ModelFitError, FloatingPointError):
            raise diverged("lower learning_rate") from None

    @property
    def passes(self) -> float:
        return 20 * self.iterations * max(1, self.factors / 64)


KIND = Bpr
