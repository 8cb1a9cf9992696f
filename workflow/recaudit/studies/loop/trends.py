"""Concentration over the rounds, with 95% intervals over replicates: they cover seed variation only."""

import numpy as np
import pandas as pd

from recaudit.compute.stats import FRACTION, FRACTION_CHANGE, direction, summarise
from recaudit.config.config import Findings

METRICS = [f"{of}{m}" for of in ("", "consumed_") for m in ("artist_gini", "artist_coverage", "item_coverage")]
PARTNERS = {"minus_replay": "replay_control", "minus_stale": "stale_control", "minus_base": "base"}
GAPS = dict.fromkeys(PARTNERS, FRACTION_CHANGE)
FULL_ENOUGH = 0.95  # of round 1's list length; shorter lists look more concentrated, whatever the model does
NOT_JUDGED = ["one round", "lists ran short", "no interval"]


def counterpart(table: pd.DataFrame, partner: pd.Series, keys: list[str], column: str) -> np.ndarray:
    """For each row, `column` in the row of its scenario's partner that has the same keys; else NaN."""
    wanted = table[keys].assign(scenario=table["scenario"].map(partner).astype("str"))
    return wanted.merge(table[["scenario", *keys, column]], how="left")[column].to_numpy()


def _paired(rounds: pd.DataFrame, scenarios: pd.DataFrame) -> pd.DataFrame:
    """Replicates share their seeds across scenarios, so differences are taken within a replicate."""
    long = rounds.melt(["scenario", "replicate", "round"], METRICS, var_name="metric")
    plan, keys = scenarios.set_index("scenario"), ["replicate", "round", "metric"]
    for name, partner in PARTNERS.items():
        long[name] = long["value"] - counterpart(long, plan[partner], keys, "value")
    return long


def curves(rounds: pd.DataFrame, scenarios: pd.DataFrame) -> pd.DataFrame:
    """The table `feedback_curves`."""
    return summarise(_paired(rounds, scenarios), ["scenario", "metric", "round"], {"value": FRACTION} | GAPS)


def trends(rounds: pd.DataFrame, scenarios: pd.DataFrame, limits: Findings) -> pd.DataFrame:
    """The table `feedback_trends`: the last round against the first, its controls and its base."""
    long, keys, end = _paired(rounds, scenarios), ["scenario", "metric", "replicate"], rounds["round"].max()
    first = long[long["round"] == 1].set_index(keys)["value"].rename("first")
    last = long[long["round"] == end].rename(columns={"value": "last"}).join(first, on=keys)
    last["change"] = last["last"] - last["first"]
    table = summarise(last, keys[:2], {"first": FRACTION, "last": FRACTION, "change": FRACTION_CHANGE} | GAPS)
    length = rounds.groupby(["round", "scenario"])["list_length"].mean()
    sign = direction(table, "change")
    verdicts = {
        "one round": np.full(len(table), end == 1),
        "lists ran short": table["scenario"].map(length[end] < FULL_ENOUGH * length[1]),
        "no interval": table["change_low"].isna(),
        "no clear trend": sign == 0,
        "too small to count": table["change"].abs() < limits.min_points / 100,
        "rises": sign > 0,
    }
    return table.assign(trend=np.select(list(verdicts.values()), list(verdicts), "falls"))
