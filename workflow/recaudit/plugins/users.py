"""A user's model of users says what is taken, and we check that it can be."""

from functools import partial

import recaudit
from recaudit.config.code import Code
from recaudit.plugins.plugin import Joint, Plugin
from recaudit.users.model import UserModel

JOINT = Joint("Users", {"choose": "data, shown, picks, seed"})


def own_users(code: Code) -> UserModel:
    return UserModel(partial(_choose, code), f"follow “{code}”", follows_the_log=True)


def own_label(code: Code) -> str:
    """The plug-in's own, which only a job that may load it can know."""
    return Plugin(code, JOINT).text("label", own_users(code).label)


def _choose(code: Code, data: "recaudit.Dataset", shown: "recaudit.Slates", picks: int, seed: int) -> "recaudit.Slates":
    import numpy as np

    from recaudit.data.slates import Slates

    plugin = Plugin(code, JOINT)
    taken = plugin.call(data, shown, picks, seed)
    if not isinstance(taken, Slates):
        marks = np.asarray(plugin.in_order(taken))
        if marks.dtype != bool or marks.shape != shown.items.shape:
            raise plugin.fail(
                f"choose must give True or False for each of the {len(shown.items):,} shown.items, or Slates such as "
                f"shown.pick gives. It gave shape {marks.shape} and type {marks.dtype}."
            )
        taken = shown.where(marks)
    if not taken.is_sound(*data.plays.shape):
        raise plugin.fail("the Slates that choose gives must have one row for each user, and hold rows of data.items.")
    if (most := taken.lengths.max()) > picks:
        raise plugin.fail(
            f"a user took {most} items, but the scenario's picks is {picks}, which is what its controls take. "
            "Take fewer, or raise picks."
        )
    return Slates(np.asarray(taken.indptr, np.int64), np.asarray(taken.items, np.int32), taken.given_ranks)
