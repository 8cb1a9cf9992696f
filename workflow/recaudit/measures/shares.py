"""Each group's share of the slots. `studies/exposure/gains.py` holds these against the mirror lists."""

import numpy as np

from recaudit.data.dataset import Dataset
from recaudit.data.grouping import Grouping
from recaudit.data.slates import Slates
from recaudit.measures.measure import ByGroup, Measure, Value, Wording


def percent(amounts: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    totals = amounts.sum(axis=-1, keepdims=True)
    return 100 * amounts / np.where(totals > 0, totals, 1)


def slot_weights(slates: Slates, grouping: Grouping) -> np.ndarray:
    """What one slot of each slate counts for."""
    return 1 / np.maximum(slates.lengths, 1) if grouping.users_alike else np.ones(len(slates.lengths))


def shares(data: Dataset, slates: Slates) -> dict[str, Value]:
    """Not of artists, who are too many to have a row in every round."""
    found: ByGroup = {}
    slots: dict[bool, np.ndarray] = {}  # of each item, by the way of weighing them
    for name, grouping in data.item_groups.items():
        if name != "artist" and (name != "style" or data.has_tags) and len(slates.items):
            if grouping.users_alike not in slots:
                weights = np.repeat(slot_weights(slates, grouping), slates.lengths)
                slots[grouping.users_alike] = np.bincount(slates.items, weights, data.plays.shape[1])
            by_group = percent(slots[grouping.users_alike] @ grouping.membership).tolist()
            found |= {(name, grouping.names[at]): by_group[at] for at in grouping.filled}
    return {"share_pct": found}


WORDING = Wording("Share (%)", "A group's part of the slots. For styles and popularity bands, each list weighs alike.")
MEASURE = Measure(shares, {"share_pct": WORDING}, of_mirror=False)
