"""A user's own class. `plugins/recommender.py` runs it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from recaudit.config.code import Code
from recaudit.recommenders.kind import Kind

if TYPE_CHECKING:
    from recaudit.data.dataset import Dataset
    from recaudit.recommenders.model import Model, Saved


class Python(Code, Kind):
    """`kind: python`: your own class, with `fit(plays, seed)` and `scores(users)`. It takes the keys of a plug-in."""

    kind: Literal["python"]
    name: str = "Recommender"
    """The class in the file."""

    def fit(self, data: Dataset, seed: int) -> Model:
        from recaudit.plugins.recommender import OwnModel

        return OwnModel.fit(self, self._name, data, seed)

    def load(self, saved: Saved, data: Dataset, seed: int) -> Model:
        from recaudit.plugins.recommender import OwnModel

        return OwnModel.load(self, self._name, saved, data) or self.fit(data, seed)

    @property
    def plugins(self) -> list[Code]:
        return [self, *super().plugins]


KIND = Python
