"""Users who take every item (Ferraro et al. 2019)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recaudit.users.model import UserModel

if TYPE_CHECKING:
    from recaudit.data.dataset import Dataset
    from recaudit.data.slates import Slates


def choose(data: Dataset, shown: Slates, picks: int, seed: int) -> Slates:
    return shown


MODEL = UserModel(choose, "accept all", takes_all=True)
