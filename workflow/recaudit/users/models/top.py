"""Users who always take the first items: position bias at its strongest, with nothing left to chance."""

import recaudit
from recaudit.users.model import UserModel


def choose(data: "recaudit.Dataset", shown: "recaudit.Slates", picks: int, seed: int) -> "recaudit.Slates":
    return shown.where(shown.places <= picks)


MODEL = UserModel(choose, "take the first items")
