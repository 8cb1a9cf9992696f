"""Which styles are consumed above their relative utility, and whether that is the recommender's doing."""

import pandas as pd

from recaudit.compute.stats import PERCENT, POINTS, finding, summarise
from recaudit.config.config import Findings
from recaudit.studies.loop.trends import counterpart

SHARES = dict.fromkeys(["recommended_pct", "consumed_pct", "relative_utility_pct"], PERCENT)
DIFFERENCES = dict.fromkeys(["consumed_minus_utility", "recommended_minus_neutral", "consumed_minus_neutral"], POINTS)


def against_neutral(shares: pd.DataFrame, scenarios: pd.DataFrame) -> pd.DataFrame:
    """The table `style_amplification`, in percentage points.

    Users who choose by taste from a list that follows taste count it twice. So the recommender
    answers only for the difference from the same users under neutral slates.
    """
    neutral, keys = (scenarios.set_index("scenario")["neutral_control"], ["replicate", "round", "group", "style"])
    table = shares.assign(consumed_minus_utility=shares["consumed_pct"] - shares["relative_utility_pct"])
    for side in ("recommended", "consumed"):
        # Each side is first held against its own users' utility, in case some users got no list.
        excess = shares.assign(excess=shares[f"{side}_pct"] - shares["relative_utility_pct"])
        table[f"{side}_minus_neutral"] = excess["excess"] - counterpart(excess, neutral, keys, "excess")
    return table


def curves(amplification: pd.DataFrame) -> pd.DataFrame:
    """The table `style_curves`: per round, with intervals over replicates."""
    return summarise(amplification, ["scenario", "group", "style", "round"], SHARES | DIFFERENCES)


def findings(amplification: pd.DataFrame, limits: Findings) -> pd.DataFrame:
    """The table `style_findings`: means over all rounds, with intervals over replicates."""
    keys = ["scenario", "group", "style"]
    means = amplification.groupby([*keys, "replicate"], sort=False)[[*SHARES, *DIFFERENCES]].mean().reset_index()
    tests = max(1, len(means.drop_duplicates(["group", "style"])))
    table = summarise(means, keys, SHARES).merge(summarise(means, keys, DIFFERENCES, tests))
    neutral = table["consumed_pct"] - table["consumed_minus_neutral"]
    return table.assign(
        against_utility=finding(table, "consumed_minus_utility", table["relative_utility_pct"], limits),
        against_neutral=finding(table, "consumed_minus_neutral", neutral, limits),
    )
