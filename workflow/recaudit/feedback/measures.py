"""What is measured in each round, both of what was shown and of what was consumed."""

from collections import defaultdict

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.data.log import item_plays, listeners
from recaudit.data.tastes import Tastes
from recaudit.lists import Lists
from recaudit.metrics.concentration import summary
from recaudit.stats import MIN_GROUP

TRACKED = 4  # the most played items, as in Ferraro et al.'s Figure 3


class Measures:
    def __init__(self, plays: csr_array, tastes: Tastes, artist_of: np.ndarray) -> None:
        self.tastes, self.artist_of = tastes, artist_of
        self.tracked = np.argsort(-item_plays(plays), kind="stable")[:TRACKED]
        self.listeners = listeners(plays)[self.tracked]
        self.relative_utility = tastes.utility.relative()
        self.parts: dict[str, list[pd.DataFrame]] = defaultdict(list)

    def record(self, number: int, shown: Lists, consumed: Lists) -> None:
        of_shown = summary(shown, self.artist_of)
        of_consumed = of_shown if consumed is shown else summary(consumed, self.artist_of)
        row = of_shown | {f"consumed_{name}": value for name, value in of_consumed.items()}
        self.parts["rounds"].append(pd.DataFrame({"round": [number]} | row | {"list_length": shown.lengths.mean()}))
        reached = np.bincount(shown.items, minlength=len(self.artist_of))[self.tracked]
        tracked = {"item": self.tracked, "users_reached": reached, "original_listeners": self.listeners}
        self.parts["tracked"].append(pd.DataFrame({"round": number} | tracked))
        self.parts["styles"].append(self._styles(number, shown, consumed))

    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: pd.concat(parts, ignore_index=True) for name, parts in self.parts.items()}

    def _styles(self, number: int, shown: Lists, consumed: Lists) -> pd.DataFrame:
        """Each style's mean share over all users, and over its own fans. Users with no list are left out."""
        tastes, n_styles = self.tastes, len(self.tastes.names)
        served = (shown.lengths > 0) & (consumed.lengths > 0)
        favourite = tastes.favourite[served]
        users = np.append(np.full(n_styles, served.sum()), np.bincount(favourite, minlength=n_styles))

        def means(shares: np.ndarray) -> np.ndarray:
            shares = shares if served.all() else shares[served]
            own = np.bincount(favourite, shares[np.arange(len(shares)), favourite], n_styles)
            return 100 * np.append(np.einsum("uq->q", shares, dtype=np.float64), own) / np.maximum(users, 1)

        recommended = means(tastes.utility.shares(shown))
        table = {
            "round": number,
            "group": np.repeat(["all", "fans"], n_styles),
            "style": tastes.names * 2,
            "users": users,
            "recommended_pct": recommended,
            "consumed_pct": recommended if consumed is shown else means(tastes.utility.shares(consumed)),
            "relative_utility_pct": means(self.relative_utility),
            "taste_pct": means(tastes.utility.of_user),
        }
        others = served.sum() - users  # all users less the fans would give these away
        return pd.DataFrame(table)[(users >= MIN_GROUP) & ((others == 0) | (others >= MIN_GROUP))]
