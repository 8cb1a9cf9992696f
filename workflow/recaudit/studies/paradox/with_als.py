"""The same burn-in and true utilities, but with the walks served by ALS."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.compute.seeds import derive, generator
from recaudit.config.paradox import Population
from recaudit.data.utility import Utility
from recaudit.recommenders.als.model import fit_als
from recaudit.recommenders.kinds.als import Als
from recaudit.studies.paradox.utility import utility
from recaudit.studies.paradox.world import both_simulations, burn_in
from recaudit.studies.walks.walk import folded, walk


def simulate_with_als(population: Population, als: Als, seed: int, worlds: Iterable[int]) -> pd.DataFrame:
    utilities = utility(population)
    return pd.concat([_one_world(population, utilities, als, seed, world) for world in worlds], ignore_index=True)


def _one_world(population: Population, utilities: Utility, als: Als, seed: int, world: int) -> pd.DataFrame:
    rng, n_topics = generator(seed, "world", world), len(population.topics)
    log = csr_array(burn_in(population, utilities, rng).by_user[:, : sum(population.eta)], dtype=np.float32)
    slates = folded(fit_als(als, log, derive(seed, "als", world)), log, population.v, als.typical_plays)

    def walker(users: np.ndarray, start: np.ndarray, choosing: bool) -> np.ndarray:
        # Scaled by each user's best topic, so that float32 can hold the smallest utilities.
        tastes = utilities.of_user[users] / utilities.of_user[users].max(axis=1, keepdims=True)
        way, by_start = "choosing" if choosing else "blind", np.eye(n_topics)[start]
        walkers = replace(utilities, of_user=tastes.astype(np.float32))
        steps = walk(slates, walkers, start, way, population.steps, derive(seed, way, world))
        return np.einsum("ws,tkwq->kstq", by_start, np.array(list(steps)))

    return both_simulations(population, utilities, walker, rng).assign(world=world)
