"""Every measure, built in or the user's own: of each recommender, of the remedies, and round by round."""

from collections.abc import Iterable, Mapping

import pandas as pd

from recaudit.measures.collector import ALL
from recaudit.report.blocks import Block, Grid, Heading, Picture, Results, Section
from recaudit.report.figures.feedback import by_round
from recaudit.report.sections.feedback import MOST_DRAWN, named, seed_note
from recaudit.report.words import number, quoted

MOST_GROUPS, MOST_PANELS = 12, 12
KEYS = ["measure", "grouping", "group"]
DRAWN_ELSEWHERE = ["artist_gini", "artist_coverage", "item_coverage", "list_length"]


def section(results: Results) -> Section | None:
    if not len(results.table("measures")):
        return None
    words = results.table("measures").sort_values("is_plugin", ascending=False, kind="stable")
    words = words.assign(**{key: words[key].str.replace("{artist}", results.artist) for key in ("label", "meaning")})
    figures, audited = _figures(results, words), results.table("exposure_measures")
    columns = {quoted(name): _cells(figures, rows) for name, rows in audited.groupby("recommender", sort=False)}
    lead = results.table("exposure_measures", recommender=results.lead)
    columns[f"Mirror lists of {quoted(results.lead)}"] = _cells(figures, lead, "baseline")
    cut = (
        f"; of a measure by group, at most the {MOST_GROUPS} largest values"
        if (figures["grouping"] != ALL).any()
        else ""
    )
    described = words[(words["meaning"] != "") & words["measure"].isin(figures["measure"])]
    blocks: list[Block] = [
        "These figures describe the lists. They are not tested, so a difference here is not a finding.",
        _grid(f"One round of lists{cut}", figures, columns),
        [f"{label}: {meaning}" for label, meaning in zip(described["label"], described["meaning"], strict=True)],
        *_in_the_loop(results, figures),
        *_under_remedies(results, figures),
    ]
    return Section("measures", "Every measure, side by side", blocks)


def _figures(results: Results, words: pd.DataFrame) -> pd.DataFrame:
    """The keys and title of each figure to show. The built-in ones by group have sections of their own."""
    tables = [results.table(f"{study}_measures") for study in ("exposure", "remedy", "feedback")]
    sizes = pd.concat(table[[*KEYS, "value"]] for table in tables if len(table))
    sizes = sizes.assign(value=sizes["value"].abs()).groupby(KEYS, as_index=False, sort=False)["value"].max()
    largest = sizes.sort_values("value", ascending=False, kind="stable").groupby("measure").head(MOST_GROUPS)
    rows = words.merge(largest)
    rows = rows[rows["is_plugin"] | (rows["grouping"] == ALL)]
    return rows.assign(title=rows["label"].where(rows["grouping"] == ALL, rows["label"] + ": " + rows["group"]))


def _cells(figures: pd.DataFrame, rows: pd.DataFrame, column: str = "value") -> list[str]:
    """Means over whatever else the rows differ in."""
    means = rows.groupby(KEYS, as_index=False)[column].mean()
    values = figures[KEYS].merge(means, how="left")[column]
    return [number(value, ",.0f" if abs(value) >= 99.95 else "#.3g") for value in values]


def _grid(caption: str, figures: pd.DataFrame, columns: Mapping[str, Iterable[str]]) -> Grid:
    return Grid(caption, {"Measure": figures["title"], **columns})


def _in_the_loop(results: Results, figures: pd.DataFrame) -> list[Block]:
    scenarios, last = list(named(results).get("scenario", []))[:MOST_DRAWN], results.config.feedback.rounds
    if not len(rows := results.table("feedback_measures", scenario=scenarios, of="shown")):
        return []
    columns = {}
    for scenario, its in rows.groupby("scenario", sort=False):
        ends = (_cells(figures, its[its["round"] == number]) for number in (1, last))
        columns[quoted(scenario)] = [f"{start} →\u00a0{end}" for start, end in zip(*ends, strict=True)]
    drawn = figures[~figures["measure"].isin(DRAWN_ELSEWHERE)].head(MOST_PANELS)
    curves = drawn[[*KEYS, "title"]].merge(rows)
    caption = f"Of what is shown. Our own measures are held against the audited log. {seed_note(results)}"
    return [
        Heading("Round by round"),
        Picture("measures", by_round(curves, scenarios), caption),
        _grid(f"What is shown, from round 1 to round {last}: means over replicates", figures, columns),
    ]


def _under_remedies(results: Results, figures: pd.DataFrame) -> list[Block]:
    if not len(rows := results.table("remedy_measures")) or not rows["strength"].any():
        return []
    strengths = rows["strength"].unique()
    strength, name = strengths[len(strengths) // 2], str(results.config.remedies.recommender)
    lists = "as served" if results.config.recommenders[name].is_served else "without heard items"
    columns = {"No re-ranking": _cells(figures, rows[rows["strength"] == 0])}
    for method, its in rows[rows["strength"] == strength].groupby("method", sort=False):
        columns[quoted(method)] = _cells(figures, its)
    caption = f"The lists of {quoted(name)} {lists}, and under each re-ranker at strength {strength:g}"
    return [Heading("Under the remedies"), _grid(caption, figures, columns)]
