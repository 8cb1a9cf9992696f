"""Users who take items in proportion to their utility (Horta Ribeiro et al. 2023)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recaudit.users.model import UserModel

if TYPE_CHECKING:
    from recaudit.data.dataset import Dataset
    from recaudit.data.slates import Slates


def choose(data: Dataset, shown: Slates, picks: int, seed: int) -> Slates:
    return shown.pick(data.tastes.utility.of(shown), picks, seed)


MODEL = UserModel(choose, "pick by taste")
