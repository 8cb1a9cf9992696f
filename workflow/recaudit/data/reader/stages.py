"""The account that a table gives of its rows, for the funnels."""

from dataclasses import dataclass

import pandas as pd

BAD_ROWS = "bad rows left out"


@dataclass(frozen=True)
class Stage:
    """What was left after a step of reading."""

    step: str
    rows: int
    users: pd.Index
    items: pd.Index
