"""What a remedy costs."""

from recaudit.report.blocks import Block, Grid, Heading, Picture, Results, Section
from recaudit.report.figures import exposure, feedback
from recaudit.report.sections.feedback import seed_note
from recaudit.report.words import estimates, listed, number, numbers, quoted

TITLE = "What a remedy costs"
TOLERATED_LOSS = 0.1


def section(results: Results) -> Section | None:
    if not len(table := results.table("remedies")):
        return None
    artist, name, base = results.artist, str(results.config.remedies.recommender), table.iloc[0]
    model, system = results.config.recommenders[name], quoted(name)
    if model.rerank:
        system += " without its own re-ranker"
    if model.repeats and not model.is_served:
        system += " with heard items left out"
    if table["ndcg"].isna().all():
        return Section("remedies", TITLE, ["This cannot be judged, since accuracy cannot."])
    if base["candidates"] <= results.config.k:
        reason = (
            f"no list of {system} has more than {results.config.k} items, so a re-ranker has nothing to choose from"
        )
        return Section("remedies", TITLE, [f"This cannot be judged: {reason}."])
    cheap = table[table["ndcg"] >= (1 - TOLERATED_LOSS) * base["ndcg"]]
    best = cheap.loc[cheap["artist_gini"].idxmin()]
    outcome = (
        f"the {best['method']} re-ranker at strength {best['strength']:g} evens out {system} most: the "
        f"Gini of {artist}s goes from {base['artist_gini']:.3f} to {best['artist_gini']:.3f} and their coverage from "
        f"{base['artist_coverage']:.1%} to {best['artist_coverage']:.1%}, while NDCG goes from {base['ndcg']:.3f} "
        f"to {best['ndcg']:.3f}"
        if best["strength"]
        else f"no re-ranker that was tried lowers the Gini of {artist}s under {system}"
    )
    sentence = f"Within a {TOLERATED_LOSS:.0%} loss of NDCG, {outcome}."
    affordable = cheap[cheap["strength"] > 0].sort_values("artist_gini", kind="stable").drop_duplicates("method")
    columns = {
        "Re-ranker": affordable["method"],
        "Strength": numbers(affordable["strength"], "g"),
        "NDCG": estimates(affordable, "ndcg", ".3f"),
        "Change in Gini": numbers(affordable["artist_gini"] - base["artist_gini"], "+.3f"),
        "Change in coverage": numbers(affordable["artist_coverage"] - base["artist_coverage"], "+.3f"),
    }
    if results.config.has_tags:
        columns["Change in miscalibration"] = numbers(
            affordable["style_miscalibration"] - base["style_miscalibration"], "+.2f"
        )
    strengths = ", ".join(number(strength, "g") for strength in table["strength"].unique())
    blocks: list[Block] = [
        sentence,
        "Exposure and accuracy are both those of the lists as served. Items from outside the log are re-ranked too, "
        "as having no listeners; they count towards accuracy, but not towards exposure."
        if model.is_served
        else "Exposure and accuracy are both those of lists without heard items, since only those can be tested.",
        Picture(
            "remedies",
            exposure.trade_off(table, artist, results.config.has_tags),
            f"From the star, lines pass the strengths {strengths}. Whiskers are 95% intervals over users.",
        ),
    ]
    if len(affordable):
        blocks.append(Grid(f"Each re-ranker at its lowest Gini within a {TOLERATED_LOSS:.0%} loss of NDCG", columns))
    if costly := [method for method in table["method"].unique() if method not in set(affordable["method"])]:
        blocks.append(f"Every strength that was tried costs over {TOLERATED_LOSS:.0%} of NDCG for: {listed(costly)}.")
    return Section("remedies", TITLE, blocks + _in_the_loop(results))


def _in_the_loop(results: Results) -> list[Block]:
    if not len(remedies := results.table("scenarios", role="remedy")):
        return []
    names, base, rounds = list(remedies["scenario"]), remedies["base"].iloc[0], results.config.feedback.rounds
    curves = results.table("feedback_curves", scenario=names, metric=["artist_gini", "artist_coverage"])
    first, last = curves[curves["round"] == 1], curves[curves["round"] == rounds]
    columns = {
        "Scenario": first["scenario"],
        "Measure": first["metric"].str.removeprefix("artist_"),
        "Round 1": estimates(first, "minus_base", "+.3f"),
        f"Round {rounds}": estimates(last, "minus_base", "+.3f"),
    }
    figure = feedback.concentration(
        results.table("feedback_curves"), {name: {} for name in (base, *names)}, results.levels
    )
    caption = (
        f"The re-rankers at strength {results.config.remedies.loop_strength:g} in every round. {seed_note(results)}"
    )
    return [
        Heading("Does the gain last?"),
        Picture("remedies_in_the_loop", figure, caption),
        Grid(f"The difference from {base}", columns),
    ]
