"""Who was dropped by filters and joins."""

import pandas as pd

from recaudit.compute.stats import MIN_GROUP
from recaudit.data.poor_joins import GRAVE, outside_the_log, poor_joins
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
        return {title: numbers(table[column], ",") for column, title in names.items() if column in table}

    steps = funnel[funnel["kind"] == "filter"]
    blocks: list[Block] = [
        f"The audit keeps {audited['users'] / read['users']:.1%} of the users and "
        f"{audited['items'] / read['items']:.1%} of the items that were read, and "
        f"{audited['artists']:,} of the {read['artists']:,} {artist}s that have plays. "
        + ("" if results.synthetic else f"How the plays were read: {read['note']}."),
        *(
            f"The item table also has {row['items']:,} items that nobody has played, and with them {row['artists']:,} "
            f"more {artist}s. They are in none of the figures below, not even among those who get nothing."
            for _, row in funnel[funnel["kind"] == "unplayed"].iterrows()
        ),
        Grid(
            "What each step left",
            {"Step": steps["step"]} | counts(steps) | {"Rows lost": numbers(steps["rows_lost"], ",")},
        ),
    ]
    if results.config.dataset.source == "taste-profile":
        ours = [audited[column] for column in published.FILTERED]
        columns = {
            "": list(published.FILTERED),
            "Ours": numbers(ours, ","),
            "Published": numbers(published.FILTERED.values(), ","),
        }
        blocks.append(Grid("Beside Ferraro et al., who do not give their order of steps", columns))
    if len(joins):
        share = {"Of all rows": numbers(joins["rows"] / audited["rows"], ".1%")}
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
        if steps["rows"].iloc[-1] < steps["rows"].iloc[-3]:
            sentences.append(f"{outside_the_log(str(name), steps)}, and are in none of its exposure figures.")
    for _, row in results.table("accuracy").iterrows():
        if row["note"] and row["recommender"] in results.config.recommenders:
            sentences.append(f"How the {row['test']} were read: {row['note']}.")
    for _, row in results.table("exposure_summary").iterrows():
        name, listed, users = (
            row["recommender"],
            row["users_with_list"],
            row["users_with_list"] + row["users_without_list"],
        )
        few = f"Only {listed:,} of the {users:,} audited users have a list from {quoted(name)}"
        sentences += [f"{few}."] if listed < users else []
        if name == results.lead and listed < MIN_GROUP:
            warnings.append(f"With lists for only {listed} users, no interval in this report can be trusted.")
        elif name == results.lead and listed < GRAVE * users:
            warnings.append(f"{few}. Its figures describe them, and the figures on listening describe all users.")
    return sentences, warnings
