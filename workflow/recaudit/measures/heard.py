"""How much of a list is nothing new to its user."""

import numpy as np
from scipy.sparse import csr_array

from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.measures.measure import Measure, Value, Wording


def heard_pct(lists: Slates, plays: csr_array) -> float:
    """The share of the slots that hold an item which their user has already heard."""
    inside = lists.among(plays.shape[1])
    if not len(inside.items):
        return 0.0
    return 100 * np.count_nonzero(plays[inside.users, inside.items]) / len(lists.items)


def heard(data: Dataset, slates: Slates) -> dict[str, Value]:
    return {"heard_pct": slates.known * heard_pct(slates, data.plays)}


WORDING = Wording("Already heard (%)", "The share of the slots whose user has that item in the audited log.")
MEASURE = Measure(heard, {"heard_pct": WORDING}, of_histories=True, of_mirror=False)
