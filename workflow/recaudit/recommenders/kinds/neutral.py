"""Slates that follow taste, and nothing else."""

from typing import Literal

import recaudit
from recaudit.recommenders.kind import Kind


class Neutral(Kind):
    """`kind: neutral`: a baseline that draws from the whole catalogue by the user's utility."""

    kind: Literal["neutral"]

    is_baseline, is_saved, learns, needs_tastes = True, False, False, True

    def fit(self, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        from recaudit.recommenders.model import Drawn

        return Drawn(data.tastes.utility)


KIND = Neutral
