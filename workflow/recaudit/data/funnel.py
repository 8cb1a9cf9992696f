"""The table `data_funnel`: what each filter left, how much of that each join reaches, and the audited data."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.data.log import Filtering, Log, listeners

SERVED_ONLY = "with those that were served and have no play"


def build_funnel(
    log: Log, filtering: Filtering, credit_as_read: csr_array, credit: csr_array, joins: dict[str, np.ndarray]
) -> pd.DataFrame:
    """`joins` marks the audited items that each join reaches."""
    survived, steps = filtering.survival["survived"].to_numpy(), filtering.steps
    steps = steps.assign(
        kind="filter",
        artists=[_distinct(credit_as_read, survived > step) for step in range(len(steps))],
        rows_lost=steps["rows"].shift(fill_value=steps["rows"].iloc[0]) - steps["rows"],
    )
    size = {"users": len(log.users), "items": len(log.items), "artists": credit.shape[1], "rows_lost": 0, "note": ""}
    audited = steps.iloc[-1:].assign(step="audited", kind="audited", **size)
    served = [audited.assign(step=SERVED_ONLY, kind="served")] if log.heard else []
    funnel = pd.concat([steps, *served, audited])
    funnel = funnel[["step", "kind", "users", "items", "artists", "rows", "rows_lost", "note"]]
    for step, items in joins.items():
        funnel = with_join(funnel, step, log, credit, items=items)
    return funnel.reset_index(drop=True)


def with_join(
    funnel: pd.DataFrame,
    step: str,
    log: Log,
    credit: csr_array,
    items: np.ndarray | None = None,
    users: np.ndarray | None = None,
    note: str = "",
) -> pd.DataFrame:
    """Adds a row before the last, for some items or some users. What a join misses stays in the audit."""
    rows = listeners(log.plays[users]) if items is None else listeners(log.plays) * items
    items = rows > 0 if items is None else items
    counts = {
        "users": np.count_nonzero(log.plays @ items.astype(np.float32) if users is None else users),
        "items": np.count_nonzero(items),
        "artists": _distinct(credit, items),
        "rows": rows.sum(),
        "rows_lost": log.plays.nnz - rows.sum(),
    }
    return _before_last(funnel, {"step": step, "kind": "join", "note": note, **counts})


def with_unplayed(funnel: pd.DataFrame, items: int, artists: int) -> pd.DataFrame:
    """Adds the items of the item table that were neither played nor served, and the artists who have no others."""
    counts = {"users": 0, "items": items, "artists": artists, "rows": 0, "rows_lost": 0}
    return _before_last(
        funnel, {"step": "in the item table but never played", "kind": "unplayed", "note": "", **counts}
    )


def _before_last(funnel: pd.DataFrame, row: dict[str, object]) -> pd.DataFrame:
    return pd.concat([funnel.iloc[:-1], pd.DataFrame([row]), funnel.iloc[-1:]], ignore_index=True)


def _distinct(credit: csr_array, items: np.ndarray) -> int:
    return int(np.count_nonzero(items.astype(float) @ credit))
