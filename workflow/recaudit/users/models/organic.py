"""Users who draw from the whole catalogue by utility. With replacement, so that the mean is Equation 3 exactly."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recaudit.users.model import UserModel

if TYPE_CHECKING:
    from recaudit.data.dataset import Dataset
    from recaudit.data.slates import Slates


def choose(data: Dataset, shown: Slates, picks: int, seed: int) -> Slates:
    return data.tastes.utility.draw(picks, seed, distinct=False)


MODEL = UserModel(choose, "ignore the lists", controls=(), ignores_lists=True)
