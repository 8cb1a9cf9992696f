"""Which users bear it."""

import pandas as pd

from recaudit.compute.stats import MIN_GROUP
from recaudit.data.dataset import BY_TASTE
from recaudit.report.blocks import Block, Grid, Picture, Results, Section
from recaudit.report.figures import exposure as figures
from recaudit.report.words import estimate, estimates, marks, numbers, quoted

MOST_GROUPS = 12
MEASURES = {"popularity_lift": "+.0%", "popularity_miscalibration": ".2f", "style_miscalibration": ".2f"}


def section(results: Results) -> Section | None:
    if not len(results.table("user_groups")):
        return None
    groups, types = results.table("user_groups"), results.table("user_groups", attribute=BY_TASTE)
    findings = _by_taste(results)
    blocks: list[Block] = [
        *findings,
        "Miscalibration is how far a user's list is from their own listening. No short list matches perfectly, so "
        "what counts is the excess over their mirror lists. The excess popularity lift is how much more popular the "
        "listed items are than those of the mirror lists; +100% means twice as popular. Niche and mainstream users "
        "are the fifths whose items are least and most popular.",
        "▲ and ▼ mark a group whose excess is clearly above or below that of all other users, allowing for the number "
        f"of groups and measures. Groups under {MIN_GROUP} users are pooled, with a larger one if they could otherwise "
        "be had by subtraction.",
    ]
    if len(types):
        blocks.append(Picture("user_types", figures.user_types(types), "Means, with 95% intervals over users."))
    for attribute, rows in groups.groupby("attribute", sort=False):
        largest = rows.groupby("group")["users"].max().nlargest(MOST_GROUPS).index
        shown = rows[rows["group"].isin(largest)].sort_values("group", kind="stable")
        names = shown["group"].where(shown["includes"] == "", shown["includes"] + " and " + shown["group"])
        columns = {"Group": names, "Recommender": shown["recommender"], "Users": numbers(shown["users"], ",")}
        for measure, form in MEASURES.items():
            if measure in shown:
                marked = estimates(shown, f"excess_{measure}", form) + marks(shown[f"{measure}_finding"])
                columns[f"Excess {measure.replace('_', ' ')}"] = marked
        part = "" if len(shown) == len(rows) else f": the {MOST_GROUPS} largest groups"
        blocks.append(Grid("All users" if attribute == "all" else f"By {attribute}{part}", columns))
    return Section("users", "Which users bear it", blocks, findings)


def _by_taste(results: Results) -> list[str]:
    ends = results.table("user_groups", attribute=BY_TASTE, recommender=results.lead, group=["niche", "mainstream"])
    if len(ends) < 2:
        return []
    aspect = "style" if results.config.has_tags else "popularity"
    measure, niche, mainstream = f"{aspect}_miscalibration", ends.iloc[0], ends.iloc[1]
    return [
        f"In {aspect}, the lists of {quoted(results.lead)} {_verdict(ends, measure)}: their miscalibration exceeds "
        f"that of mirror lists by {estimate(niche, f'excess_{measure}', '.2f', ' bits')} for niche users and by "
        f"{estimate(mainstream, f'excess_{measure}', '.2f')} for mainstream users. The excess popularity lift is "
        f"{estimate(niche, 'excess_popularity_lift', '+.0%')} for the first and "
        f"{estimate(mainstream, 'excess_popularity_lift', '+.0%')} for the second."
    ]


def _verdict(ends: pd.DataFrame, measure: str) -> str:
    words = {"above": "worse", "below": "better"}
    found = [
        f"{group} users {words[side]}"
        for group, side in zip(ends["group"], ends[f"{measure}_finding"], strict=True)
        if side in words
    ]
    if found:
        return f"fit {' and '.join(found)} than the rest"
    return "show no clear and sizeable gap from the rest for niche or for mainstream users"
