"""How much of what was shown was clicked, where a log of impressions says so."""

import numpy as np

from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.measures.measure import Measure, Value, Wording


def clicks(data: Dataset, slates: Slates) -> dict[str, Value]:
    if slates.clicks is None or not len(slates.items):
        return {}
    return {"click_pct": 100 * np.count_nonzero(slates.clicks) / len(slates.items)}


WORDING = Wording("Clicked (%)", "The share of the slots that were clicked.")
MEASURE = Measure(clicks, {"click_pct": WORDING}, of_histories=True, of_mirror=False)
