"""How far each user's list is from their own history. `history` and `listed` are slates × classes shares."""

import numpy as np

from recaudit.compute.threads import row_blocks
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.data.tastes import SMOOTHING
from recaudit.measures.measure import Measure, Value, Wording

AT_ONCE = 1 << 21  # slates, each of which takes several numbers for each style
RANGES = {"popularity_miscalibration": (0, 1), "style_miscalibration": (0, -np.log2(SMOOTHING))}


def kl_miscalibration(history: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """KL(p ‖ q̃) = Σ p log₂(p / q̃) in bits, with q̃ = (1 − α) q + α p (Steck 2018)."""
    return _kl(history, (1 - SMOOTHING) * listed + SMOOTHING * history)


def js_miscalibration(history: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """JS(p, q) = (KL(p ‖ m) + KL(q ‖ m)) / 2 with m = (p + q) / 2, in bits, so from 0 to 1.

    Over head, middle and tail it is the user popularity deviation of Abdollahpouri et al. (2021).
    """
    middle = (history + listed) / 2
    return (_kl(history, middle) + _kl(listed, middle)) / 2


def _kl(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    tiny = np.finfo(np.float32).tiny  # makes 0 log(0 / 0) = 0
    return np.einsum("uc,uc->u", p, np.log2((p + tiny) / (q + tiny)))


def by_style(data: Dataset, slates: Slates) -> dict[str, Value]:
    if not data.has_tags or not data.has_plays or slates.anonymous:
        return {}
    tastes, found = data.tastes, np.empty(len(slates.lengths), np.float32)
    for block in row_blocks(len(found), AT_ONCE):
        some = slates if len(found) <= AT_ONCE else slates.select(np.arange(block.start, block.stop), bare=True)
        past = data.before(some)
        history = past.means(tastes.membership, tastes.history, by_plays=True)
        found[block] = np.where(past.exists, kl_miscalibration(history, tastes.utility.shares(some)), np.nan)
    return {"style_miscalibration": found}


WORDING = Wording("Style miscalibration", "In bits: how far a list's mix of styles is from its user's.")
MEASURE = Measure(by_style, {"style_miscalibration": WORDING}, of_histories=True)
