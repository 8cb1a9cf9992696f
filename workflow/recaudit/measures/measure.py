"""`Measure`: figures of some slates, with the words for them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates

ByGroup = dict[tuple[str, str], float]  # by grouping and group
Value = float | np.ndarray | ByGroup  # an array has a number for each slate


class Wording(NamedTuple):
    """For the report, which puts the log's own noun in place of `{artist}`."""

    label: str
    meaning: str


@dataclass(frozen=True)
class Measure:
    compute: Callable[[Dataset, Slates], Mapping[str, Value]]  # figures that share their work come together
    wording: Mapping[str, Wording]  # of each of those figures
    of_histories: bool = False  # it would tell what a few users have heard, so it needs enough of them
    of_mirror: bool = True  # it is taken of mirror lists too
    follows_the_log: bool = False  # in the loop it gets the log as it has grown, and not as it was audited
