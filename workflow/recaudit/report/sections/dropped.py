"""Who was dropped by filters and joins."""

import numpy as np
import pandas as pd

from recaudit.compute.stats import MIN_GROUP
from recaudit.data.poor_joins import GRAVE, poor_joins
from recaudit.report import published
from recaudit.report.blocks import Block, Grid, Results, Section
from recaudit.report.words import numbers, quoted

TABLES = {
    "found in the item table": "the item table",
    "with a tag": "the tag table",
    "found in the user table": "the user table",
}


def section(results: Results) -> Section:
    funnel, artist = results.table("data_funnel"), results.artist
    read, audited, joins = funnel.iloc[0], funnel.iloc[-1], funnel[funnel["kind"] == "join"]

    def counts(table: pd.DataFrame) -> dict[str, list[str]]:
        names = {"users": "Users", "items": "Items", "artists": f"{artist.title()}s", "rows": "Rows"}
        return {title: numbers(table[column], ",") for column, title in names.items() if np.any(table.get(column))}

    steps = funnel[funnel["kind"] == "filter"]
    heard, blocks = steps.iloc[-1], list[Block]()
    if results.config.has_plays:
        blocks.append(
            f"The audit keeps {heard['users'] / read['users']:.1%} of the users and "
            f"{heard['items'] / read['items']:.1%} of the items that were read, and "
            f"{heard['artists']:,} of the {read['artists']:,} {artist}s that have plays. "
            + ("" if results.synthetic else f"How the plays were read: {read['note']}.")
        )
        lost = {"Rows lost": numbers(steps["rows_lost"], ",")}
        blocks.append(Grid("What each step left", {"Step": steps["step"]} | counts(steps) | lost))
        if (funnel["kind"] == "served").any():
            blocks.append(
                f"Served lists add {audited['users'] - heard['users']:,} users, {audited['items'] - heard['items']:,} "
                f"items and {audited['artists'] - heard['artists']:,} {artist}s that have no play. They are in all "
                "figures on exposure. A stand-in cannot know them, and so they are not in the loop."
            )
    blocks += [
        f"The item table also has {row['items']:,} items that were neither played nor served, and with them "
        f"{row['artists']:,} more {artist}s. They count only in the coverage of the whole table."
        for _, row in funnel[funnel["kind"] == "unplayed"].iterrows()
    ]
    if results.config.dataset.source == "taste-profile":
        ours = [heard[column] for column in published.FILTERED]
        columns = {
            "": list(published.FILTERED),
            "Ours": numbers(ours, ","),
            "Published": numbers(published.FILTERED.values(), ","),
        }
        blocks.append(Grid("Beside Ferraro et al., who do not give their order of steps", columns))
    if len(joins):
        share = {"Of all rows": numbers(joins["rows"] / audited["rows"], ".1%")} if audited["rows"] else {}
        caption = f"How much of the audited data each join reaches. The rest stays in, but with no {artist} or tag"
        blocks.append(Grid(caption, {"Audited data": joins["step"]} | counts(joins) | share))
        noted = joins[joins["note"] != ""]
        blocks += [
            f"How {TABLES[step]} was read: {note}." for step, note in zip(noted["step"], noted["note"], strict=True)
        ]
    if len(lists := results.table("list_funnel")):
        blocks.append(Grid("The served lists", {"Lists": lists["recommender"], "Step": lists["step"]} | counts(lists)))
    for_lists, few = _missing_from_lists(results)
    return Section("dropped", "Who was dropped", blocks + for_lists, warnings=poor_joins(results.tables, artist) + few)


def _missing_from_lists(results: Results) -> tuple[list[Block], list[str]]:
    """Sentences for the section, and those that are grave enough for the top of the page."""
    sentences: list[Block] = []
    warnings = []
    for name, steps in results.table("list_funnel").groupby("recommender", sort=False):
        sentences.append(f"How {quoted(name)} was read: {steps['note'].iloc[0]}.")
    for _, row in results.table("accuracy").iterrows():
        if row["note"] and row["recommender"] in results.config.recommenders:
            sentences.append(f"How the {row['test']} were read: {row['note']}.")
    for _, row in results.table("exposure_summary").dropna(subset="users_with_list").iterrows():
        name, listed = row["recommender"], int(row["users_with_list"])
        users = listed if name not in results.config.recommenders else listed + int(row["users_without_list"])  # an arm
        few = f"Only {listed:,} of the {users:,} audited users have a list from {quoted(name)}"
        sentences += [f"{few}."] if listed < users else []
        if name == results.lead and listed < MIN_GROUP:
            people = f"{listed} user" if listed == 1 else f"{listed} users"
            warnings.append(f"With lists for only {people}, no interval in this report can be trusted.")
        elif name == results.lead and listed < GRAVE * users:
            warnings.append(f"{few}. Its figures describe them, and the figures on listening describe all users.")
    return sentences, warnings + _unknown(results)


def _unknown(results: Results) -> list[str]:
    """What the lead's files leave open."""
    row, lead = results.row("exposure_summary", recommender=results.lead), quoted(results.lead)
    found = []
    if not results.config.has_plays:
        found.append(
            "No plays were given. So this report cannot tell what people would choose themselves, who gains or loses "
            "against that, which items are popular or new, or which users are served worse."
        )
    if np.isnan(row["users_with_list"]):
        over = "Intervals are over days." if row["days"] else "It has no times either, so there are no intervals."
        found.append(
            f"{lead} has no user ids. So this report cannot tell how many people were reached, nor hold a slate "
            f"against its user's history: each slate counts as a person. {over}"
        )
    elif row["history"] == "none" and results.config.has_plays:
        found.append(
            f"No slate of {lead} comes after a play of its user, so there is no baseline for gains and losses."
        )
    elif row["history"] == "whole" and row["days"]:
        found.append(
            f"The plays have no times, so all count as made before the slates of {lead}. If some came after, the "
            "baseline is closer to the slates than it should be."
        )
    if results.config.period and results.recommenders[results.lead].is_served and not row["days"]:
        found.append(f"No dates were read for {lead}, so it has no periods. If it has any, name their column as time.")
    return found
