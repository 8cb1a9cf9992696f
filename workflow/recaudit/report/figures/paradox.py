"""Figures of the agent-based model, and the grid of walks that real data shares with it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from recaudit.report.figures.style import COLOURS, GREY, WIDTH, Drawing, curve, dot_plot, label, legend, look, panels

LINES: dict[str, tuple[str, dict[str, Any]]] = {
    "chosen_pct": ("chosen", {"color": COLOURS[0], "lw": 1.2}),
    "recommended_pct": ("recommended", {"color": COLOURS[1], "ls": "--", "lw": 1.2}),
    "relative_utility_pct": ("relative utility", {"color": "black", "ls": ":", "lw": 1.1}),
    "neutral_pct": ("chosen from neutral slates", {"color": COLOURS[2], "ls": "-.", "lw": 1}),
}
OUTCOMES = ["neither half", "only: blind walks rise", "only: choosers stay below utility", "the paradox holds"]


def utilities(table: pd.DataFrame) -> Figure:
    """Horta Ribeiro et al.'s Figure 1: the utility curves, and the matrix M."""
    figure, ((curves, matrix),) = panels(1, 2, 3)
    topics = table.groupby("topic", sort=False)
    for at, (_, rows) in enumerate(topics):
        curves.plot(rows["user"], rows["utility"], markevery=0.2, **look(at))
    curves.set(xlabel="User", ylabel="Utility of one item", ylim=(0, None))
    sizes = topics["items"].first()
    values = table["utility"].to_numpy().reshape(-1, len(sizes))
    extent = (0, sizes.sum(), 1, len(values))
    image = matrix.imshow(np.repeat(values, sizes, axis=1), "Blues", aspect="auto", origin="lower", extent=extent)
    matrix.set_xticks(sizes.cumsum() - sizes / 2, [label(topic, 14).replace(" ", "\n") for topic in sizes.index])
    matrix.set(xlabel="Items, by topic", ylabel="User")
    figure.colorbar(image, label="Utility").outline.set_visible(False)
    legend(figure, [(label(topic), look(at)) for at, topic in enumerate(sizes.index)])
    return figure


def walks(shares: pd.DataFrame, topics: Sequence[str], starts: Sequence[str], titles: Sequence[str]) -> Figure:
    """Their Figure 2: a row per topic, and a column per simulation and start."""
    figure = Drawing((WIDTH, 1.35 + 0.95 * len(topics)), layout="constrained")
    shares = shares.drop(columns=shares.filter(regex="utility_pct_").columns)  # a baseline gets no band
    cells = dict(list(shares.groupby(["simulation", "start_topic", "topic"])))
    lines = {column: line for column, line in LINES.items() if column in shares}
    halves = figure.subfigures(1, 2, squeeze=False, wspace=0.03)[0]
    for simulation, (half, title) in enumerate(zip(halves, titles, strict=True), 1):
        half.suptitle(title, weight="bold", size=8.5)
        half.supxlabel("Step", size=8)
        grid = half.subplots(len(topics), len(starts), sharex=True, squeeze=False)
        for (row, column), axes in np.ndenumerate(grid):
            if (cell := cells.get((simulation, starts[column], topics[row]))) is not None:
                for share, (_, appearance) in lines.items():
                    if cell[share].notna().any():
                        curve(axes, cell, "step", share, **appearance)
            axes.set_ylim(0, max(1.05 * axes.get_ylim()[1], 1))
            axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
            axes.tick_params(labelsize=6.5, length=2, pad=1.5)
            if row == 0:
                axes.set_title(f"Start:\n{label(starts[column], 16)}", size=7.5)
            if column == 0 and simulation == 1:
                axes.set_ylabel(f"{label(topics[row], 16)}\n(%)", size=7.5)
    legend(figure, list(lines.values()))
    return figure


def sweep_points(verdicts: pd.DataFrame) -> Figure:
    """Both halves of the paradox, for settings that are varied one at a time."""
    columns: list[tuple[str, str, dict[str, str]]] = [
        ("blind_rise", "Blind walks: rise of the extremes (points)", {}),
        ("chosen_minus_utility", "Choosers: chosen less utility (points)", {}),
    ]
    named = verdicts.assign(
        outcome=np.where(verdicts["holds"].fillna(False), "the paradox holds", "it is not shown to hold")
    )
    return dot_plot(named, "scenario", "outcome", columns)[0]


def sweep_map(verdicts: pd.DataFrame, settings: list[str]) -> Figure:
    """A tile per point of a grid. Half of the settings run down the side, and half along the bottom."""
    side, bottom = settings[: len(settings) // 2], settings[len(settings) // 2 :]
    outcomes = verdicts.assign(outcome=verdicts["blind_rises"] * 1 + verdicts["chosen_below"] * 2)
    tiles = outcomes.pivot_table("outcome", side, bottom, aggfunc="first")
    figure, ((axes,),) = panels(1, 1, 1.5 + 0.24 * len(tiles))
    fills, signs = ["#eeeeee", "#f6d08a", "#b5dcf3", COLOURS[0]], ["x", "^", "v", "o"]
    axes.pcolormesh(tiles, cmap=ListedColormap(fills), vmin=-0.5, vmax=3.5, edgecolors="white", lw=1)
    entries = {}
    for outcome, name in enumerate(OUTCOMES):
        rows, columns = np.nonzero(tiles.to_numpy() == outcome)
        axes.plot(columns + 0.5, rows + 0.5, signs[outcome], color="white" if outcome == 3 else GREY)
        entries[name] = {"marker": signs[outcome], "ls": "none", "ms": 6, "mfc": fills[outcome], "mec": GREY}

    def ticks(index: pd.Index, joint: str) -> tuple[np.ndarray, list[str]]:
        names = [name.replace("interactions", "λ") for name in index.names]
        texts = index.to_frame().map(lambda value: label(value if isinstance(value, str) else f"{value:g}"))
        labels = [joint.join(map(" = ".join, zip(names, row, strict=True))) for row in texts.to_numpy()]
        return np.arange(len(index)) + 0.5, labels

    axes.set_xticks(*ticks(tiles.columns, "\n"))
    axes.set_yticks(*ticks(tiles.index, ",  "))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    legend(figure, entries)
    return figure
