"""Equation 1: what each topic's items are worth to each user."""

import numpy as np
from scipy.special import betaln

from recaudit.config.paradox import Population
from recaudit.data.utility import Utility


def beta_binomial(n: int, alpha: np.ndarray, beta: np.ndarray) -> np.ndarray:
    """The PMF at 0..n, one column per (α, β): C(n, i) B(i + α, n − i + β) / B(α, β)."""
    i = np.arange(n + 1)[:, None]
    log_choose = -np.log(n + 1) - betaln(i + 1, n - i + 1)
    return np.exp(log_choose + betaln(i + alpha, n - i + beta) - betaln(alpha, beta))


def topic_of(population: Population) -> np.ndarray:
    return np.repeat(np.arange(len(population.topics)), population.eta)


def utility(population: Population) -> Utility:
    """m(i, j) = γ × the PMF at user i, with the α, β and γ of j's topic."""
    alpha, beta = np.array(population.alpha, float), np.array(population.beta, float)
    factor = np.where(np.isin(population.topics, population.extremes), population.nicheness, 1)
    alpha, beta = np.where(alpha >= beta, factor * alpha, alpha), np.where(beta >= alpha, factor * beta, beta)
    membership = np.eye(len(population.topics), dtype=np.float32)[topic_of(population)]
    return Utility(
        np.array(population.gamma) * beta_binomial(population.users - 1, alpha, beta), membership, membership
    )
