"""Figures of the one-round audit."""

import pandas as pd
from matplotlib.figure import Figure

from recaudit.report.figures.style import GREY, PALE, dot_plot, label, legend, look, panels
from recaudit.studies.exposure.tables import LISTENING


def top_tags(tags: pd.DataFrame) -> Figure:
    """Ferraro et al.'s Figure 1."""
    axis = "Share of tag assignments (%)" + ("; grey bars: listening" if tags["listened_pct"].notna().any() else "")
    figure, (axes,) = dot_plot(tags, "tag", "recommender", [("recommended_pct", axis, {})], zero=False)
    heard = tags.drop_duplicates("tag")["listened_pct"]
    axes.barh(range(len(heard)), heard, height=0.72, color=PALE, zorder=0.5)
    axes.set_xlim(left=0)
    return figure


def lorenz(curves: pd.DataFrame, levels: dict[str, str]) -> Figure:
    figure, grid = panels(1, len(levels), 3.1, sharey=True)
    recommenders = [name for name in curves["recommender"].unique() if name != LISTENING]
    looks = {LISTENING: {"color": GREY, "ls": "--"}} if (curves["recommender"] == LISTENING).any() else {}
    looks |= {name: look(at) for at, name in enumerate(recommenders)}
    for axes, (level, noun) in zip(grid[0], levels.items(), strict=True):
        axes.plot([0, 100], [0, 100], color=PALE, lw=0.8)
        for at, (name, appearance) in enumerate(looks.items()):
            line = curves[(curves["recommender"] == name) & (curves["level"] == level)]
            axes.plot(100 * line["fraction"], 100 * line["share"], markevery=(30 * at // len(looks), 30), **appearance)
        axes.set(box_aspect=0.8, xlim=(0, 100), ylim=(0, 100), xlabel=f"The least exposed {noun}s (%)")
    grid[0, 0].set_ylabel("Their share of users reached (%)")
    legend(figure, [("listening" if name == LISTENING else label(name), its) for name, its in looks.items()])
    return figure


def style_gains(styles: pd.DataFrame) -> Figure:
    axis = "Share of lists less share of mirror lists (percentage points)"
    return dot_plot(styles, "style", "recommender", [("gain_points", axis, {})])[0]


def user_types(groups: pd.DataFrame) -> Figure:
    titles = {
        "excess_popularity_lift": "Excess\npopularity lift",
        "excess_popularity_miscalibration": "Excess popularity\nmiscalibration (bits)",
        "excess_style_miscalibration": "Excess style\nmiscalibration (bits)",
    }
    columns = [(column, title, dict[str, str]()) for column, title in titles.items() if column in groups]
    figure, _ = dot_plot(groups, "group", "recommender", columns)
    figure.set_figheight(figure.get_figheight() + 0.3)
    return figure


def trade_off(remedies: pd.DataFrame, artist: str, with_styles: bool) -> Figure:
    measures = {"artist_gini": f"Gini of {artist}s", "artist_coverage": f"Coverage of {artist}s"}
    measures |= {"style_miscalibration": "Style miscalibration (bits)"} if with_styles else {}
    figure, grid = panels(1, len(measures), 2.8, sharex=True)
    base, looks = remedies.iloc[0], {}
    for axes, (measure, title) in zip(grid[0], measures.items(), strict=True):
        for at, (method, rows) in enumerate(remedies.groupby("method", sort=False)):
            looks[str(method)] = look(at)
            axes.plot(rows["ndcg"], rows[measure], **look(at))
            axes.hlines(rows[measure], rows["ndcg_low"], rows["ndcg_high"], color=look(at)["color"], lw=0.8)
        axes.plot(base["ndcg"], base[measure], color="black", marker="*", ms=9)
        axes.set(title=title, xlabel="Accuracy (NDCG)")
        axes.locator_params("x", nbins=4)
        axes.grid(True)
    legend(figure, looks | {"no re-ranking": {"color": "black", "marker": "*", "ms": 9, "ls": "none"}})
    return figure
