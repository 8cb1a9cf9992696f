"""How it changed over time."""

import pandas as pd

from recaudit.compute.stats import MIN_GROUP
from recaudit.measures.collector import KEYS
from recaudit.report.blocks import Block, Grid, Heading, Picture, Results, Section
from recaudit.report.figures import observed as figures
from recaudit.report.sections import compared
from recaudit.report.words import estimate, number, quoted
from recaudit.studies.exposure.tables import LISTENING
from recaudit.studies.observed.trends import FEWEST_PERIODS, VOLUME

DRAWN = ["item_gini", "artist_slot_gini", "artist_coverage", "click_pct", "popularity"]
MOST_PANELS, MOST_TRENDS = 9, 15


def section(results: Results) -> Section | None:
    if not len(table := results.table("exposure_periods")):
        return None
    names = sorted(table["recommender"].unique(), key=lambda name: name != results.lead)[: compared.MOST_SYSTEMS]
    per, trends = table["per"].iloc[0], results.table("exposure_trends", recommender=names)
    clear = trends[trends["trend"].isin(["rises", "falls"])]
    clear = clear.assign(title=results.titles(clear), size=clear["change"].abs()).sort_values("size", ascending=False)
    names.sort(key=lambda name: name == LISTENING or name not in set(clear["recommender"]))
    finding = _sentence(trends[trends["recommender"] == names[0]], clear[clear["recommender"] == names[0]], per)
    blocks: list[Block] = [
        finding,
        f"Each {per} is measured by itself; days end at midnight UTC, and weeks on Sunday. A trend is the change along "
        f"a straight line from the first {per} to the last, with an interval over the {per}s and over people "
        "that allows for all that is tested. With fewer slates, a Gini is higher and a coverage lower, so those trends "
        f"must also hold when the volume is allowed for. "
        f"What fewer than {MIN_GROUP} users did in a {per} is left blank.",
    ]
    if len(lines := _lines(results, table[table["recommender"].isin(names)], clear)):
        blocks.append(Picture("periods", figures.over_time(lines), f"By {per}. Shares are in percent."))
    if len(clear):
        blocks.append(_grid(clear.sort_values("grouping", key=lambda its: its != "all", kind="stable")[:MOST_TRENDS]))
    news: list = [finding] if results.config.period or (clear["recommender"] == names[0]).any() else []
    pairs = results.table("period_comparisons", recommender=names[:2])
    if len(pairs) and not results.config.compare.has_spans:
        pairs = pairs[pairs["difference_low"].notna().groupby(pairs["recommender"]).transform("any")]
    blocks += [Heading("One period against another")] if len(pairs) else []
    for name, rows in pairs.groupby("recommender", sort=False):
        rows, first = compared.titled(results, rows), rows.iloc[0]
        ours, theirs = (_span(first[side], first[f"{side}_end"]) for side in ("period", "against_period"))
        whose = "What was played" if name == LISTENING else quoted(str(name))
        blocks.append(f"{whose}. {compared.sentence(results, rows, ours, theirs)}")
        news += blocks[-1:] if name == names[0] and rows["is_clear"].any() else []
        blocks += [compared.grid(rows, ours, theirs)] if rows["difference_low"].notna().any() else []
    return Section("periods", "How it changed over time", blocks, news)


def _of(name: str) -> str:
    return "in what was played" if name == LISTENING else f"under {quoted(name)}"


def _span(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def _sentence(trends: pd.DataFrame, clear: pd.DataFrame, per: str) -> str:
    periods, where = trends["periods"].max(), _of(trends["recommender"].iloc[0])
    if periods < FEWEST_PERIODS:
        return f"No trend can be judged {where}: that takes {FEWEST_PERIODS} {per}s with figures, and it has {periods}."
    if clear.empty:
        doubt = " Some follow the volume." if (trends["trend"] == VOLUME).any() else ""
        return f"Over {periods} {per}s, no figure {where} clearly rises or falls.{doubt}"
    parts = []
    for _, row in clear.drop_duplicates("grouping").head(2).iterrows():
        form, is_share = compared.form_of(row["measure"]), row["measure"] == "share_pct"
        what, unit = (f"the share of {row['title']}", "%") if is_share else (quoted(row["title"]), "")
        parts.append(
            f"{what} {row['trend']} from {number(row['first'], form)}{unit} to {number(row['last'], form)}{unit}"
        )
    return f"Over {periods} {per}s {where}, {' and '.join(parts)}, along a straight line. Clear trends: {len(clear):,}."


def _lines(results: Results, table: pd.DataFrame, clear: pd.DataFrame) -> pd.DataFrame:
    """The usual measures, new items, and then the groups with the largest trends."""
    usual = [name for name in DRAWN if name != "item_gini" or len(results.levels) > 1]
    keys = pd.DataFrame([*((name, "all", "all") for name in usual), ("share_pct", "new", "new")], columns=KEYS)
    keys = pd.concat([keys, clear[KEYS]]).drop_duplicates()
    rows = keys.merge(table.dropna(subset="value"))
    rows = rows[KEYS].drop_duplicates()[:MOST_PANELS].merge(rows)
    grid = rows[["recommender", *KEYS]].drop_duplicates().merge(table[["recommender", "period"]].drop_duplicates())
    rows = grid.merge(rows, how="left")  # a provider with no share has no row, unless the period is blank
    known = table[table["grouping"] == "artist"][["recommender", "period"]].drop_duplicates()
    has_shares = rows[["recommender", "period"]].merge(known, how="left", indicator=True)["_merge"] == "both"
    rows["value"] = rows["value"].mask(rows["value"].isna() & rows["grouping"].eq("artist") & has_shares, 0)
    return rows.assign(title=results.titles(rows))


def _grid(rows: pd.DataFrame) -> Grid:
    forms = [compared.form_of(measure) for measure in rows["measure"]]
    return Grid(
        f"Up to {MOST_TRENDS} of the clear trends, as the ends of their lines",
        {
            "Recommender": rows["recommender"],
            "Figure": rows["title"].where(rows["measure"] != "share_pct", "% of " + rows["title"]),
            "First": list(map(number, rows["first"], forms)),
            "Last": list(map(number, rows["last"], forms)),
            "Change": [
                estimate(row, "change", f"+{its}") for (_, row), its in zip(rows.iterrows(), forms, strict=True)
            ],
        },
    )
