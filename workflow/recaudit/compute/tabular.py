"""Puts tables of the same shape on top of each other."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd


def stacked(parts: Mapping[Any, pd.DataFrame], *keys: str, columns: Sequence[str] = ()) -> pd.DataFrame:
    """One table, with each part's key in the leading columns `keys`. With no parts, it has these `columns`."""
    if not parts:
        return pd.DataFrame(columns=[*keys, *columns], dtype="str")
    return pd.concat(parts, names=keys).reset_index(list(keys)).reset_index(drop=True)
