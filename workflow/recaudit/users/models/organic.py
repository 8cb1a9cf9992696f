"""Users who draw from the whole catalogue by utility. With replacement, so that the mean is Equation 3 exactly."""

import recaudit
from recaudit.users.model import UserModel


def choose(data: "recaudit.Dataset", shown: "recaudit.Slates", picks: int, seed: int) -> "recaudit.Slates":
    return data.tastes.utility.draw(picks, seed, distinct=False)


MODEL = UserModel(choose, "ignore the lists", controls=(), ignores_lists=True)
