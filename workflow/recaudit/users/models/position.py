"""Users who take items in proportion to 1 / log₂(1 + rank)."""

import recaudit
from recaudit.users.model import UserModel


def choose(data: "recaudit.Dataset", shown: "recaudit.Slates", picks: int, seed: int) -> "recaudit.Slates":
    return shown.pick(shown.attention, picks, seed)


MODEL = UserModel(choose, "pick by position")
