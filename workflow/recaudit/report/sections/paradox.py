"""The amplification paradox, and our values beside the published ones."""

import numpy as np
import pandas as pd

from recaudit.config.paradox import FIGURE2, Population
from recaudit.report import published
from recaudit.report.blocks import Block, Grid, Heading, Picture, Results, Section
from recaudit.report.figures import paradox as figures
from recaudit.report.words import estimate, estimates, listed, numbers

MARK = "Agent-based simulation: synthetic users"


def section(results: Results) -> Section | None:
    if not len(results.table("paradox_verdicts")):
        return None
    scenarios = results.config.paradox.scenarios
    first = next(iter(scenarios))
    verdicts = results.table("paradox_verdicts", scenario=[*scenarios, f"{first}.als"])
    finding = f"In the agent-based model ({first}), {_verdict(verdicts.iloc[0])}"
    blocks: list[Block] = [
        "Horta Ribeiro et al. explain why bots that follow a recommender reach ever more extreme content while real "
        "users do not. This simulation does not use the audited data. Intervals are 95% intervals over worlds.",
        finding,
        *_most_amplified(results, first),
        *(
            f"With untuned ALS at {results.config.paradox.als.factors} factors in place of nearest neighbours, "
            f"{_verdict(row)}"
            for _, row in verdicts.iloc[len(scenarios) :].iterrows()
        ),
        _verdicts(verdicts),
        *(_beside_published(results, name) for name, population in scenarios.items() if population == FIGURE2),
        Picture(
            "paradox_utility",
            figures.utilities(results.table("paradox_utility", scenario=first)),
            f"Utilities in {first}, as in their Figure 1.",
            MARK,
        ),
        *(_walks(results, name, scenarios.get(name, scenarios[first])) for name in verdicts["scenario"].head(4)),
        *_sweep(results),
    ]
    return Section("paradox", "The amplification paradox", blocks, [finding])


def _verdict(row: pd.Series) -> str:
    outcome = "cannot be judged" if pd.isna(row["holds"]) else "holds" if row["holds"] else "does not hold"
    fans = (
        f"their own fans choose them {row['chosen_pct']:.1f}% of the time, which is "
        f"{estimate(row, 'chosen_minus_utility', '+.1f', ' points')} from their relative utility"
    )
    return (
        f"the paradox {outcome}: along blind walks the extreme topics' share changes by "
        f"{estimate(row, 'blind_rise', '+.1f', ' points')}, and "
        f"{'no user likes them best' if pd.isna(row['chosen_pct']) else fans}."
    )


def _most_amplified(results: Results, scenario: str) -> list[str]:
    rows = results.table("paradox_shares", scenario=scenario, simulation=2).query("topic == start_topic")
    means = rows.groupby("topic")[["chosen_pct", "relative_utility_pct"]].mean()
    gain = means["chosen_pct"] - means["relative_utility_pct"]
    top = means.loc[gain.idxmax()]
    sentence = (
        f"What choosing users amplify most is {top.name}: its fans choose it {top['chosen_pct']:.0f}% of the time, "
        f"against a relative utility of {top['relative_utility_pct']:.0f}%."
    )
    return [sentence] if gain.max() > 0 else []


def _verdicts(rows: pd.DataFrame) -> Grid:
    return Grid(
        "The extreme topics, in percent and percentage points",
        {
            "Scenario": rows["scenario"],
            "Worlds": rows["worlds"],
            "Blind: first step": numbers(rows["blind_first_pct"], ".1f"),
            "Blind: change": estimates(rows, "blind_rise", "+.1f"),
            "Fans: chosen": estimates(rows, "chosen_pct", ".1f"),
            "Fans: relative utility": numbers(rows["relative_utility_pct"], ".1f"),
            "Holds": rows["holds"].astype("str").map({"True": "yes", "False": "no"}).fillna("unknown"),
        },
    )


def _beside_published(results: Results, scenario: str) -> Grid:
    rows = []
    for (simulation, share, start), values in published.FAR_RIGHT.items():
        row = {"Simulation": f"{simulation}, {share}", "Start": start}
        for step, value in zip((1, 20), values, strict=True):
            keys = {
                "scenario": scenario,
                "simulation": simulation,
                "start_topic": start,
                "step": step,
                "topic": "Far Right",
            }
            row[f"Step {step}: ours"] = estimate(results.row("paradox_shares", **keys), f"{share}_pct", ".1f")
            row[f"Step {step}: published"] = f"{value:g}"
        rows.append(row)
    return Grid(
        f"Far Right's share (%) in {scenario}, beside values read off the published figure",
        pd.DataFrame(rows).to_dict("list"),
    )


def _walks(results: Results, scenario: str, population: Population) -> Picture:
    shares, topics = results.table("paradox_shares", scenario=scenario), population.topics
    shares = shares.copy()
    shares.loc[shares["simulation"] == 1, "relative_utility_pct"] = np.nan
    shown = [topics[at] for at in np.unique(np.linspace(0, len(topics) - 1, 7).round().astype(int))]
    figure = figures.walks(
        shares, shown, shown[-3:], ["Simulation 1: following blindly", "Simulation 2: choosing by utility"]
    )
    caption = (
        f"Scenario {scenario}, as in their Figure 2: each topic's share by step and start topic. The scales differ."
    )
    return Picture(f"paradox_{scenario}", figure, caption, MARK)


def _sweep(results: Results) -> list[Block]:
    paradox = results.config.paradox
    settings = ["interactions" if key == "lambda" else key for key in paradox.sweep.settings]
    points = results.table("paradox_verdicts").merge(results.table("paradox_scenarios")[["scenario", *settings]])
    blocks: list[Block] = []
    for base in (paradox.sweep.scenarios or list(paradox.scenarios)[:1]) if settings else []:
        rows = points[points["scenario"].isin([f"{base}.{suffix}" for suffix in paradox.sweep.points()])]
        as_map = paradox.sweep.grid and len(settings) > 1
        judged = rows.dropna(subset="holds")
        counts = (
            f"The paradox holds at {judged['holds'].sum()} of {len(judged)} points. Blind walks rise at "
            f"{judged['blind_rises'].sum()}, and choosers stay below their utility at {judged['chosen_below'].sum()}. "
        )
        unjudged = (
            f"{len(rows) - len(judged)} points cannot be judged: that needs two worlds, and fans of the extremes."
        )
        blocks += [
            f"The sweep varies {listed(paradox.sweep.settings)} round {base}. "
            + counts * bool(len(judged))
            + unjudged * (len(judged) < len(rows)),
            Picture(
                f"paradox_sweep_{base}",
                figures.sweep_map(rows, settings) if as_map else figures.sweep_points(rows),
                results.rule,
                MARK,
            ),
        ]
    return [Heading("Where does it hold?"), *blocks] if blocks else []
