"""Figures of the feedback loop."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recaudit.compute.stats import POSITIVE, UNBOUNDED, summarise
from recaudit.measures.collector import ALL
from recaudit.report.figures.style import GREY, curve, dot_plot, label, legend, look, panels

CONTROL_LINES = {"replay": ":", "stale": "--"}
CONTROL_NAMES = {"replay": "its replay control", "stale": "with no feedback (stale)"}


def concentration(curves: pd.DataFrame, controls: Mapping[str, Mapping[str, str]], levels: dict[str, str]) -> Figure:
    """Ferraro et al.'s Figure 2, for each scenario in `controls`, with the controls that it maps to by kind."""
    titles = {"artist_gini": f"Gini of {levels['artist']}s"}
    titles |= {f"{level}_coverage": f"Coverage of {noun}s" for level, noun in levels.items()}
    figure, grid = panels(1, len(titles), 2.9)
    lines = curves.groupby(["scenario", "metric"])
    for axes, (metric, title) in zip(grid[0], titles.items(), strict=True):
        for at, (scenario, its) in reversed(list(enumerate(controls.items()))):
            curve(axes, lines.get_group((scenario, metric)), "round", "value", **look(at))
            for kind, control in its.items():
                thin = {"color": look(at)["color"], "ls": CONTROL_LINES[kind], "lw": 1.1}
                curve(axes, lines.get_group((control, metric)), "round", "value", **thin)
        axes.set(title=title, xlabel="Round", ylim=(None, min(axes.get_ylim()[1], 1.005)))
    kinds = {
        CONTROL_NAMES[kind]: {"color": GREY, "ls": CONTROL_LINES[kind]} for its in controls.values() for kind in its
    }
    legend(figure, {scenario: look(at) for at, scenario in enumerate(controls)} | kinds, columns=4)
    return figure


def tracked(items: pd.DataFrame) -> Figure:
    """Ferraro et al.'s Figure 3, with a panel per scenario."""
    reach = summarise(items, ["scenario", "item", "round"], {"users_reached": POSITIVE}).groupby(["scenario", "item"])
    scenarios, songs = items["scenario"].unique(), items.drop_duplicates("item")
    figure, grid = panels(1, len(scenarios), 3.1, sharey=True)
    for axes, scenario in zip(grid[0], scenarios, strict=True):
        for at, (item, listeners) in enumerate(zip(songs["item"], songs["original_listeners"], strict=True)):
            curve(axes, reach.get_group((scenario, item)), "round", "users_reached", **look(at))
            axes.axhline(listeners, color=look(at)["color"], ls=":", lw=1)
        axes.set(title=scenario, xlabel="Round")
    grid[0, 0].set(ylabel="Users reached", ylim=(0, None))
    grid[0, 0].yaxis.set_major_formatter("{x:,.0f}")
    names = [(label(title, 36), look(at)) for at, title in enumerate(songs["title"])]
    legend(figure, [*names, ("original listeners", {"color": GREY, "ls": ":"})], columns=3)
    return figure


def by_round(rows: pd.DataFrame, scenarios: list[str]) -> Figure:
    """A panel for each measure, or for each of its groups. `rows` are those of `feedback_measures`, with a `label`."""
    groups = rows.groupby(["measure", "grouping", "group", "label"], sort=False)
    lines = -(-len(groups) // 3)
    figure, grid = panels(lines, min(3, len(groups)), 0.5 + 1.9 * lines)
    first: dict[str, Axes] = {}  # the groups of one measure share their scale
    for axes, ((name, grouping, group, title), its) in zip(grid.flat, groups, strict=False):
        means = summarise(its[np.isfinite(its["value"])], ["scenario", "round"], {"value": UNBOUNDED})
        for at, scenario in reversed(list(enumerate(scenarios))):
            curve(axes, means[means["scenario"] == scenario], "round", "value", **look(at))
        axes.set(
            title=label(title, 34) + ("" if grouping == ALL else f"\n{label(f'{grouping}: {group}', 34)}"),
            xlabel="Round",
        )
        if first.setdefault(name, axes) is not axes:
            axes.sharey(first[name])
            axes.autoscale(axis="y")
    for axes in grid.flat[len(groups) :]:
        axes.remove()
    legend(figure, {scenario: look(at) for at, scenario in enumerate(scenarios)}, columns=4)
    return figure


def amplification(findings: pd.DataFrame, column: str, baseline: str) -> Figure:
    axis = f"Consumed less {baseline} (points)"
    figure, both = dot_plot(findings, "style", "scenario", [(column, axis, {"group": g}) for g in ("all", "fans")])
    for axes, title in zip(both, ("All users", "The style's fans"), strict=True):
        axes.set_title(title)
    return figure


def sensitivity(points: pd.DataFrame, artist: str) -> Figure:
    """`points` has a row per sweep point, as `sections.feedback` puts it together."""
    columns: list[tuple[str, str, dict[str, str]]] = [
        ("change", f"Change in Gini\nof {artist}s", {"metric": "artist_gini"}),
        ("change", f"Change in coverage\nof {artist}s", {"metric": "artist_coverage"}),
    ]
    if points["kept_pct"].notna().any():
        columns.append(("kept_pct", "The base's style findings\nthat remain (%)", {"metric": "artist_gini"}))
    return dot_plot(points, "point", "verdict", columns)[0]
