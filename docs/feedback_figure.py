"""Draws the README's figure. Run it where results/ holds the four audits of findings.md."""

from pathlib import Path

import pandas as pd
from recaudit.report.figures.style import curve, house_style, legend, look, panels

LOGS = {
    "lastfm-2k": "Last.fm 2K",
    "movielens-small": "MovieLens small",
    "ml-100k": "ml-100k",
    "lfm2b-sample": "LFM-2b sample",
}
LINES = {
    "paper": ("feedback, heard items allowed", look(0)),
    "unheard": ("feedback, heard items left out", look(1)),
    "unheard.stale": ("no feedback, heard items left out", {"color": look(1)["color"], "ls": "--"}),
}

with house_style():
    figure, grid = panels(1, len(LOGS), 2.6, sharey=True)
    for axes, (name, title) in zip(grid[0], LOGS.items(), strict=True):
        curves = pd.read_parquet(f"results/{name}/tables/feedback_curves.parquet").query("metric == 'artist_gini'")
        for scenario, (_, appearance) in LINES.items():
            curve(axes, curves[curves["scenario"] == scenario], "round", "value", **appearance)
        axes.set(title=title, xlabel="Round")
    grid[0, 0].set(ylabel="Gini of exposure (1: one gets all)", ylim=(None, 1))
    legend(figure, list(LINES.values()))
    figure.savefig(Path(__file__).with_name("feedback.png"), dpi=200)
