"""What is amplified when users choose."""

from itertools import product

import pandas as pd

from recaudit.report.blocks import Block, Grid, Heading, Picture, Results, Section
from recaudit.report.figures import feedback as figures
from recaudit.report.figures.paradox import walks
from recaudit.report.sections.feedback import MOST_DRAWN, named, seed_note
from recaudit.report.words import estimate, estimates, listed, numbers, quoted


def section(results: Results) -> Section | None:
    if not results.config.has_tags:
        return None
    walked, findings = _walks(results)
    if not (blocks := _loop(results) + walked):
        return None
    introduction = (
        "A style's relative utility is the share that users would give it if they drew from the whole catalogue by "
        "taste. Consuming more than that is amplification as Horta Ribeiro et al. define it. But choosing by taste "
        "from a list that follows taste counts it twice, under any recommender. So the recommender's own doing is "
        f"the difference from the same users under neutral slates, which are drawn by taste. {results.rule}"
    )
    return Section("choosing", "What is amplified when users choose", [introduction, *blocks], findings)


def _by_nicheness(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    return results.table("styles")[["style"]].merge(rows)


def _loop(results: Results) -> list[Block]:
    scenarios = list(named(results).get("scenario", []))
    if not len(rows := results.table("style_findings", scenario=scenarios)):
        return []
    order = pd.Categorical(rows["scenario"], scenarios).codes
    rows = _by_nicheness(results, rows.assign(order=order).sort_values("order", kind="stable"))
    drawn = rows[rows["order"] < MOST_DRAWN]
    caption = f"Means over all rounds; styles run from the broadest to the most niche. {seed_note(results)}"
    blocks: list[Block] = [
        Heading("In the loop"),
        Picture(
            "amplification",
            figures.amplification(drawn, "consumed_minus_utility", "relative utility"),
            f"Amplification. {caption}",
        ),
        *_organic(results),
    ]
    if len(matched := drawn.dropna(subset="consumed_minus_neutral")):
        figure = figures.amplification(matched, "consumed_minus_neutral", "the neutral control")
        blocks.append(Picture("amplification_by_recommender", figure, f"The recommender's own doing. {caption}"))
    if results.config.feedback.replicates > 1:
        groups = rows.sort_values(["order", "group"], kind="stable").groupby(["scenario", "group"], sort=False)
        columns = {"Scenario": [key[0] for key, _ in groups], "Among": [key[1] for key, _ in groups]}
        for side in ("above", "below"):
            columns[f"{side.title()} utility"] = [
                f"{(g['against_utility'] == side).sum()} of {len(g)}" for _, g in groups
            ]
        for side in ("above", "below") if len(matched) else ():
            columns[f"{side.title()} neutral"] = [
                listed(g["style"][g["against_neutral"] == side], 4)
                if g["consumed_minus_neutral"].notna().any()
                else "no control"
                for _, g in groups
            ]
        blocks.append(Grid("Styles that are findings", columns))
    return blocks


def _organic(results: Results) -> list[Block]:
    rows = results.table("style_findings", scenario=list(named(results)["organic_control"].dropna()))
    if not len(rows):
        return []
    return [
        "Organic users, who draw from the whole catalogue by taste, show how much of that is noise: in these runs "
        f"they stay within {rows['consumed_minus_utility'].abs().max():.1f} points of every relative utility."
    ]


def _walks(results: Results) -> tuple[list[Block], list[str]]:
    if not len(rows := results.table("walk_findings")):
        return [], []
    rows = _by_nicheness(results, rows)
    apart = rows[rows["disagree"]]
    finding = (
        f"For {len(apart)} of {len(rows)} styles, new fans who follow {quoted(str(results.config.walks.recommender))} "
        "blindly and those who choose by taste disagree on whether their style gets more than its relative utility, "
        "less, or about that."
    )
    if len(apart):
        widest = apart.loc[apart["gap"].abs().idxmax()]
        finding += (
            f" Among these, the widest gap is for {quoted(widest['style'])}: choosing changes its share by "
            f"{estimate(widest, 'gap', '+.1f', ' points')}, and the recommender's part in that is "
            f"{estimate(widest, 'gap_minus_neutral', '+.1f')}."
        )
    doing = [f"They disagree on {listed(apart['style'], 99)}."] if len(apart) else []
    for way, (side, amount) in product(("blind", "choosing"), (("above", "more"), ("below", "less"))):
        if len(styles := rows["style"][rows[f"{way}_against_neutral"] == side]):
            doing.append(f"{way.title()} fans take {amount} than under neutral slates of {listed(styles)}.")
    columns = {"Style": rows["style"], "Relative utility %": numbers(rows["relative_utility_pct"], ".1f")}
    for way in ("blind", "choosing"):
        verdicts = rows[f"{way}_against_utility"].map({"above": " ▲", "below": " ▼", "none": ""})
        columns[f"{way.title()} %"] = pd.Series(numbers(rows[f"{way}_als_pct"], ".1f")) + verdicts
    columns |= {
        "Choosing less blind": estimates(rows, "gap", "+.1f"),
        "The recommender's part": estimates(rows, "gap_minus_neutral", "+.1f"),
    }
    caption = (
        "The share of their own style in all that its fans take, with simultaneous 95% intervals over fans and fits. "
        "▲ and ▼ mark findings against relative utility"
    )
    return [
        Heading("New users"),
        " ".join([finding, *doing]),
        _walk_grid(results, list(rows["style"])),
        Grid(caption, columns),
    ], [finding]


def _walk_grid(results: Results, styles: list[str]) -> Picture:
    real = [style for style in styles if style != "other"] or styles
    shown = list(dict.fromkeys([real[0], real[len(real) // 2], real[-1]]))
    als, neutral = (results.table("walks", slates=slates).reset_index(drop=True) for slates in ("als", "neutral"))
    als = als.assign(neutral_pct=neutral["chosen_pct"])
    shares = als.assign(simulation=(als["users"] == "choosing") + 1, start_topic=als["start_style"], topic=als["style"])
    return Picture(
        "walks",
        walks(shares, shown, shown, ["Following blindly", "Choosing by taste"]),
        "Fans start as new users from one item of their style, from the broadest walked to the most niche. Rows "
        f"show each style's share, with 95% intervals over fans and {results.config.walks.fits} fits of the model; the "
        "scales differ.",
    )
