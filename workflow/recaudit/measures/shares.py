"""Each group's share of the slots. `studies/exposure/gains.py` holds these against the mirror lists."""

from collections.abc import Mapping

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
    if not grouping.users_alike:
        return np.ones(len(slates.lengths))
    if slates.counts is None:
        return 1 / np.maximum(slates.lengths, 1)
    return 1 / np.bincount(slates.rows, slates.counts, len(slates.lengths)).clip(np.finfo(np.float32).tiny)


def groupings(data: Dataset) -> dict[str, Grouping]:
    """Those that say anything."""
    return {name: grouping for name, grouping in data.item_groups.items() if name != "style" or data.has_tags}


def amounts(slates: Slates, of: Mapping[str, Grouping], per_item: np.ndarray | None = None) -> dict[str, np.ndarray]:
    """For each grouping, what its groups' shares are shares of. `per_item` is their slots, if those are at hand."""
    slots = {} if per_item is None else {False: per_item}  # by the way of weighing them
    for grouping in of.values():
        if grouping.users_alike not in slots:
            slots[grouping.users_alike] = slates.per_item(grouping.membership.shape[0], slot_weights(slates, grouping))
    return {name: slots[grouping.users_alike] @ grouping.membership for name, grouping in of.items()}


def shares(data: Dataset, slates: Slates) -> dict[str, Value]:
    """Not of artists, who are too many to have a row in every round."""
    found: ByGroup = {}
    few = {name: grouping for name, grouping in groupings(data).items() if name != "artist" and len(slates.items)}
    for name, by_group in amounts(slates, few).items():
        values = percent(by_group).tolist()
        found |= {(name, few[name].names[at]): values[at] for at in few[name].filled}
    return {"share_pct": found}


WORDING = Wording("Share (%)", "A group's part of the slots. For styles and popularity bands, each list weighs alike.")
MEASURE = Measure(shares, {"share_pct": WORDING}, of_mirror=False)
