"""Other fits of a model. Who gains most under one fit can be chance, so findings must hold in all."""

import numpy as np
from scipy.sparse import csr_array

from recaudit.config.recommenders import Recommender
from recaudit.recommenders.kinds import build, serve
from recaudit.recommenders.protocol import Context
from recaudit.seeds import round_seed


def refit_slots(settings: Recommender, context: Context, plays: csr_array, k: int, fits: int, seed: int) -> np.ndarray:
    """The slots that each item gets, with a row per fit from the second on. Fit n is round 1 of replicate n."""
    model, slots = build(settings, context), np.empty((fits - 1, plays.shape[1]), np.int64)
    for fit, row in enumerate(slots, start=2):
        chance = round_seed(seed, replicate=fit)
        model.fit(plays, chance)
        row[:] = np.bincount(serve(model, settings, context, plays, k, chance).items, minlength=len(row))
    return slots
