"""Figures of a live system: against another, over time, and beside its users' choices."""

import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from recaudit.report.figures.style import dot_plot, label, legend, look, panels


def differences(rows: pd.DataFrame, against: str) -> Figure:
    axis = f"Share of slots less that under {label(against)} (percentage points)"
    return dot_plot(rows, "title", "recommender", [("difference", axis, {})])[0]


def side_by_side(rows: pd.DataFrame, sides: dict[str, str]) -> Figure:
    shares = rows.melt("title", list(sides), var_name="side", value_name="share").replace({"side": sides})
    figure, (axes,) = dot_plot(shares, "title", "side", [("share", "Share (%)", {})], zero=False)
    axes.set_xlim(left=0)
    return figure


def over_time(rows: pd.DataFrame) -> Figure:
    """A panel for each title, and a line for each recommender."""
    titles, names = rows["title"].unique(), rows["recommender"].unique()
    across = min(3, len(titles))
    down = -(-len(titles) // across)
    figure, grid = panels(down, across, 0.6 + 1.8 * down, sharex=True)
    for axes, title in zip(grid.flat, titles, strict=False):
        for at, name in enumerate(names):
            line = rows[(rows["title"] == title) & (rows["recommender"] == name)]
            axes.plot(pd.to_datetime(line["period"]), line["value"], ms=4 if len(line) < 15 else 2, **look(at))
        axes.xaxis.set_major_locator(ticks := AutoDateLocator(minticks=2, maxticks=6))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(ticks))
        axes.set_title(label(title, 36))
        axes.tick_params(labelbottom=True)
        axes.grid(True, axis="y")
    for axes in grid.flat[len(titles) :]:
        axes.remove()
    legend(figure, [(label(name), look(at)) for at, name in enumerate(names)])
    return figure
