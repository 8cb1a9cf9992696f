"""The one look of all figures, and the few marks that they are drawn with."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from recaudit.compute.stats import judged_bounds

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers differ as well.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MARKERS = "os^Dv<>P"
GREY, PALE = "#595959", "#cfcfcf"
WIDTH = 7.4  # inches: two columns of a journal page
OTHER_SCRIPTS = (
    "Noto Sans CJK JP",
    "Noto Sans",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
    "Arial Unicode MS",
    "Microsoft YaHei",
)


@contextmanager
def house_style() -> Iterator[None]:
    installed = set(fontManager.get_font_names())
    settings: Any = {
        "font.family": ["DejaVu Sans", *(font for font in OTHER_SCRIPTS if font in installed), "sans-serif"],
        "font.sans-serif": ["DejaVu Sans", "Verdana"],
        "font.size": 8,
        "axes.titlesize": 8.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.linewidth": 0.6,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": "#ebebeb",
        "grid.linewidth": 0.6,
        "legend.frameon": False,
        "lines.linewidth": 1.4,
        "lines.markersize": 4,
        "text.parse_math": False,  # Ke$ha is a name
        "svg.fonttype": "none",  # text stays text, so a browser can draw any script
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


class Drawing(Figure):
    """It keeps the house style wherever it is drawn, and shows itself in a notebook."""

    def draw(self, renderer: Any) -> None:
        with house_style():
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", dpi=130)
        return image.getvalue()


def panels(rows: int, columns: int, height: float, **sharing: Any) -> tuple[Figure, Any]:
    """A figure and its axes as a rows × columns array."""
    figure = Drawing((WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


def look(series: int) -> dict[str, Any]:
    return {"color": COLOURS[series % len(COLOURS)], "marker": MARKERS[series % len(MARKERS)]}


def label(text: str, longest: int = 30) -> str:
    """A user's text, on one line and short enough to leave room for the plot."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def legend(
    figure: Figure, entries: dict[str, dict[str, Any]] | list[tuple[str, dict[str, Any]]], columns: int = 5
) -> None:
    names, looks = zip(*(entries.items() if isinstance(entries, dict) else entries), strict=True)
    handles = [Line2D([], [], **appearance) for appearance in looks]
    figure.legend(handles, names, loc="outside lower center", ncols=min(columns, len(names)), handlelength=2.4)


def curve(axes: Axes, table: pd.DataFrame, x: str, y: str, **appearance: Any) -> None:
    """A line with its interval as a band."""
    axes.plot(table[x], table[y], markevery=max(1, len(table) // 6), **appearance)
    if f"{y}_low" in table:
        axes.fill_between(table[x], table[f"{y}_low"], table[f"{y}_high"], color=appearance["color"], alpha=0.18, lw=0)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.grid(True, axis="y")


def dots(axes: Axes, table: pd.DataFrame, rows: Sequence[str], by: str, x: str, slot: tuple[int, int]) -> None:
    """One series of a dot plot, with intervals as whiskers. `slot` is its number and the series in a row."""
    series, count = slot
    y = pd.Index(rows).get_indexer(table[by]) + (series % count - (count - 1) / 2) * min(0.25, 0.7 / count)
    if f"{x}_low" in table:
        axes.hlines(y, *judged_bounds(table, x), color=look(series)["color"], lw=1)
    axes.plot(table[x], y, ls="none", ms=3.5, **look(series))


def dot_plot(
    table: pd.DataFrame, by: str, series: str, columns: list[tuple[str, str, dict[str, str]]], zero: bool = True
) -> tuple[Figure, Any]:
    """A row per value of `by`, in the table's order. Each panel is (column, axis label, rows to keep)."""
    rows, names = list(table[by].unique()), list(table[series].unique())
    height = 1.15 + len(rows) * max(0.19, 0.07 * len(names))
    figure, grid = panels(1, len(columns), height, sharey=True)
    for axes, (column, title, keep) in zip(grid[0], columns, strict=True):
        part = table[(table[list(keep)] == pd.Series(keep, dtype="str")).all(axis=1)]
        for at, name in enumerate(names):
            dots(
                axes,
                part[part[series] == name],
                rows,
                by,
                column,
                (at, len(names) if part[by].duplicated().any() else 1),
            )
        for stripe in range(0, len(rows), 2):
            axes.axhspan(stripe - 0.5, stripe + 0.5, color="#f5f5f5", lw=0, zorder=0)
        if zero:
            axes.axvline(0, color=GREY, lw=0.7, zorder=1)
        axes.set(xlabel=title, ylim=(len(rows) - 0.5, -0.5))
        axes.xaxis.set_major_locator(MaxNLocator(5 if len(columns) < 3 else 3, steps=[1, 2, 5, 10]))
        axes.tick_params(axis="y", length=0)
    grid[0, 0].set_yticks(np.arange(len(rows)), [label(row, 38) for row in rows])
    legend(figure, [(label(name, 40), look(at) | {"ls": "none"}) for at, name in enumerate(names)])
    return figure, grid[0]


def mark(figure: Figure, text: str) -> None:
    figure.suptitle(text, x=0.995, ha="right", color=GREY, style="italic", size=7.5)


def as_svg(figure: Figure, name: str, folder: Path | None) -> str:
    """As it can stand in a page. With a folder, it is also written there, as SVG and PNG."""
    if folder:
        figure.savefig(folder / f"{name}.png", dpi=200)
        figure.set_layout_engine("none")  # laid out once is enough
    text = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": name}):
        figure.savefig(text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    svg = text.getvalue()
    if folder:
        (folder / f"{name}.svg").write_text(svg, encoding="utf-8")
    return re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])  # these ids would repeat across figures
