"""Providers, styles, attributes and popularity bands are all one thing: groups that share out some rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

UNKNOWN = "(unknown)"
JOINED = "\u00a0+\u00a0"  # between the values of an attribute that share a row


def shared(rows: np.ndarray, groups: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """The membership in which each row's groups have equal parts of it. Group −1 is none."""
    rows, groups = rows[groups >= 0].astype(np.int32), groups[groups >= 0].astype(np.int32)
    membership = csr_array((np.ones(len(rows)), (rows, groups)), shape=shape)
    membership.data = np.repeat(1 / np.maximum(counts := np.diff(membership.indptr), 1), counts)
    return membership


@dataclass(frozen=True)
class Grouping:
    """Of items or of users. A row's credit sums to 1 over its groups, or to 0 if it is in none."""

    names: Sequence[str]
    membership: csr_array  # rows × groups
    users_alike: bool = False  # in its shares, a short list weighs as much as a long one

    @classmethod
    def of(cls, names: Sequence[str], codes: np.ndarray, users_alike: bool = False) -> "Grouping":
        """With each row wholly in one group, or at −1 in none."""
        return cls(names, shared(np.arange(len(codes)), codes, (len(codes), len(names))), users_alike)

    @classmethod
    def by(cls, attribute: pd.Series) -> "Grouping":
        """The rows with no value are the first group."""
        labels = pd.Series([UNKNOWN, *attribute.cat.categories], dtype="str")
        values = labels.str.split(JOINED, regex=False).explode()
        groups, names = pd.factorize(values)
        of_labels = shared(values.index.to_numpy(), groups, (len(labels), len(names)))
        return cls(list(names), of_labels[attribute.cat.codes.to_numpy(np.int64) + 1])

    @cached_property
    def filled(self) -> list[int]:
        """The groups that have any row."""
        return np.unique(self.membership.indices).tolist()

    @property
    def codes(self) -> np.ndarray:
        """The group of each row, where each is wholly in one."""
        assert self.membership.nnz == self.membership.shape[0]
        return self.membership.indices.astype(np.int64)
