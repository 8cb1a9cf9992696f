"""Popularity bias: how popular the listed items are, beside those of their users' histories."""

import numpy as np

from recaudit.data.dataset import Dataset
from recaudit.data.past import Past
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
    if not data.has_plays:
        return {}
    listed, past = slates.means(data.popularity.traits), data.before(slates)
    if past.is_blank:
        return {"popularity": listed[:, 0]}
    history, known = histories(data, past), past.exists
    lift = lift_terms(history[known, 0], listed[known, 0]).mean(dtype=np.float64) if known.any() else np.nan
    return {
        "popularity": listed[:, 0],
        "popularity_lift": lift,
        "popularity_miscalibration": np.where(known, js_miscalibration(history[:, 1:], listed[:, 1:]), np.nan),
    }


def histories(data: Dataset, past: Past) -> np.ndarray:
    """Slates × 4: the `Popularity.traits` of the items that each one's user had heard."""
    return past.means(data.popularity.traits, data.popularity.of_histories, by_plays=False)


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
