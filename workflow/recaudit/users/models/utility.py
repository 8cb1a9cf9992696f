"""Users who take items in proportion to their utility (Horta Ribeiro et al. 2023)."""

import recaudit
from recaudit.users.model import UserModel


def choose(data: "recaudit.Dataset", shown: "recaudit.Slates", picks: int, seed: int) -> "recaudit.Slates":
    return shown.pick(data.tastes.utility.of(shown), picks, seed)


MODEL = UserModel(choose, "pick by taste")
