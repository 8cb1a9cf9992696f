"""Which providers gain, lose or get nothing."""

import pandas as pd

from recaudit.report import published
from recaudit.report.blocks import Block, Grid, Heading, Lookup, Picture, Results, Section
from recaudit.report.figures import exposure as figures
from recaudit.report.sections import named
from recaudit.report.words import estimate, estimates, numbers, quoted
from recaudit.studies.exposure.mirror import DRAWS
from recaudit.studies.exposure.shares import RANK_BANDS

LOOKUP_CELLS = 250_000  # per table; keeps the page under 10 MB
LEAST_FILLED_PCT = 95  # of the slots: what mirror lists must fill to be compared as they are
WEIGHTINGS = {"users": "distinct users", "slots": "list slots", "position": "slots by position", "plays": "plays"}


def section(results: Results) -> Section:
    lead, artist = results.lead, results.artist
    summary, artists = (
        results.row("exposure_summary", recommender=lead),
        results.table("artist_exposure", recommender=lead),
    )
    unlisted = (artists["users_reached"] == 0).sum()
    reach = (
        f"never lists {unlisted:,} of the {len(artists):,} audited {artist}s ({unlisted / len(artists):.0%})"
        if unlisted
        else f"lists each of the {len(artists):,} audited {artist}s to someone"
    )
    of = "slates" if pd.isna(summary["users_with_list"]) else "audiences"
    sentences = [
        f"The recommender {quoted(lead)} {reach}, and the Gini of their {of} is {summary['artist_gini']:.2f}.",
        *([_beside_mirror_lists(summary)] if results.has_baseline else []),
        *(
            f"New items, which have no play in the log and so count as the least popular, get {share:.0f}% of its "
            "slots."
            for share in results.table("attribute_exposure", recommender=lead, attribute="new", value="new").get(
                "recommended_pct", []
            )
            if share > 0
        ),
    ]
    blocks: list[Block] = [" ".join(sentences), "A Gini of 0 means that all get the same, and 1 that one gets all."]
    if results.has_baseline:
        blocks += [_on_the_baseline(results, summary), _matched(results)]
    blocks += [
        Picture(
            "lorenz",
            figures.lorenz(results.table("lorenz", weighting="users"), results.levels),
            "Lorenz curves of distinct users reached. The further below the diagonal, the fewer get the audience.",
        ),
        *(_concentration(results, level, noun) for level, noun in results.levels.items()),
        *_of_the_whole_table(results),
        *([_popularity(results)] if results.config.has_plays else []),
        Heading(f"{artist.title()}s, one by one"),
        *named.providers(results),
        *named.attributes(results),
        lookup(results, "artist", "artist", artist.title()),
        *([bands(results, "artist", artist)] if results.config.has_plays else []),
    ]
    return Section("providers", f"Which {artist}s gain, lose or get nothing", blocks, [" ".join(sentences)])


def _on_the_baseline(results: Results, summary: pd.Series) -> str:
    size = results.table("data_funnel", kind="filter").iloc[-1]
    earlier = " Only plays from before a slate count for it." if summary["history"] == "earlier" else ""
    new = " Users with no history are taken to be like the others." if summary["users_without_history"] else ""
    return (
        f"Lists hold {summary['slots'] / summary['slates']:.0f} items on average, and histories "
        f"{size['rows'] / size['users']:.0f}. Even lists with no bias look concentrated and popular beside whole "
        "histories, because they are short and hold an item once. So the baseline for every gain and loss is mirror "
        "lists: for each list, as many of that user's own items, drawn by their plays, or all of a shorter history, "
        f"averaged over up to {DRAWS} draws.{earlier}{new} The curves and rows for listening are of whole histories."
    )


def _of_the_whole_table(results: Results) -> list[Grid]:
    rows = results.table("exposure_summary")
    columns = {
        f"{noun.title()}s shown": numbers(rows[f"{level}_table_coverage"], ".1%")
        for level, noun in results.levels.items()
    }
    caption = "Coverage of the whole item table, with what was neither played nor served"
    return (
        [Grid(caption, {"Recommender": rows["recommender"]} | columns)]
        if rows["item_table_coverage"].notna().any()
        else []
    )


def _beside_mirror_lists(summary: pd.Series) -> str:
    if pd.isna(summary["matched_artist_gini"]):
        return "It reaches too few users to be held against their histories, which that would give away."

    def figures(of: str) -> str:
        return f"miss {1 - summary[f'{of}_artist_coverage']:.0%}, with a Gini of {summary[f'{of}_artist_gini']:.2f}."

    sentences = [f"Mirror lists, drawn from its users' own plays, {figures('matched')}"]
    if summary["matched_slots_pct"] < LEAST_FILLED_PCT:
        sentences.append(
            f"Short histories fill only {summary['matched_slots_pct']:.0f}% of the slots; cut as short, its own lists "
            f"{figures('trimmed')}"
        )
    heard = f"Of what it lists, {summary['heard_pct']:.0f}% is already in that user's history."
    return " ".join([*sentences, _lift(summary), heard])


def _lift(summary: pd.Series) -> str:
    lift = estimate(summary, "excess_popularity_lift", "+.0%")
    return {
        "above": f"It lists more popular items than mirror lists do: the excess popularity lift is {lift}.",
        "below": f"It lists less popular items than mirror lists do: the excess popularity lift is {lift}.",
        "none": f"Its items are not clearly more or less popular, by enough to count: the excess lift is {lift}.",
    }.get(summary["popularity_lift_finding"], "Too few users have a list to judge whether it favours popular items.")


def _matched(results: Results) -> Grid:
    rows = results.table("exposure_summary")
    return Grid(
        f"Distinct users reached by each {results.artist}, beside the mirror lists. The excess lift is over those, "
        "with a simultaneous interval. "
        "The lift over whole histories is the figure that papers give, and need not be 0 for lists with no bias",
        {
            "Recommender": rows["recommender"],
            "Gini": numbers(rows["artist_gini"], ".3f"),
            "Mirror Gini": numbers(rows["matched_artist_gini"], ".3f"),
            "Coverage": numbers(rows["artist_coverage"], ".1%"),
            "Mirror coverage": numbers(rows["matched_artist_coverage"], ".1%"),
            "Already heard": numbers(rows["heard_pct"] / 100, ".0%"),
            "Excess lift": estimates(rows, "excess_popularity_lift", "+.0%"),
            "Lift over histories": numbers(rows["popularity_lift"], "+.0%"),
        },
    )


def _concentration(results: Results, level: str, noun: str) -> Grid:
    rows = results.table("concentration", level=level)
    return Grid(
        f"Concentration among {noun}s",
        {
            "Recommender": rows["recommender"],
            "Counting": rows["weighting"].map(WEIGHTINGS),
            "Gini": numbers(rows["gini"], ".3f"),
            "Coverage": numbers(rows["coverage"], ".1%"),
            "Entropy (bits)": numbers(rows["entropy_bits"], ".2f"),
            "Top 1% get": numbers(rows["top_1pct_share"], ".1%"),
        },
    )


def _popularity(results: Results) -> Grid:
    rows = results.table("popularity_bands")
    return Grid(
        "Head items hold the first 20% of listening and tail items the last 20%. Means over users, with 95% intervals",
        {
            "Recommender": rows["recommender"],
            "Band": rows["band"],
            "Items": numbers(rows["items"], ","),
            "% of mirror lists": numbers(rows["baseline_pct"], ".1f"),
            "% of lists": numbers(rows["recommended_pct"], ".1f"),
            "Gain (points)": estimates(rows, "gain_points", "+.1f"),
        },
    )


def lookup(results: Results, kind: str, column: str, title: str) -> Lookup:
    """In the lead's order: that of plays, or else of slots."""
    key, lead = "artist_id" if kind == "artist" else kind, results.table(f"{kind}_exposure", recommender=results.lead)
    parts = {
        name: lead[[key]].merge(results.table(f"{kind}_exposure", recommender=name)) for name in results.recommenders
    }
    lead = parts[results.lead]
    columns = {
        title: lead[column],
        "Rank": lead["rank"],
        "Plays %": lead["listened_pct"],
        "Baseline %": lead["baseline_pct"],
    }
    for name, rows in parts.items():
        columns[f"{name}: lists %"] = rows["recommended_pct"]
        who = "slates" if pd.isna(results.row("exposure_summary", recommender=name)["users_with_list"]) else "users"
        columns |= {f"{name}: {who}": rows["users_reached"]} if "users_reached" in rows else {}
    frame = pd.DataFrame(columns).dropna(axis=1, how="all").head(LOOKUP_CELLS // len(columns))
    frame[title] = frame[title].str.slice(stop=200)
    part = (
        ""
        if len(frame) == len(lead)
        else f" These are the {len(frame):,} largest; tables/{kind}_exposure.csv has all {len(lead):,}."
    )
    return Lookup(kind, f"Look up any {title.lower()}, or sort by a column.{part}", frame)


def bands(results: Results, kind: str, noun: str) -> Grid:
    """Ferraro et al.'s Table 1."""
    rows = results.table("exposure_bands", kind=kind)
    columns = {
        "Recommender": rows["recommender"],
        "Ranks": [
            f"{(first := RANK_BANDS[band][0]):,}" + f"–{first + n - 1:,}" * (n > 1)
            for band, n in zip(rows["band"], rows["entities"], strict=True)
        ],
        f"{noun.title()}s": numbers(rows["entities"], ","),
    }
    for at, side in enumerate(("listened", "recommended")):
        columns[f"{side.title()}, mean %"] = numbers(rows[f"{side}_mean_pct"], ".4f")
        if results.config.dataset.source == "taste-profile" and kind == "artist":  # tags have a table of their own
            columns[f"Published ({side})"] = numbers(
                (published.TABLE_1[kind, band][at] for band in rows["band"]), ".4f"
            )
        columns[f"{side.title()}, total %"] = numbers(rows[f"{side}_total_pct"], ".1f")
    columns["Mirror lists, total %"] = numbers(rows["baseline_total_pct"], ".1f")
    return Grid(f"Shares by rank in plays, as in Table 1 of Ferraro et al. The mean is per {noun}", columns)
