"""`UserModel`: how one kind of user responds to a list."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recaudit.data.dataset import Dataset
    from recaudit.data.slates import Slates

CONTROLS = ("neutral", "organic", "replay", "stale")  # docs/method.md says what each answers


@dataclass(frozen=True)
class UserModel:
    choose: Callable[[Dataset, Slates, int, int], Slates]  # from the data, what is shown, the picks and a seed
    label: str  # completes "users ..." in the report
    controls: tuple[str, ...] = CONTROLS
    takes_all: bool = False  # so `picks` is k
    ignores_lists: bool = False  # so the log grows alike under any recommender
    follows_the_log: bool = False  # it gets the log as it has grown, and not as it was audited
