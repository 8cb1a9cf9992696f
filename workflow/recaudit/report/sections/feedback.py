"""What feedback does over time, and whether that survives other settings."""

import numpy as np
import pandas as pd

from recaudit.config.scenarios import NO_CHANGE
from recaudit.report import published
from recaudit.report.blocks import Block, Grid, Heading, Picture, Results, Section
from recaudit.report.figures import feedback as figures
from recaudit.report.words import estimate, estimates, listed, numbers, quoted
from recaudit.studies.loop.trends import NOT_JUDGED
from recaudit.users.models import USERS

MOST_DRAWN = 7
CONTROLS = {
    "replay": "A replay control adds as many plays, but drawn from each user's own history, so the difference from it "
    "is the effect of following the lists.",
    "stale": "Where heard items are left out, following the lists also uses up the top of each user's ranking. A stale "
    "control does that with no feedback: each round's model is fitted afresh, but to the original log. The difference "
    "from it is the effect of feedback.",
}
LIKE_REPLAY = 0.95  # users who take less than this part of their picks add fewer plays than their replay control


def named(results: Results) -> pd.DataFrame:
    """The rows of `scenarios` that the config names itself."""
    return results.table("scenarios", scenario=list(results.config.feedback.scenarios or {}))


def seed_note(results: Results) -> str:
    count = results.config.feedback.replicates
    if count == 1:
        return "There is one replicate, so there are no intervals, and no trend or difference is called."
    return f"Intervals are 95% intervals over {count} replicates. They cover the seed, not the choice of data or model."


def section(results: Results) -> Section | None:
    if not len(scenarios := named(results)):
        return None
    taken = results.table("feedback_measures", of="consumed", measure="list_length").groupby("scenario")["value"].mean()
    scenarios = scenarios.assign(taken=scenarios["scenario"].map(taken))
    rounds, artist, drawn = results.config.feedback.rounds, results.artist, scenarios.head(MOST_DRAWN)
    gini = results.table("feedback_trends", metric="artist_gini", scenario=list(scenarios["scenario"]))
    outcomes = [
        _trend(row, scenario)
        for (_, row), (_, scenario) in zip(gini.iterrows(), scenarios[:2].iterrows(), strict=False)
    ]
    finding = f"Over {rounds} rounds of feedback, the Gini of {artist}s {' The Gini '.join(outcomes)}"
    if rounds == 1:
        finding = "The loop ran for one round only, so it cannot show a trend."
    controls = {
        row["scenario"]: {kind: row[f"{kind}_control"] for kind in CONTROLS if pd.notna(row[f"{kind}_control"])}
        for _, row in drawn.iterrows()
    }
    blocks: list[Block] = [
        finding,
        " ".join(
            [
                "In each round users respond to their lists, their plays join the log, and the model is trained again.",
                *(text for kind, text in CONTROLS.items() if scenarios[f"{kind}_control"].notna().any()),
                seed_note(results),
                f"A trend needs a change of at least {results.config.findings.min_points / 100:g}.",
            ]
        ),
        Picture(
            "feedback",
            figures.concentration(results.table("feedback_curves"), controls, results.levels),
            "Concentration of what is shown, as in Figure 2 of Ferraro et al. Like scenarios share one control.",
        ),
        _scenarios(scenarios),
        *_unlike_replay(scenarios),
        *(
            _trends(results, list(scenarios["scenario"]), m, t)
            for m, t in (("artist_gini", "Gini"), ("artist_coverage", "Coverage"))
        ),
        Picture(
            "tracked_items",
            figures.tracked(results.table("tracked_items", scenario=list(scenarios["scenario"][:4]))),
            "The most played items, as in Figure 3 of Ferraro et al.",
        ),
        *_beside_published(results),
        *_sweep(results),
    ]
    return Section("feedback", "What feedback does over time", blocks, [finding])


def _trend(row: pd.Series, scenario: pd.Series) -> str:
    heard = "may be recommended again" if scenario["repeats"] else "are left out"
    system, label = quoted(scenario["recommender"]), scenario.get("users_label")
    users = label if pd.notna(label) else USERS[scenario["users"]].label
    where = f"in {quoted(row['scenario'])}, where {system} recommends, users {users}"
    where += f" and heard items {heard}"
    if row["trend"] == "lists ran short":
        return f"cannot be judged {where}: users run out of items to be shown. Run fewer rounds."
    verbs = {"no clear trend": "shows no clear trend,", "too small to count": "hardly moves,", "no interval": "goes"}
    change = (
        "one run, with no interval"
        if row["trend"] == "no interval"
        else f"a change of {estimate(row, 'change', '+.3f')}"
    )
    sentence = (
        f"{verbs.get(row['trend'], row['trend'])} from {row['first']:.3f} to {row['last']:.3f} {where}: {change}."
    )
    if pd.notna(row["minus_stale"]):
        return (
            f"{sentence} With no feedback it ends at {row['last'] - row['minus_stale']:.3f}, as users work down "
            f"their rankings; the effect of feedback is {estimate(row, 'minus_stale', '+.3f')}."
        )
    if pd.notna(row["minus_replay"]) and scenario["taken"] >= LIKE_REPLAY * scenario["picks"]:
        return f"{sentence} It ends {estimate(row, 'minus_replay', '+.3f')} from its replay control."
    return sentence


def _scenarios(rows: pd.DataFrame) -> Grid:
    return Grid(
        "Scenarios",
        {
            "Scenario": rows["scenario"],
            "Recommender": rows["recommender"] + np.where(rows["frozen"], ", frozen", ""),
            "Heard items": np.where(rows["repeats"], "allowed", "left out"),
            "Users": rows["users"],
            "Items taken": [f"{picks} of {k}" for picks, k in zip(rows["picks"], rows["k"], strict=True)],
            "Plays that each gains": numbers(rows["plays_added"], ",.7g"),
        },
    )


def _unlike_replay(scenarios: pd.DataFrame) -> list[Block]:
    fewer = scenarios[scenarios["replay_control"].notna() & (scenarios["taken"] < LIKE_REPLAY * scenarios["picks"])]
    return [
        f"In {quoted(row['scenario'])}, users take {row['taken']:.1f} items a round on average, but their controls "
        f"take {row['picks']}. A difference from the replay control is then also one of how much is played."
        for _, row in fewer.iterrows()
    ]


def _trends(results: Results, scenarios: list[str], metric: str, title: str) -> Grid:
    rows = results.table("feedback_trends", metric=metric, scenario=scenarios)
    consumed = results.table("feedback_trends", metric=f"consumed_{metric}", scenario=scenarios)
    return Grid(
        f"{title} of {results.artist}s in what is shown",
        {
            "Scenario": rows["scenario"],
            "First round": numbers(rows["first"], ".3f"),
            "Last round": numbers(rows["last"], ".3f"),
            "Change": estimates(rows, "change", "+.3f"),
            "Trend": rows["trend"],
            "Last, less replay": estimates(rows, "minus_replay", "+.3f"),
            **(
                {"Last, less stale": estimates(rows, "minus_stale", "+.3f")}
                if rows["minus_stale"].notna().any()
                else {}
            ),
            "Last, as consumed": numbers(consumed["last"], ".3f"),
        },
    )


def _beside_published(results: Results) -> list[Block]:
    if results.config.dataset.source != "taste-profile":
        return []
    rows = results.table("feedback_trends", scenario=list(named(results)["scenario"][:4]), metric=list(published.LOOP))
    columns = {
        "Measure": rows["metric"].str.replace("_", " "),
        "Scenario": rows["scenario"],
        f"Ours, rounds 1 → {results.config.feedback.rounds}": [
            f"{a:.2f} → {b:.2f}" for a, b in zip(rows["first"], rows["last"], strict=True)
        ],
        "Published, rounds 1 → 30": ["{:.2f} → {:.2f}".format(*published.LOOP[metric]) for metric in rows["metric"]],
    }
    caption = "Beside Ferraro et al., whose coverage is of artists in one place and of songs in another"
    return [Grid(caption, columns), f"Their four songs go {published.TRACKED}."]


def _sweep(results: Results) -> list[Block]:
    points = results.table("scenarios", role="sweep")
    if not len(points := points[points["change"] != NO_CHANGE]):
        return []
    bases = pd.DataFrame({"scenario": points["base"].unique(), "base": points["base"].unique(), "setting": NO_CHANGE})
    points = pd.concat([bases, points.rename(columns={"change": "setting"})[bases.columns]]).sort_values(
        "base", kind="stable"
    )
    trends = results.table("feedback_trends", metric=["artist_gini", "artist_coverage"])
    rows = points.merge(trends).merge(
        trends[["scenario", "metric", "trend"]].set_axis(["base", "metric", "base_trend"], axis=1)
    )
    same = rows["trend"] == rows["base_trend"]
    unjudged = rows["trend"].isin(NOT_JUDGED) | rows["base_trend"].isin(NOT_JUDGED)
    rows["verdict"] = np.select([unjudged, same], ["cannot be judged", "same trend as its base"], "another trend")
    rows["point"] = rows["base"] + ": " + rows["setting"]
    rows["kept_pct"] = [_findings_kept(results, *pair) for pair in zip(rows["scenario"], rows["base"], strict=True)]
    varied = rows[(rows["metric"] == "artist_gini") & (rows["scenario"] != rows["base"])]
    judged, differing = varied[varied["verdict"] != "cannot be judged"], varied[varied["verdict"] == "another trend"]
    sentence = ""
    if len(judged):
        sentence += (
            f"The trend in Gini is that of the base scenario at {len(judged) - len(differing)} of {len(judged)} other "
            f"settings. It differs at: {listed(differing['point'], 12)}. "
        )
    if len(judged) < len(varied):
        sentence += (
            f"At {len(varied) - len(judged)} of the {len(varied)} settings the trend cannot be judged: that needs two "
            "rounds, two replicates and lists that stay full."
        )
    caption = "The change from the first round to the last. Style findings are those against the neutral control."
    return [
        Heading("Does it survive other settings?"),
        sentence,
        Picture("sensitivity", figures.sensitivity(rows, results.artist), caption),
    ]


def _findings_kept(results: Results, scenario: str, base: str) -> float:
    ours, theirs = (results.table("style_findings", scenario=name) for name in (scenario, base))
    if not len(theirs) or not len(theirs := theirs[theirs["against_neutral"].isin(["above", "below"])]):
        return np.nan
    return 100 * len(theirs.merge(ours, on=["group", "style", "against_neutral"])) / len(theirs)
