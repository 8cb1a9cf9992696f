"""The tables of the exposure audit, for every recommender side by side."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from recaudit.config.audit import Findings, TagCounting
from recaudit.data.dataset import Dataset
from recaudit.errors import Answer, AuditError
from recaudit.lists import Lists
from recaudit.metrics import concentration as spread
from recaudit.metrics import shares
from recaudit.metrics.accuracy import heard_pct
from recaudit.metrics.gains import OUTSIDE, Comparison, unless_differing
from recaudit.metrics.listening import Listening
from recaudit.metrics.mirror import Mirror, mirror
from recaudit.metrics.tags import tag_exposures
from recaudit.metrics.user_groups import UserMeasures, user_groups
from recaudit.stats import MIN_GROUP, TOO_FEW, gini, verdict
from recaudit.tabular import stacked

LISTENING = "(listening)"  # stands in the recommender column for the log itself
FROM_HISTORIES = "baseline|gain_|matched_|trimmed_|_lift|_miscalibration|heard_pct"
Amounts = dict[tuple[str, str], np.ndarray]  # by level and weighting
Named = Iterator[tuple[str, pd.DataFrame]]


def exposure_tables(
    dataset: Dataset,
    all_lists: Mapping[str, Lists],
    limits: Findings,
    seed: int,
    refits: Mapping[str, np.ndarray] | None = None,
    counting: TagCounting | None = None,
    outside: Mapping[str, int] | None = None,
) -> dict[str, pd.DataFrame]:
    """`refits` holds, for the recommenders that have other fits, the slots that each of those gives each item.
    `outside` counts the slots that the lists have lost, as their items are not in the log.
    """
    refits, counting, outside = refits or {}, counting or TagCounting(), outside or {}
    for name, lists in all_lists.items():
        if not len(lists.items):
            raise AuditError(
                f"'{name}' gives no user a list.",
                Answer({f"recommenders.{name}.repeats": True}, "if they have heard all that it knows"),
            )
    heard = Listening(dataset)
    amounts = {
        ("item", "users"): heard.item_listeners,
        ("item", "plays"): heard.item_plays,
        ("artist", "users"): heard.artist_listeners,
        ("artist", "plays"): heard.by_artist(heard.item_plays),
    }
    parts = defaultdict(list)

    def collect(recommender: str, tables: Named) -> None:
        for name, table in tables:
            table.insert(0, "recommender", recommender)
            parts[name].append(table)

    collect(LISTENING, _concentration(amounts))
    baseline: Mirror | None = None
    for name, lists in all_lists.items():
        if baseline is None or not np.array_equal(baseline.lengths, lists.lengths):
            baseline = mirror(heard, lists.lengths, seed)
        shown = Comparison(lists, baseline, refits.get(name, np.empty((0, len(heard.artist_of)))), outside.get(name, 0))
        tables = _tables_of(heard, shown, limits, counting)
        collect(name, _without_histories(tables) if shown.served.sum() < MIN_GROUP <= len(shown.served) else tables)
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def _without_histories(tables: Named) -> Named:
    """For lists that reach only a few of the users. Their mirror lists would show what those few have heard."""
    for name, table in tables:
        telling = table.select_dtypes("number").filter(regex=FROM_HISTORIES)
        yield name, table.assign(**dict.fromkeys(telling, np.nan))


def _tables_of(heard: Listening, shown: Comparison, limits: Findings, counting: TagCounting) -> Named:
    lists = shown.lists
    by_position = np.bincount(lists.items, spread.position_weights(lists.ranks), len(heard.artist_of))
    yield from _concentration(
        {
            ("item", "users"): shown.slots,
            ("item", "position"): by_position,
            ("artist", "users"): spread.users_reached(lists, heard.artist_of, heard.n_artists),
            ("artist", "slots"): heard.by_artist(shown.slots),
            ("artist", "position"): heard.by_artist(by_position),
        }
    )
    artists, tags = shares.artist_exposure(heard, shown, limits), tag_exposures(heard, shown, counting)
    tag_bands = {rule: shares.rank_bands(table, "tag") for rule, table in tags.items()}
    yield "artist_exposure", artists
    yield "tag_exposure", tags[counting.rule]
    yield "exposure_bands", pd.concat([tag_bands[counting.rule], shares.rank_bands(artists, "artist")])
    yield "tag_countings", stacked({rule: bands for rule, bands in tag_bands.items() if len(bands)}, "rule")
    yield "attribute_exposure", shares.attribute_exposure(heard, shown, limits)
    by_style = shares.style_exposure(heard, shown, limits)
    yield "style_exposure", by_style if heard.dataset.has_tags else by_style.iloc[:0]
    yield "popularity_bands", shares.popularity_bands(heard, shown, limits)
    measures = UserMeasures(heard, shown)
    yield "user_groups", user_groups(heard, shown.served, measures, limits)
    yield "exposure_summary", pd.DataFrame([_summary(heard, shown, measures, limits)])


def _summary(heard: Listening, shown: Comparison, measures: UserMeasures, limits: Findings) -> dict[str, Any]:
    users = shown.served.sum()
    lifts = measures.lifts(np.ones(users, bool), shares.POPULARITY_TESTS)
    with_outside = {name: shown.known * (1 + lift) - 1 for name, lift in lifts.items()}  # those have no listeners
    within, overall = (
        verdict(figures, "excess_popularity_lift", limits.min_relative) for figures in (lifts, with_outside)
    )
    found = str(unless_differing(within, overall, OUTSIDE)) if users >= MIN_GROUP else TOO_FEW
    lists, history = shown.lists, np.diff(heard.plays.indptr)
    trimmed = lists.where(lists.places <= history[lists.users])  # as long as the mirror lists
    return (
        spread.summary(lists, heard.artist_of)
        | {f"matched_{name}": value for name, value in shown.mirror.summary.items()}
        | {f"trimmed_{name}": value for name, value in spread.summary(trimmed, heard.artist_of).items()}
        | {"matched_slots_pct": 100 * len(trimmed.items) / len(lists.items)}
        | lifts
        | {"popularity_lift_finding": found, "heard_pct": shown.known * heard_pct(lists, heard.plays)}
        | {"users_with_list": users, "users_without_list": (~shown.served).sum(), "fits": 1 + len(shown.refits)}
    )


def _concentration(amounts: Amounts) -> Named:
    fractions = np.linspace(0, 1, 201)
    for (level, weighting), values in amounts.items():
        keys = {"level": level, "weighting": weighting}
        figures = {
            "gini": gini(values),
            "coverage": spread.coverage(values),
            "entropy_bits": spread.entropy(values),
            "top_1pct_share": spread.top_share(values),
        }
        yield "concentration", pd.DataFrame([keys | figures])
        yield ("lorenz", pd.DataFrame(keys | {"fraction": fractions, "share": spread.lorenz(values, fractions)}))
