"""The shares of tags (Ferraro et al. 2019, Figure 1 and Table 1), by each way of counting them."""

import numpy as np
import pandas as pd

from recaudit.config.config import TagCounting
from recaudit.data.dataset import Dataset
from recaudit.errors import Answer, AuditError
from recaudit.measures.shares import percent
from recaudit.studies.exposure.gains import Comparison
from recaudit.studies.exposure.shares import listened, ranked


def tag_exposures(data: Dataset, shown: Comparison, counting: TagCounting) -> dict[str, pd.DataFrame]:
    """By rule: each tag's part of all that the plays, the lists and the mirror lists credit to tags."""
    weight = data.tags["weight"].to_numpy(np.float64)
    credits = {"once": np.ones(len(weight)), "weight": weight, "strong": 1.0 * (weight >= counting.min_weight)}
    if len(weight) and not credits[counting.rule].any():
        raise AuditError(
            f"No tag counts under the rule {counting.rule}, as the greatest weight is {weight.max():g}.",
            Answer({"tag_counting.rule": "once"}, "to count every tag"),
            *(
                [Answer({"tag_counting.min_weight": float(weight.max())}, "or less")]
                if counting.rule == "strong"
                else []
            ),
        )
    return {rule: _tag_exposure(data, shown, credit) for rule, credit in credits.items()}


def _tag_exposure(data: Dataset, shown: Comparison, credit: np.ndarray) -> pd.DataFrame:
    counted = data.tags[credit > 0]
    items, tags, credit = counted["item"].to_numpy(), counted["tag"].array, credit[credit > 0]

    def by_tag(of_item: np.ndarray) -> np.ndarray:
        return np.bincount(tags.codes, credit * of_item[items], len(tags.categories))

    shares = {
        "listened_pct": listened(by_tag(data.item_plays)),
        "recommended_pct": percent(by_tag(shown.slots)),
        "baseline_pct": percent(by_tag(shown.mirror.slots)) if shown.mirror else np.nan,
    }
    table = pd.DataFrame({"tag": tags.categories.astype("str")} | shares)[by_tag(np.ones(len(shown.slots))) > 0]
    return ranked(table.assign(gain_points=table["recommended_pct"] - table["baseline_pct"]))
