"""Users who take items in proportion to 1 / log₂(1 + rank)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recaudit.users.model import UserModel

if TYPE_CHECKING:
    from recaudit.data.dataset import Dataset
    from recaudit.data.slates import Slates


def choose(data: Dataset, shown: Slates, picks: int, seed: int) -> Slates:
    return shown.pick(shown.attention, picks, seed)


MODEL = UserModel(choose, "pick by position")
