"""Users who draw from their own audited history, in proportion to their plays and with replacement."""

import recaudit
from recaudit.users.model import UserModel


def choose(data: "recaudit.Dataset", shown: "recaudit.Slates", picks: int, seed: int) -> "recaudit.Slates":
    return data.histories.pick(data.plays.data, picks, seed, distinct=False)


MODEL = UserModel(choose, "ignore the lists", controls=(), ignores_lists=True)
