"""The loop's tables, from the measures of all scenarios and replicates."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from recaudit.compute.tabular import stacked
from recaudit.config.config import Findings
from recaudit.studies.loop import amplification, trends


def feedback_tables(
    stretches: Iterable[tuple[int, Any]], plan: list[dict[str, Any]], rounds: int, items: pd.DataFrame, limits: Findings
) -> dict[str, pd.DataFrame]:
    """`stretches` holds what `run_rounds` has recorded, each with its replicate and in the order of the rounds."""
    by_scenario: dict[str, list[tuple[int, Any]]] = {row["scenario"]: [] for row in plan}
    for replicate, together in stretches:
        for scenario, parts in together.items():
            by_scenario[scenario].append((replicate, parts))
    recorded = {
        (scenario, replicate, at): parts
        for scenario, its in by_scenario.items()
        for at, (replicate, parts) in enumerate(its)
    }
    measures = {}
    for name in ("measures", "rounds", "tracked", "styles"):
        table = stacked({key: parts[name] for key, parts in recorded.items()}, "scenario", "replicate", "stretch")
        measures[name] = table[table["round"] <= rounds].drop(columns="stretch").reset_index(drop=True)
    settled = {scenario: parts["settled"] for (scenario, _, _), parts in recorded.items()}
    scenarios = pd.json_normalize([row | settled[row["scenario"]] for row in plan], sep="_")
    scenarios = scenarios.drop(columns="rerank", errors="ignore")
    for column in scenarios.columns[scenarios.dtypes == "object"]:
        scenarios[column] = scenarios[column].map(str, na_action="ignore").astype("str")
    tracked = measures["tracked"]
    named = items.iloc[tracked["item"]]
    styles = amplification.against_neutral(measures["styles"], scenarios)
    return {
        "scenarios": scenarios,
        "feedback_measures": measures["measures"],
        "feedback_rounds": measures["rounds"],
        "feedback_curves": trends.curves(measures["rounds"], scenarios),
        "feedback_trends": trends.trends(measures["rounds"], scenarios, limits),
        "tracked_items": tracked.assign(item=named["item"].array, title=named["title"].array),
        "style_amplification": styles,
        "style_curves": amplification.curves(styles),
        "style_findings": amplification.findings(styles, limits),
    }
