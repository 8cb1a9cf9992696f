"""Users who draw from their own audited history, in proportion to their plays and with replacement."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recaudit.users.model import UserModel

if TYPE_CHECKING:
    from recaudit.data.dataset import Dataset
    from recaudit.data.slates import Slates


def choose(data: Dataset, shown: Slates, picks: int, seed: int) -> Slates:
    return data.histories.pick(data.plays.data, picks, seed, distinct=False)


MODEL = UserModel(choose, "ignore the lists", controls=(), ignores_lists=True)
