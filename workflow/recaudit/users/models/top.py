"""Users who always take the first items: position bias at its strongest, with nothing left to chance."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recaudit.users.model import UserModel

if TYPE_CHECKING:
    from recaudit.data.dataset import Dataset
    from recaudit.data.slates import Slates


def choose(data: Dataset, shown: Slates, picks: int, seed: int) -> Slates:
    return shown.where(shown.places <= picks)


MODEL = UserModel(choose, "take the first items")
