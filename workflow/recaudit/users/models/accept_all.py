"""Users who take every item (Ferraro et al. 2019)."""

import recaudit
from recaudit.users.model import UserModel


def choose(data: "recaudit.Dataset", shown: "recaudit.Slates", picks: int, seed: int) -> "recaudit.Slates":
    return shown


MODEL = UserModel(choose, "accept all", takes_all=True)
