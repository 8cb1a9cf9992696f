"""Slates that follow taste, and nothing else."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from recaudit.recommenders.kind import Kind

if TYPE_CHECKING:
    from recaudit.data.dataset import Dataset
    from recaudit.recommenders.model import Model


class Neutral(Kind):
    """`kind: neutral`: a baseline that draws from the whole catalogue by the user's utility."""

    kind: Literal["neutral"]

    is_baseline, is_saved, learns, needs_tastes = True, False, False, True

    def fit(self, data: Dataset, seed: int) -> Model:
        from recaudit.recommenders.model import Drawn

        return Drawn(data.tastes.utility)


KIND = Neutral
