"""What was shown, beside what was clicked and what the same people searched for."""

import pandas as pd

from recaudit.compute.stats import MIN_GROUP
from recaudit.report.blocks import Block, Grid, Heading, Picture, Results, Section
from recaudit.report.figures import observed as figures
from recaudit.report.words import MARKS, estimate, estimates, marks, numbers, quoted
from recaudit.studies.observed.choices import CIRCULAR

SIDES = {"shown_pct": "Shown", "clicked_pct": "Clicked", "searched_pct": "Own search"}
MOST_GROUPS, MOST_DRAWN = 8, 24


def section(results: Results) -> Section | None:
    rows, origins = results.table("observed", recommender=results.lead), results.table("listening_origins")
    sides = {column: title for column, title in SIDES.items() if len(rows) and rows[column].notna().any()}
    blocks, findings = _side_by_side(results, rows, sides) if len(sides) > 1 else ([], [])
    if len(origins):
        findings.append(
            f"Of all listening, {estimate(origins.iloc[0], 'from_recommendations_pct', '.1f', '%')} came from "
            f"recommendations, and {origins['from_search_pct'].iloc[0]:.1f}% from people's own search."
        )
        blocks += [Heading("Where the listening came from"), findings[-1], _origins(results, origins)]
    caution = (
        "None of this shows a cause: only a randomised arm does. People click among what they are shown, more so at "
        "the top, and may search for just what the recommender does not give them."
    )
    return (
        Section("observed", "What was shown, and what people chose", [*blocks, caution], findings) if blocks else None
    )


def _side_by_side(results: Results, rows: pd.DataFrame, sides: dict[str, str]) -> tuple[list[Block], list[str]]:
    gap = "shown_minus_searched" if "searched_pct" in sides else "clicked_minus_shown"
    is_clear = rows[f"{gap}_finding"].isin(list(MARKS))
    rows = rows.assign(title=results.titles(rows), is_clear=is_clear, size=rows[gap].abs())
    rows = rows[rows[f"{gap}_finding"] != CIRCULAR].fillna({"paradox": False})
    rows = rows.sort_values(["paradox", "is_clear", "size"], ascending=False, kind="stable")
    sentence, shown = _sentence(results, rows, sides, gap), rows.groupby("grouping", sort=False).head(MOST_GROUPS)
    columns = {"Group": shown["title"]} | {f"{title} %": numbers(shown[side], ".2f") for side, title in sides.items()}
    for name in ("shown_minus_searched", "clicked_minus_searched", "clicked_minus_shown"):
        if shown[name].notna().any() and (name != "clicked_minus_shown" or len(sides) == 2):
            marked = estimates(shown, name, "+.2f") + marks(shown[f"{name}_finding"])
            columns[name.replace("_minus_", " less ").capitalize()] = marked
    blocks: list[Block] = [
        sentence,
        "What is shown is what a bot would report. Real people take only some of it, so a recommender can seem to "
        "favour a group that its users get less of than they would choose themselves: the amplification paradox.",
        Picture("observed", figures.side_by_side(shown[:MOST_DRAWN], sides), f"Shares under {quoted(results.lead)}."),
        Grid(
            f"Under {quoted(results.lead)}: up to {MOST_GROUPS} groups of each kind that differ most. ▲ and ▼ mark "
            "the clear differences, in points",
            columns,
        ),
    ]
    return blocks, [sentence] if rows["is_clear"].any() else []


def _sentence(results: Results, rows: pd.DataFrame, sides: dict[str, str], gap: str) -> str:
    lead, first = quoted(results.lead), rows.iloc[0]
    other = "people's own searches" if "searched_pct" in sides else "the clicks"
    if not rows[f"{gap}_low"].notna().any():
        return f"There are too few users or days to judge whether what {lead} shows differs from {other}."
    if not first["is_clear"]:
        return f"No group's share of what {lead} shows is clearly different from its share of {other}."
    of = {"shown_pct": "what is shown", "clicked_pct": "the clicks", "searched_pct": "the same people's own searches"}
    shares = ", ".join(f"{first[side]:.1f}% of {of[side]}" for side in sides)
    if first["paradox"]:
        count = f"the amplification paradox appears for {rows['paradox'].sum():,} of {len(rows):,} groups"
        return (
            f"Under {lead}, {count}: a bot and real users see opposite things. The largest gap is for "
            f"{first['title']}: {shares}."
        )
    return f"Under {lead}, the largest clear gap between what is shown and {other} is for {first['title']}: {shares}."


def _origins(results: Results, rows: pd.DataFrame) -> Grid:
    shown = rows[1:].sort_values("users", ascending=False, kind="stable").groupby(["of", "grouping"]).head(MOST_GROUPS)
    shown = shown.sort_index()
    titles = results.titles(shown).where(
        shown["of"] == "items", "users by " + shown["grouping"] + ": " + shown["group"]
    )
    return Grid(
        f"The largest groups of each kind. One with fewer than {MIN_GROUP} listeners has no interval",
        {
            "Group": titles,
            "Users": numbers(shown["users"], ","),
            "From recommendations %": estimates(shown, "from_recommendations_pct", ".1f"),
        },
    )
