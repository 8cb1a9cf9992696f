"""Popularity bias: how popular the listed items are, beside those of their users' histories."""

import numpy as np

from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.measures.calibration import js_miscalibration
from recaudit.measures.measure import Measure, Value, Wording


def lift_terms(base: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """One term per user, whose mean is (GAP_list − GAP_base) / GAP_base. A GAP is the mean over users of the mean
    popularity of their items (Abdollahpouri et al. 2019). The terms vary as the delta method has it for a ratio.

    With histories as the base this is `popularity_lift`, and with mirror lists `excess_popularity_lift`.
    """
    level = base.mean(dtype=np.float64)
    ratio = listed.mean(dtype=np.float64) / level
    return ratio - 1 + (listed - ratio * base) / level


def popularity_bias(data: Dataset, slates: Slates) -> dict[str, Value]:
    listed, filled = data.popularity.traits(slates.matrix(data.plays.shape[1])), slates.lengths > 0
    history = slates.of_owners(data.popularity.of_histories)
    lift = lift_terms(history[filled, 0], listed[filled, 0]).mean(dtype=np.float64) if filled.any() else np.nan
    return {
        "popularity": listed[:, 0],
        "popularity_lift": lift,
        "popularity_miscalibration": js_miscalibration(history[:, 1:], listed[:, 1:]),
    }


MEASURE = Measure(
    popularity_bias,
    {
        "popularity": Wording("Popularity", "The fraction of all users who have heard a listed item."),
        "popularity_lift": Wording("Popularity lift", "1 means twice as popular as the users' whole histories."),
        "popularity_miscalibration": Wording(
            "Popularity miscalibration", "From 0 to 1: how far a list's mix of hits and rare items is from its user's."
        ),
    },
    of_histories=True,
)
