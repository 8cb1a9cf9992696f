"""Providers, styles, attributes and popularity bands are all one thing: groups that share out some rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

UNKNOWN = "(unknown)"


@dataclass(frozen=True)
class Grouping:
    """Of items or of users. A row's credit sums to 1 over its groups, or to 0 if it is in none."""

    names: Sequence[str]
    membership: csr_array  # rows × groups
    users_alike: bool = False  # in its shares, a short list weighs as much as a long one

    @classmethod
    def of(cls, names: Sequence[str], codes: np.ndarray, users_alike: bool = False) -> "Grouping":
        """With each row wholly in one group, or at −1 in none."""
        rows = np.flatnonzero(codes >= 0)
        membership = csr_array((np.ones(len(rows)), (rows, codes[rows])), shape=(len(codes), len(names)))
        return cls(names, membership, users_alike)

    @classmethod
    def by(cls, attribute: pd.Series) -> "Grouping":
        """The rows with no value are the first group."""
        return cls.of([UNKNOWN, *attribute.cat.categories], attribute.cat.codes.to_numpy(np.int64) + 1)

    @cached_property
    def filled(self) -> list[int]:
        """The groups that have any row."""
        return np.unique(self.membership.indices).tolist()

    @property
    def codes(self) -> np.ndarray:
        """The group of each row, where each is wholly in one."""
        assert self.membership.nnz == self.membership.shape[0]
        return self.membership.indices.astype(np.int64)
