"""What is measured in each round, both of what was shown and of what was consumed."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from recaudit.compute.stats import MIN_GROUP
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.measures.collector import COLUMNS, Collector
from recaudit.measures.concentration import SPREAD

TRACKED = 4  # the most played items, as in Ferraro et al.'s Figure 3


class Record:
    def __init__(self, data: Dataset, measure: Collector) -> None:
        self.data, self.tastes, self.measure = data, data.tastes, measure
        self.tracked = np.argsort(-data.item_plays, kind="stable")[:TRACKED]
        self.relative_utility = data.tastes.utility.relative()
        self.rows: dict[str, list] = defaultdict(list)
        self.styles: list[pd.DataFrame] = []

    def add(self, number: int, log: Dataset, shown: Slates, consumed: Slates) -> None:
        """`log` is as it was when the lists were made."""
        of_shown = self.measure(log, replace(shown, taken=consumed))
        of_consumed = of_shown
        if consumed is not shown:
            of_consumed = self.measure(log, replace(consumed, time=shown.time, taken=consumed), of="consumed")
        for of, measured in {"shown": of_shown, "consumed": of_consumed}.items():
            self.rows["measures"] += [(number, of, *row) for row in measured.rows]
        self.rows["rounds"].append(
            {"round": number}
            | {name: of_shown.values[name] for name in SPREAD}
            | {f"consumed_{name}": of_consumed.values[name] for name in SPREAD}
            | {"list_length": of_shown.values["list_length"]}
        )
        reached = np.bincount(shown.items, minlength=self.data.plays.shape[1])
        self.rows["tracked"] += [(number, item, reached[item], self.data.item_listeners[item]) for item in self.tracked]
        self.styles.append(self._styles(number, shown, consumed))

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "measures": pd.DataFrame(self.rows["measures"], columns=["round", "of", *COLUMNS]),
            "rounds": pd.DataFrame(self.rows["rounds"]),
            "tracked": pd.DataFrame(
                self.rows["tracked"], columns=["round", "item", "users_reached", "original_listeners"]
            ),
            "styles": pd.concat(self.styles, ignore_index=True),
        }

    def _styles(self, number: int, shown: Slates, consumed: Slates) -> pd.DataFrame:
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
