"""Any items."""

from typing import Literal

import recaudit
from recaudit.recommenders.kind import Kind


class Random(Kind):
    """`kind: random`: a baseline for which every item is as likely as any other."""

    kind: Literal["random"]

    is_baseline, is_saved, learns = True, False, False

    def fit(self, data: "recaudit.Dataset", seed: int) -> "recaudit.Model":
        import numpy as np

        from recaudit.data.utility import Utility
        from recaudit.recommenders.model import Drawn

        users, items = (np.ones((count, 1), np.float32) for count in data.plays.shape)
        return Drawn(Utility(users, items, items))


KIND = Random
