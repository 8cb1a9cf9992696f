"""The table `list_funnel`: what each step left of the served lists, and how much of that has plays."""

import numpy as np
import pandas as pd

from recaudit.data.log import Log
from recaudit.data.reader.stages import Stage
from recaudit.data.slates import Slates

WITH_HISTORY, WITH_PLAYS = "of these, the user has plays", "of these, the item has plays"


def list_funnel(stages: list[Stage], note: str, shown: Slates, k: int | None, log: Log) -> pd.DataFrame:
    """`shown` has the log's codes, and higher ones for the users and items that it lacks."""
    n_items, filled = int(shown.items.max()) + 1, shown.lengths > 0
    slots = shown.per_item(n_items)

    def counts(slates: np.ndarray, of_items: np.ndarray) -> tuple[int, int, int]:
        users = 0 if shown.owners is None else np.count_nonzero(np.bincount(shown.owners[slates]))
        return int(users), int(np.count_nonzero(of_items)), int(of_items.sum())

    steps = [(stage.step, len(stage.users), len(stage.items), stage.rows) for stage in stages]
    if k is not None:
        steps.append((f"cut to {k} per slate", *counts(filled, slots)))
    if len(log.items):
        if shown.owners is not None:
            known = filled & (shown.owners < len(log.users))
            steps.append((WITH_HISTORY, *counts(known, shown.per_item(n_items, known))))
        has_plays = (np.arange(n_items) < len(log.items)).astype(np.float32)
        steps.append((WITH_PLAYS, *counts(shown.means(has_plays[:, None])[:, 0] > 0, slots * has_plays)))
    steps.append(("audited", *counts(filled, slots)))
    funnel = pd.DataFrame(steps, columns=["step", "users", "items", "rows"]).assign(note="")
    funnel.loc[0, "note"] = note
    return funnel
