"""How each stand-in was tuned: a part of the section on accuracy."""

import pandas as pd

from recaudit.recommenders.kinds.als import Als
from recaudit.report.blocks import Block, Grid, Heading, Results
from recaudit.report.words import listed, numbers, quoted

SYMBOLS = {"alpha": "α", "regularization": "λ"}


def blocks(results: Results) -> list[Block]:
    found: list[Block] = []
    for settings, names in _alike(results):
        trials = results.table("tuning", recommender=names[0])
        found.append(f"{listed(map(quoted, names), 99)}: {_how(settings, trials)} {_unit(settings)}")
        if len(trials) > 1:
            columns = {symbol: numbers(trials[key], "g") for key, symbol in SYMBOLS.items()}
            columns["NDCG on validation items"] = numbers(trials["ndcg"], ".3f")
            columns["Chosen"] = ["yes" if chosen else "" for chosen in trials["chosen"]]
            found.append(Grid(f"The settings tried for {quoted(names[0])}, in order", columns))
    return [Heading("How the stand-in was tuned"), *found] if found else []


def warnings(results: Results) -> list[str]:
    trials = results.table("tuning")
    if not len(trials) or not len(untuned := trials[trials["ndcg"].isna()]):
        return []
    return [f"The log is too small to tune {listed(map(quoted, untuned['recommender']))}, so α and λ are a guess."]


def _alike(results: Results) -> list[tuple[Als, list[str]]]:
    groups: dict[str, tuple[Als, list[str]]] = {}
    for name, model in results.config.recommenders.items():
        if isinstance(model, Als):
            groups.setdefault(model.fit_key, (model, []))[1].append(name)
    return list(groups.values())


def _how(settings: Als, trials: pd.DataFrame) -> str:
    if not len(trials):
        return f"not tuned, as the config sets α = {settings.alpha:g} and λ = {settings.regularization:g}."
    best = trials[trials["chosen"]].iloc[0]
    values = f"α = {best['alpha']:g} and λ = {best['regularization']:g}"
    if pd.isna(best["ndcg"]):
        return f"the log is {best['note']}. The model uses {values}."
    searched = " and ".join(symbol for key, symbol in SYMBOLS.items() if getattr(settings, key) is None)
    return (
        f"a search over {searched} tried {len(trials)} settings and chose {values}, by NDCG on validation items of "
        f"{best['users']:,} users. It moves to another setting only if that is clearly better. The accuracy test "
        "uses other items, and the loop keeps this choice in every round."
        + (f" Note that {best['note']}." if best["note"] else "")
    )


def _unit(settings: Als) -> str:
    if settings.confidence != "relative":
        return f"Its confidence ({settings.confidence}) follows raw counts, so its lists depend on their unit."
    unit = "the log's median count, so the unit of the counts does not matter"
    return (
        "α is the weight of a play and λ the penalty on large factors: the confidence in r plays is "
        f"1 + α ln(1 + r / m), where m is {f'{settings.typical_plays:g}' if settings.typical_plays else unit}."
    )
