"""Means over worlds with 95% intervals, and whether the paradox holds."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from recaudit.compute.stats import PERCENT, POINTS, finding, summarise
from recaudit.compute.tabular import stacked
from recaudit.config.config import Findings
from recaudit.config.paradox import Population
from recaudit.studies.paradox.utility import utility

SHARES = dict.fromkeys(["recommended_pct", "chosen_pct", "relative_utility_pct"], PERCENT)


def paradox_tables(
    worlds: Mapping[str, pd.DataFrame], populations: Mapping[str, Population], limits: Findings
) -> dict[str, pd.DataFrame]:
    keys = ["simulation", "start_topic", "step", "topic"]
    parts = {
        "paradox_scenarios": {name: _settings_table(populations[name]) for name in worlds},
        "paradox_shares": {name: summarise(table, keys, SHARES) for name, table in worlds.items()},
        "paradox_verdicts": {name: verdict(table, populations[name], limits) for name, table in worlds.items()},
        "paradox_utility": {name: _utility_table(populations[name]) for name in worlds},
    }
    return {table: stacked(by_scenario, "scenario") for table, by_scenario in parts.items()}


def verdict(worlds: pd.DataFrame, population: Population, limits: Findings) -> pd.DataFrame:
    """The paradox holds if both of its halves are findings, with intervals over worlds.

    1. Blind walks, from all starts, see more of the extreme topics at the last step than at the first.
    2. Users whose best topic is an extreme one choose it, over all steps, below its relative utility.
    """
    extreme = worlds[worlds["topic"].isin(population.extremes)]
    blind = extreme[extreme["simulation"] == 1].groupby(["step", "world"])["recommended_pct"].sum()
    first, last = (blind.loc[step] / len(population.topics) for step in (1, population.steps))
    own = extreme[(extreme["simulation"] == 2) & (extreme["topic"] == extreme["start_topic"])]
    chosen = own.groupby("world")[["chosen_pct", "relative_utility_pct"]].mean()
    per_world = pd.DataFrame({"blind_first_pct": first, "blind_last_pct": last, "blind_rise": last - first})
    per_world = per_world.join(
        chosen.assign(chosen_minus_utility=chosen["chosen_pct"] - chosen["relative_utility_pct"])
    )
    ranges = {column: PERCENT if column.endswith("_pct") else POINTS for column in per_world}
    table = summarise(per_world.assign(worlds=len(per_world)), ["worlds"], ranges)
    table["blind_rises"] = finding(table, "blind_rise", table["blind_first_pct"], limits) == "above"
    table["chosen_below"] = finding(table, "chosen_minus_utility", table["relative_utility_pct"], limits) == "below"
    holds = (table["blind_rises"] & table["chosen_below"]).astype("boolean")
    return table.assign(holds=holds.mask(table["blind_rise_low"].isna() | table["chosen_pct_low"].isna()))


def _settings_table(population: Population) -> pd.DataFrame:
    return pd.DataFrame([{key: ", ".join(map(str, v)) if isinstance(v, list) else v for key, v in population}])


def _utility_table(population: Population) -> pd.DataFrame:
    users, n_topics = population.users, len(population.topics)
    return pd.DataFrame(
        {
            "user": np.repeat(np.arange(1, users + 1), n_topics),
            "topic": population.topics * users,
            "items": population.eta * users,
            "utility": utility(population).of_user.ravel(),
        }
    )
