"""How the systems differ from the one that they are held against."""

import numpy as np
import pandas as pd

from recaudit.compute.stats import MIN_DAYS, MIN_GROUP, TOO_FEW, direction
from recaudit.data.grouping import UNKNOWN
from recaudit.data.tastes import OTHER
from recaudit.report.blocks import Block, Grid, Picture, Results, Section
from recaudit.report.figures import observed as figures
from recaudit.report.words import estimate, listed, number, numbers, quoted

MOST_SYSTEMS, MOST_GROUPS, MOST_FINDINGS = 7, 12, 2
VERDICTS = {"above": "higher", "below": "lower", "none": "not\u00a0clear"}
FIRST = {"artist_slot_gini": 0, "click_pct": 1, "artist_coverage": 2}  # in a sentence
FAULTS = {
    TOO_FEW: f"one side has fewer than {MIN_GROUP} users",
    "too few days": f"there are no user ids, and one side has fewer than {MIN_DAYS} days",
    "no interval": "that needs user ids on both sides, or else times",
}
CAUSE = (
    "Only a randomised arm shows a cause. If people were not assigned by chance, a difference may come from who got "
    "which system, or when."
)


def section(results: Results) -> Section | None:
    if not len(table := results.table("comparisons")):
        return None
    against = table["against"].iloc[0]
    names = sorted(table["recommender"].unique(), key=lambda name: name != results.lead)
    parts = {name: titled(results, table[table["recommender"] == name]) for name in names[:MOST_SYSTEMS]}
    found = {name: sentence(results, rows, quoted(name), quoted(against)) for name, rows in parts.items()}
    blocks: list[Block] = [
        *found.values(),
        f"{CAUSE} A difference is a finding if its interval is clear of zero, allowing for all that is tested, and it "
        f"is at least {results.config.findings.min_relative:.0%} of the other side's value, or "
        f"{results.config.findings.min_points / 100:g} for a Gini or a coverage. More slates reach more of the "
        "catalogue whatever the system, so those two are judged with both sides cut to the same size.",
    ]
    drawn = largest(shares := pd.concat(parts.values()).query("measure == 'share_pct'")).drop_duplicates("title")
    if len(drawn):
        caption = "The groups whose share differs most, with simultaneous 95% intervals."
        blocks.append(Picture("comparison", figures.differences(drawn[["title"]].merge(shares), against), caption))
    for name, rows in parts.items():
        if not results.recommenders[name].is_served or not results.recommenders[against].is_served:
            blocks.append(f"{quoted(name)} against {quoted(against)} has a stand-in in it, and is of one fit of that.")
        blocks.append(grid(rows, quoted(name), quoted(against)))
    if len(names) > MOST_SYSTEMS:
        blocks.append(f"The table comparisons also has {listed(names[MOST_SYSTEMS:], 99)}.")
    leading = sorted(parts, key=lambda name: not parts[name]["finding"].isin(["above", "below"]).any())
    return Section("compared", "How the systems differ", blocks, [found[name] for name in leading[:MOST_FINDINGS]])


def titled(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(title=results.titles(rows), is_clear=rows["finding"].isin(["above", "below"]))


def largest(rows: pd.DataFrame) -> pd.DataFrame:
    """The largest differences, and the largest of those that are clear."""
    order = rows.dropna(subset="difference").sort_values("difference", key=abs, ascending=False, kind="stable")
    place, clear = np.arange(len(order)), order["is_clear"].to_numpy()
    place[clear] = np.arange(clear.sum())
    return order.iloc[np.sort(np.argsort(place, kind="stable")[:MOST_GROUPS])]


def form_of(measure: str) -> str:
    return ".2f" if measure.endswith("_pct") or measure == "list_length" else ".3f"


def sentence(results: Results, rows: pd.DataFrame, ours: str, theirs: str) -> str:
    """The clear differences that matter most, from the `titled` rows of one comparison."""
    if len(fault := rows["finding"].unique()) == 1 and fault[0] in FAULTS:
        return f"Whether {ours} differs from {theirs} cannot be judged: {FAULTS[fault[0]]}."
    clear, artists = rows[rows["is_clear"]], rows["grouping"].eq("artist") & rows["measure"].eq("share_pct")
    if clear.empty:
        return (
            f"There is no clear difference between {ours} and {theirs}, in any measure or in the share of any "
            f"{results.artist} or group."
        )
    overall, groups = clear[clear["measure"] != "share_pct"], largest(clear[clear["measure"] == "share_pct"])
    overall = overall.sort_values("measure", key=lambda names: names.map(FIRST).fillna(len(FIRST)), kind="stable")
    overall = overall[~overall["measure"].str.extract("(gini|coverage)$")[0].fillna(overall["measure"]).duplicated()]
    groups = groups.sort_values("group", key=lambda names: names.isin([OTHER, UNKNOWN]), kind="stable")
    is_artist = groups["grouping"] == "artist"
    parts = [_measure(row) for _, row in overall[:2].iterrows()]
    parts += [_share(row) for _, row in pd.concat([groups[is_artist][:1], groups[~is_artist][:1]]).iterrows()]
    gain, lose = ((rows["finding"][artists] == side).sum() for side in ("above", "below"))
    text = (
        f"There is a clear difference between {ours} and {theirs}: {'; '.join(parts)}. Of the {artists.sum():,} "
        f"{results.artist}s, the share is clearly higher for {gain:,} and clearly lower for {lose:,}."
    )
    top = rows[artists].nlargest(1, "difference").iloc[0]
    if lose and not gain:
        text += f" The largest gain, from {top['against_value']:.1f}% to {top['value']:.1f}%, is not clear."
    if top["over"] == "days":
        text += " With no user ids this is judged over days, which is too sure if each side kept its own users."
    return text


def _measure(row: pd.Series) -> str:
    form = form_of(row["measure"])
    if abs(row["size_effect"]) > 0.2 * abs(row["difference"]):
        even = number(row["difference"] - row["size_effect"], f"+{form}")
        return f"{quoted(row['title'])} differs by {even} at equal size"
    return f"{quoted(row['title'])} is {number(row['value'], form)} against {number(row['against_value'], form)}"


def _share(row: pd.Series) -> str:
    form = ".1f" if abs(row["difference"]) >= 0.5 else ".3f"
    return (
        f"the share of {row['title']} is {row['value']:{form}}% against {row['against_value']:{form}}%, or "
        f"{estimate(row, 'difference', f'+{form}', ' points')}"
    )


def grid(rows: pd.DataFrame, ours: str, theirs: str) -> Grid:
    first, overall = rows.iloc[0], rows["grouping"] == "all"
    shown = pd.concat([rows[overall & rows["value"].notna()], largest(rows[~overall])])
    forms = [form_of(measure) for measure in shown["measure"]]
    columns = {
        "Figure": shown["title"].where(shown["measure"] != "share_pct", "% of " + shown["title"]),
        ours: list(map(number, shown["value"], forms)),
        theirs: list(map(number, shown["against_value"], forms)),
        "Difference": [
            estimate(row, "difference", f"+{its}") for (_, row), its in zip(shown.iterrows(), forms, strict=True)
        ],
    }
    if shown["size_effect"].any():
        columns["Of it, due to size"] = numbers(shown["size_effect"].where(shown["size_effect"] != 0), "+.3f")
    over = f". Intervals are over {first['over']}, of which {first['paired_pct']:.0f}% are on both sides and so paired"
    caption = f"Each measure, and the {MOST_GROUPS} groups that differ most{over if first['over'] else ''}"
    is_small = (shown["finding"] == "none") & (direction(shown, "difference") != 0)
    why = np.where(shown["size_effect"] != 0, "may be due to size", "too\u00a0small")
    return Grid(caption, columns | {"Finding": shown["finding"].replace(VERDICTS).mask(is_small, why)})
