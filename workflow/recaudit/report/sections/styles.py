"""Which styles and tags gain or lose."""

from recaudit.compute.stats import MIN_GROUP, TOO_FEW
from recaudit.data.tastes import OTHER
from recaudit.report import published
from recaudit.report.blocks import Block, Grid, Heading, Picture, Results, Section
from recaudit.report.figures import exposure as figures
from recaudit.report.sections.providers import bands, lookup
from recaudit.report.words import estimate, listed, number, numbers, quoted
from recaudit.studies.exposure.shares import RANK_BANDS

TOP_TAGS = 20


def section(results: Results) -> Section | None:
    if not results.config.has_tags:
        return None
    lead, tags = results.lead, results.table("tag_exposure")
    styles = results.table("style_exposure", recommender=lead).sort_values("gain_points")
    if not results.has_baseline:
        return _without_a_baseline(results)
    real = styles[styles["style"] != OTHER]
    winners, losers = styles[styles["finding"] == "above"][::-1], styles[styles["finding"] == "below"]
    extremes = [
        f"the largest clear {change} is for {quoted(row['style'])}, from {row['baseline_pct']:.1f}% of mirror lists "
        f"to {row['recommended_pct']:.1f}% of its lists, or "
        f"{estimate(row, 'gain_points', '+.1f', ' points')}"
        for rows, change in ((winners, "gain"), (losers, "loss"))
        for _, row in rows[rows["style"] != OTHER].head(1).iterrows()
    ]
    outcome = "; ".join(extremes) or f"none of the {len(real)} clearly gains or loses"
    if (styles["finding"] == TOO_FEW).all():
        outcome = f"gains and losses cannot be judged: fewer than {MIN_GROUP} users have a list and a history"
    finding = f"Among the named styles under {quoted(lead)}, {outcome}."
    blocks: list[Block] = [
        f"{finding} Clear gains: {listed(winners['style'])}. Clear losses: {listed(losers['style'])}. {results.rule}",
        f"The styles are {'the tags that the config names' if results.config.styles.names else 'the most used tags'}. "
        "An item belongs to the strongest of them that it has, or in equal parts to several that tie. All items with "
        f"none of them, untagged ones included, make up {quoted(OTHER)}.",
        Picture(
            "style_gains",
            figures.style_gains(results.table("style_exposure")),
            "Each style's share of a user's list, less its share of their mirror lists: means with simultaneous 95% "
            "intervals over users. Styles run from the broadest at the top to the most niche.",
        ),
        Heading("Tags"),
    ]
    rest = tags[(tags["rank"] > TOP_TAGS) & (tags["recommender"] == lead)]
    if rest["listened_pct"].sum() > 0:
        change = rest["recommended_pct"].sum() / rest["listened_pct"].sum() - 1
        theirs = f" Ferraro et al. found {number(published.OTHER_TAGS_CHANGE, '+.1%')}."
        theirs = theirs if results.config.dataset.source == "taste-profile" else ""
        fair = (
            f" The fair comparison is with mirror lists: these tags have {rest['baseline_pct'].sum():.1f}% of those, "
            f"and {rest['recommended_pct'].sum():.1f}% of its lists."
        )
        blocks.append(
            f"Under {quoted(lead)}, the tags beyond the top {TOP_TAGS} are recommended {abs(change):.1%} "
            f"{'less' if change < 0 else 'more'} than they are played.{theirs}"
            + (fair if rest["baseline_pct"].notna().any() else "")
        )
    counted = _rules(results)[results.config.tag_counting.rule]
    caption = f"The most played tags, as in Figure 1 of Ferraro et al. A play or a slot counts {counted}."
    blocks += [
        Picture("top_tags", figures.top_tags(tags[tags["rank"] <= TOP_TAGS]), caption),
        lookup(results, "tag", "tag", "Tag"),
        bands(results, "tag", "tag"),
        *_countings(results),
    ]
    return Section("styles", "Which styles gain or lose", blocks, [finding])


def _without_a_baseline(results: Results) -> Section:
    styles = results.table("style_exposure").pivot(index="style", columns="recommender", values="recommended_pct")
    styles = styles.sort_values(results.lead, ascending=False)
    columns = {"Style": styles.index} | {quoted(name): numbers(styles[name], ".1f") for name in results.recommenders}
    blocks: list[Block] = [
        Grid("Each style's share of a slate, in percent", columns),
        lookup(results, "tag", "tag", "Tag"),
    ]
    return Section("styles", "Which styles are shown", blocks)


def _rules(results: Results) -> dict[str, str]:
    return {
        "once": "once for each tag",
        "weight": "by each tag's weight",
        "strong": f"once for each tag with a weight of {results.config.tag_counting.min_weight:g} or more",
    }


def _countings(results: Results) -> list[Block]:
    """The tag half of Ferraro et al.'s Table 1 under each rule, where the rule makes a difference."""
    table = results.table("tag_countings", recommender=results.lead)
    is_theirs = results.config.dataset.source == "taste-profile"
    if not is_theirs and table.groupby("band")["listened_mean_pct"].nunique().max() == 1:
        return []
    rows = {}
    for side_at, side in enumerate(("listened", "recommended")):
        for rule, bands_of_rule in table.groupby("rule", sort=False):
            means = bands_of_rule.set_index("band")[f"{side}_mean_pct"].reindex(list(RANK_BANDS))
            rows[_rules(results)[str(rule)], side] = list(means)
        if is_theirs:
            rows["as published, by an unknown rule", side] = [published.TABLE_1["tag", b][side_at] for b in RANK_BANDS]
    columns = {"Counted": [rule for rule, _ in rows], "Side": [side for _, side in rows]}
    for at, band in enumerate(RANK_BANDS):
        columns[f"Ranks {band.replace('-', '–')}"] = numbers((means[at] for means in rows.values()), ".4f")
    return [
        "Ferraro et al. do not say how they count tags, and the shares depend on it. The setting tag_counting chooses "
        "the rule for the tables above.",
        Grid(f"The mean share per tag in percent under {quoted(results.lead)}, by the way of counting", columns),
    ]
