"""A user's own class. `plugins/recommender.py` runs it."""

from typing import Literal

import recaudit
from recaudit.config.code import Code
from recaudit.recommenders.kind import Kind, Saved


class Python(Code, Kind):
    """`kind: python`: your own class, with `fit(plays, seed)` and `scores(users)`. It takes the keys of a plug-in."""

    kind: Literal["python"]
    name: str = "Recommender"
    """The class in the file."""

    def fit(self, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        from recaudit.plugins.recommender import OwnModel

        return OwnModel(self, self._name, data, seed)

    def load(self, saved: Saved, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        from recaudit.plugins.recommender import OwnModel

        return OwnModel(self, self._name, data, seed, saved)

    @property
    def plugins(self) -> list[Code]:
        return [self, *super().plugins]


KIND = Python
