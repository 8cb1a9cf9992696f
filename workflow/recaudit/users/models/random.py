"""Users who take any of the items, like an auditor's bot (Horta Ribeiro et al. 2023)."""

import recaudit
from recaudit.users.model import UserModel


def choose(data: "recaudit.Dataset", shown: "recaudit.Slates", picks: int, seed: int) -> "recaudit.Slates":
    return shown.pick(None, picks, seed)


MODEL = UserModel(choose, "pick at random")
