"""Every measure, built in or the user's own: of each recommender, of the remedies, and round by round."""

from collections.abc import Iterable, Mapping

import pandas as pd

from recaudit.measures.collector import ALL, KEYS
from recaudit.report.blocks import Block, Grid, Heading, Picture, Results, Section
from recaudit.report.figures.feedback import by_round
from recaudit.report.sections.feedback import MOST_DRAWN, named, seed_note
from recaudit.report.words import number, quoted

MOST_GROUPS, MOST_PANELS = 12, 15
DRAWN_ELSEWHERE = ["artist_gini", "artist_coverage", "item_coverage", "list_length", "item_gini", "artist_slot_gini"]


def section(results: Results) -> Section | None:
    if not len(results.table("measures")):
        return None
    words = results.table("measures").sort_values("is_plugin", ascending=False, kind="stable")
    words = words.assign(**{key: words[key].str.replace("{artist}", results.artist) for key in ("label", "meaning")})
    is_shared = words["label"].duplicated(keep=False)
    words["label"] = words["label"].mask(is_shared, words["label"] + " (" + words["measure"] + ")")
    figures, audited = _figures(results, words), results.table("exposure_measures")
    columns = {quoted(name): _cells(figures, rows) for name, rows in audited.groupby("recommender", sort=False)}
    lead = results.table("exposure_measures", recommender=results.lead)
    if results.has_baseline:
        columns[f"Mirror lists of {quoted(results.lead)}"] = _cells(figures, lead, "baseline")
    cut = figures[figures["groups"] > MOST_GROUPS].drop_duplicates("measure")
    cuts = "".join(
        f". Of the {n:,} groups of {label}, the {MOST_GROUPS} with the largest values"
        for label, n in zip(cut["label"], cut["groups"], strict=True)
    )
    described = words[(words["meaning"] != "") & words["measure"].isin(figures["measure"])]
    blocks: list[Block] = [
        "These figures describe the lists. They are not tested, so a difference here is not a finding.",
        _grid(f"The lists of the first fit{cuts}", figures, columns),
        [f"{label}: {meaning}" for label, meaning in zip(described["label"], described["meaning"], strict=True)],
        *_in_the_loop(results, figures),
        *_under_remedies(results, figures),
    ]
    return Section("measures", "Every measure, side by side", blocks)


def _figures(results: Results, words: pd.DataFrame) -> pd.DataFrame:
    """The keys and title of each figure to show. The built-in ones by group have sections of their own."""
    # A group's size is its value under the lead recommender or, if it has none there, wherever it first has one.
    tables = [results.table("exposure_measures", recommender=results.lead)]
    tables += [results.table(f"{study}_measures") for study in ("exposure", "remedy", "feedback")]
    found = pd.concat(table[[*KEYS, "value"]] for table in tables if len(table))
    found = found.groupby(KEYS, as_index=False, sort=False)["value"].first()
    found["groups"] = found.groupby("measure")["group"].transform("size")
    largest = found.sort_values("value", key=abs, ascending=False, kind="stable").groupby("measure").head(MOST_GROUPS)
    rows = words.merge(largest.drop(columns="value").sort_values("grouping", kind="stable"))
    rows = rows[rows["is_plugin"] | (rows["grouping"] == ALL)]
    by_group = rows["label"] + ", " + rows["grouping"] + ": " + rows["group"]
    return rows.assign(title=rows["label"].where(rows["grouping"] == ALL, by_group))


def _cells(figures: pd.DataFrame, rows: pd.DataFrame, column: str = "value") -> list[str]:
    """Means over whatever else the rows differ in."""
    means = rows.groupby(KEYS, as_index=False)[column].mean()
    values = figures[KEYS].merge(means, how="left")[column]
    return [number(value, ",.1f" if abs(value) >= 99.95 else "#.3g") for value in values]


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
    drawn = figures[~figures["measure"].isin(DRAWN_ELSEWHERE)]
    drawn = drawn.sort_values("grouping", key=lambda grouping: grouping != ALL, kind="stable")
    curves = drawn[:MOST_PANELS][[*KEYS, "label"]].merge(rows)
    caption = (
        "Of what is shown. The built-in measures are held against the audited log. No controls are drawn, so a drift "
        f"need not be due to feedback. {seed_note(results)}"
    )
    if len(drawn) > MOST_PANELS:
        caption += f" The table below has {len(drawn) - MOST_PANELS} more."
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
