"""`UserModel`: how one kind of user responds to a list."""

from collections.abc import Callable
from dataclasses import dataclass

import recaudit

CONTROLS = ("neutral", "organic", "replay", "stale")  # docs/method.md says what each answers


@dataclass(frozen=True)
class UserModel:
    # From the data, what is shown, the picks and a seed, to what is taken.
    choose: "Callable[[recaudit.Dataset, recaudit.Slates, int, int], recaudit.Slates]"
    label: str  # completes "users ..." in the report
    controls: tuple[str, ...] = CONTROLS
    takes_all: bool = False  # so `picks` is k
    ignores_lists: bool = False  # so the log grows alike under any recommender
    follows_the_log: bool = False  # it gets the log as it has grown, and not as it was audited
