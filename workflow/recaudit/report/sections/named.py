"""The providers and attribute groups that the report names: only findings, and only those that all fits share."""

import pandas as pd

from recaudit.compute.stats import MIN_GROUP, TOO_FEW
from recaudit.report.blocks import Block, Grid, Results
from recaudit.report.words import estimates, listed, numbers, quoted
from recaudit.studies.exposure.gains import FITS_DIFFER, NEW_USERS, UNDESCRIBED

MOST_NAMED, MOST_GROUPS = 5, 12
VERDICTS = {"above": "gains", "below": "loses", "none": "not clear"}


def providers(results: Results) -> list[Block]:
    lead, artist = results.lead, results.artist
    rows = results.table("artist_exposure", recommender=lead)
    fits = results.row("exposure_summary", recommender=lead)["fits"]
    if not results.has_baseline:
        most = rows.nlargest(MOST_NAMED, "recommended_pct")
        columns = {artist.title(): most["artist"], "Share of slots %": numbers(most["recommended_pct"], ".2f")}
        return [Grid(f"Those who are shown most, under {quoted(lead)}", columns)]
    if (rows["finding"] == TOO_FEW).all():
        return [f"No {artist} is named, since fewer than {MIN_GROUP} users have a list and a history."]
    gainers, losers = (rows[rows["finding"] == side] for side in ("above", "below"))
    text = (
        f"Under {quoted(lead)}, {len(gainers):,} of the {len(rows):,} {artist}s clearly gain on their share of the "
        f"mirror lists, and {len(losers):,} clearly lose. That needs a change of at least "
        f"{results.config.findings.min_relative:.0%} of that share, and an interval clear of zero that allows for "
        f"testing every {artist}."
    )
    if doubtful := (rows["finding"] == NEW_USERS).sum():
        text += f" For {doubtful:,} more, it does not hold among the slates that have a history."
    if doubtful := (rows["finding"] == UNDESCRIBED).sum():
        text += f" For {doubtful:,} more, new items with no known {artist} could make up the difference."
    if fits > 1:
        text += (
            f" It must also hold in all {fits} fits of the model, each from another seed, which leaves out "
            f"{(rows['finding'] == FITS_DIFFER).sum():,} more. Names are in the order of their weakest fit."
        )
    elif not results.recommenders[lead].is_served:
        return [f"{text} None is named, since one fit cannot tell them from chance. Set fits to 2 or more."]
    nothing = "get nothing" + (f" in any of the {fits} fits" if fits > 1 else "")
    unlisted = losers[losers["fits_listed"] == 0]
    parts = {
        "gain most": gainers.nlargest(MOST_NAMED, "gain_points_min"),
        "lose most": losers.nsmallest(MOST_NAMED, "gain_points_max"),
        f"{nothing}, despite the most listeners": unlisted.nlargest(MOST_NAMED, "listeners"),
    }
    return [
        text,
        *(
            Grid(
                f"Those who {what}, under {quoted(lead)}",
                {artist.title(): some["artist"], "Listeners": numbers(some["listeners"], ",")} | _gains(some, ".3f"),
            )
            for what, some in parts.items()
            if len(some)
        ),
    ]


def attributes(results: Results) -> list[Block]:
    blocks: list[Block] = []
    for attribute, rows in results.table("attribute_exposure").groupby("attribute", sort=False):
        ours = rows[rows["recommender"] == results.lead].sort_values("gain_points", key=abs, ascending=False)
        if results.has_baseline and not (ours["finding"] == TOO_FEW).all():
            gains, losses = (listed(ours["value"][ours["finding"] == side]) for side in ("above", "below"))
            blocks.append(
                f"By {attribute}, under {quoted(results.lead)}. Clear gains: {gains}. Clear losses: {losses}."
            )
        largest = (
            rows.groupby("value")[["listened_pct", "recommended_pct"]].mean().max(axis=1).nlargest(MOST_GROUPS).index
        )
        shown = pd.concat(rows[rows["value"] == value] for value in largest)
        unlisted = [f"{none:,} of {of:,}" for none, of in zip(shown["artists_unlisted"], shown["artists"], strict=True)]
        columns = {"Value": shown["value"], "Recommender": shown["recommender"]} | _gains(shown, ".2f")
        columns |= {"Finding": shown["finding"].replace(VERDICTS)} if shown["baseline_pct"].notna().any() else {}
        columns |= {"Get nothing": unlisted}
        part = "" if len(shown) == len(rows) else f": the {MOST_GROUPS} largest groups"
        blocks.append(Grid(f"By {attribute}{part}", columns))
    return blocks


def _gains(rows: pd.DataFrame, form: str) -> dict[str, list[str]]:
    if rows["baseline_pct"].isna().all():
        return {"Recommended %": numbers(rows["recommended_pct"], form)}
    return {
        "Baseline %": numbers(rows["baseline_pct"], form),
        "Recommended %": numbers(rows["recommended_pct"], form),
        "Gain (points)": estimates(rows, "gain_points", f"+{form}"),
    }
