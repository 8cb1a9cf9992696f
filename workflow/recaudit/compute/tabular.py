"""Puts tables of the same shape on top of each other."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def stacked(parts: Mapping[Any, pd.DataFrame], *keys: str) -> pd.DataFrame:
    """One table, with each part's key in the leading columns `keys`."""
    if not parts:
        return pd.DataFrame(columns=list(keys), dtype="str")
    return pd.concat(parts, names=keys).reset_index(list(keys)).reset_index(drop=True)
