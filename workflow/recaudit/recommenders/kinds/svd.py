"""PureSVD (Cremonesi, Koren and Turrin 2010): with R the matrix of who heard what, the scores are R V Vᵀ."""

from typing import Literal

from pydantic import Field

import recaudit
from recaudit.recommenders.kind import Kind


class Svd(Kind):
    """`kind: svd`: PureSVD, the truncated singular value decomposition of who heard what. It is not tuned."""

    kind: Literal["svd"]
    factors: int = Field(default=16, ge=1, le=1024)
    """Singular vectors. At most one less than the users, and than the items, are used."""

    has_factors = True

    def fit(self, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        import numpy as np
        from scipy.sparse.linalg import svds
        from threadpoolctl import threadpool_limits

        from recaudit.recommenders.model import FactorModel

        heard = data.plays.sign().astype(np.float64)
        if rank := min(self.factors, min(heard.shape) - 1):
            with threadpool_limits(1, "blas"):  # its sums vary with more threads
                items = svds(heard, rank, v0=np.random.default_rng(seed).standard_normal(min(heard.shape)))[2].T
        else:
            items = np.ones((heard.shape[1], 1))
        return FactorModel(*(np.ascontiguousarray(factors, np.float32) for factors in (heard @ items, items)))


KIND = Svd
