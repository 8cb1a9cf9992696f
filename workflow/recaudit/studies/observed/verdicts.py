"""What a difference or a trend must pass to be a finding."""

import numpy as np
import pandas as pd

from recaudit.config.config import Findings
from recaudit.measures import concentration
from recaudit.studies.observed.estimates import SHARE

HISTORIES = "may be due to longer histories"
_AGAINST_HISTORIES = ["popularity_lift", "popularity_miscalibration", "style_miscalibration", "heard_pct"]


def tests_of(table: pd.DataFrame) -> np.ndarray:
    """Bonferroni's factor for each row. Measures, providers and other groups each get an equal part of the risk."""
    family = pd.Series(np.where(table["measure"] != SHARE, 0, np.where(table["grouping"] == "artist", 1, 2)))
    return family.nunique() * family.map(family.value_counts()).to_numpy()


def least(table: pd.DataFrame, level: pd.Series, limits: Findings) -> np.ndarray:
    """The smallest change from this level that counts, for each row."""
    relative = limits.min_relative * np.abs(level + (table["measure"] == "popularity_lift"))
    is_group = (table["measure"] == SHARE) & (table["grouping"] != "artist")
    is_spread = table["measure"].isin(concentration.MEASURE.wording)
    return np.where(is_spread, limits.min_points / 100, np.maximum(relative, is_group * limits.min_points))


def unless_histories_grow(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """Histories get longer with time, and that alone moves the measures which are held against them."""
    is_doubted = table["measure"].isin(_AGAINST_HISTORIES) & table[column].isin(["above", "below", "rises", "falls"])
    return table.assign(**{column: table[column].mask(is_doubted, HISTORIES)})
