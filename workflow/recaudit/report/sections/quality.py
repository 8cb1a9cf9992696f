"""Whether the recommender is any good."""

import pandas as pd

from recaudit.config.scenarios import rival_name, tested_for_accuracy
from recaudit.report.blocks import Block, Grid, Results, Section
from recaudit.report.sections import tuning
from recaudit.report.sections.dropped import GRAVE
from recaudit.report.words import compared, estimate, estimates, listed, numbers, quoted

TITLE = "Whether the recommender is any good"
MOST_SENTENCES = 3
RIVAL_WORDS = {"popular": "recommending the most popular items", "knn": "item neighbours (kNN)"}
TESTS = {
    "random": "In the held-out test, a model is fitted without {:.0%} of each user's items, and then asked for unheard "
    "items.",
    "time": "In the test on the future, a model is fitted without the latest {:.0%} of all plays, and then asked for "
    "unheard items, for the users who have plays on both sides.",
}
VERDICTS = {-1: "less accurate than", 0: "not clearly more or less accurate than", 1: "more accurate than"}


def section(results: Results) -> Section | None:
    tuned, too_small = tuning.blocks(results), tuning.warnings(results)
    if not len(table := results.table("accuracy")):
        return Section("quality", TITLE, ["Accuracy was not tested.", *tuned], warnings=too_small) if tuned else None
    if table["ndcg"].isna().all():
        reason = "This cannot be judged: no user has both an item to learn from and one to hold out."
        return Section("quality", TITLE, [reason, *tuned], warnings=too_small)
    config, tested, rows = results.config, tested_for_accuracy(results.config), table.set_index("recommender")
    names = [name for name in config.recommenders if name in tested and name != rival_name(tested, "popular")]
    findings = [_sentence(results, name, rows) for name in sorted(names, key=lambda name: name != results.lead)]
    blocks: list[Block] = [
        *findings[:MOST_SENTENCES],
        f"{TESTS[config.accuracy.split].format(config.accuracy.held_out)} So two models that differ only in allowing "
        "repeats score the same, and the score says nothing of the heard items in their lists.",
        Grid(
            "Accuracy: means with 95% intervals over users. Compare rows only within one test",
            {
                "Recommender": table["recommender"],
                "Test": table["test"],
                "Users": numbers(table["users"], ","),
                "Without a list": numbers(table["users_without_list"], ","),
                "Already heard": numbers(table["heard_pct"] / 100, ".0%"),
                f"Recall at {config.k}": estimates(table, "recall", ".3f"),
                f"NDCG at {config.k}": estimates(table, "ndcg", ".3f"),
            },
        ),
    ]
    if table["test"].str.startswith("outcomes").any():
        blocks.append(
            "The rivals of served lists fill the same slots for the same users. They leave out heard items if the "
            "served lists do so, or nearly."
        )
    if untested := [name for name in config.recommenders if name not in tested]:
        blocks.append(
            f"The accuracy of {listed(untested)} is unknown: served lists cannot be refitted, and no later plays "
            "were given as outcomes."
        )
    warnings = too_small
    lead, popular = results.lead, rival_name(tested, "popular")
    if results.recommenders[lead].has_factors and compared(rows.loc[lead], rows.loc[popular], "ndcg") < 1:
        warnings.append(
            f"{quoted(lead)} is not clearly more accurate than recommending the most popular items. It has found "
            "little taste in this log, and is a poor stand-in for a system that personalises."
        )
    for _, row in table[table["unmatched"] > 0].drop_duplicates("test").iterrows():
        sentence = (
            f"In the {row['test']}, {row['unmatched']:.1%} of the rows match nothing. Those of unknown users are left "
            "out, and those of items that are in neither the log nor a list count as misses."
        )
        blocks.append(sentence)
        warnings += [sentence] if 1 - row["unmatched"] < GRAVE else []
    return Section("quality", TITLE, blocks + tuned, findings[:1], warnings)


def _sentence(results: Results, name: str, rows: pd.DataFrame) -> str:
    tested, ours, verdicts = tested_for_accuracy(results.config), rows.loc[name], []
    for kind, words in RIVAL_WORDS.items():
        rival = f"{name}.{kind}" if tested[name].is_served else rival_name(tested, kind)
        if rival != name:
            verdict = VERDICTS[compared(ours, rows.loc[rival], "ndcg")]
            verdicts.append(f"{verdict} {words}, at {estimate(rows.loc[rival], 'ndcg', '.3f')}")
    missing = ours["users_without_list"]
    score = f"{quoted(name)} has an NDCG at {results.config.k} of {estimate(ours, 'ndcg', '.3f')}."
    unlisted = f" The {missing:,} users who have no list from it score 0." if missing else ""
    return f"{score} It is {', and '.join(verdicts)}.{unlisted}"
