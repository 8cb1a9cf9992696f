"""The tables of the exposure audit, for every recommender side by side."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from recaudit.compute.stats import MIN_GROUP, TOO_FEW, gini, verdict
from recaudit.compute.tabular import stacked
from recaudit.config.config import Findings, TagCounting
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.errors import Answer, AuditError
from recaudit.measures import concentration
from recaudit.measures.collector import ALL, COLUMNS, Collector
from recaudit.studies.exposure import shares
from recaudit.studies.exposure.gains import OUTSIDE, Comparison, unless_differing
from recaudit.studies.exposure.mirror import Mirror, mirror
from recaudit.studies.exposure.tags import tag_exposures
from recaudit.studies.exposure.user_groups import UserMeasures, user_groups

LISTENING = "(listening)"  # stands in the recommender column for the log itself
FROM_HISTORIES = "baseline|gain_|matched_|trimmed_|_lift|_miscalibration|heard_pct"
Amounts = dict[tuple[str, str], np.ndarray]  # by level and weighting
Named = Iterator[tuple[str, pd.DataFrame]]


class Exposure:
    """Holds what is the same for all recommenders."""

    def __init__(self, data: Dataset, measure: Collector, limits: Findings, counting: TagCounting, seed: int) -> None:
        self.data, self.measure, self.limits, self.counting, self.seed = data, measure, limits, counting, seed
        self.artist_listeners = concentration.artists_reached(data, data.histories)

    def tables(self, all_lists: Mapping[str, Slates], refits: Mapping[str, np.ndarray]) -> dict[str, pd.DataFrame]:
        """`refits` holds, for the recommenders that have other fits, the slots that each of those gives each item."""
        for name, lists in all_lists.items():
            if not len(lists.items):
                raise AuditError(
                    f"'{name}' gives no user a list.",
                    Answer({f"recommenders.{name}.repeats": True}, "if they have heard all that it knows"),
                )
        parts = defaultdict(list)

        def collect(recommender: str, tables: Named) -> None:
            for name, table in tables:
                table.insert(0, "recommender", recommender)
                parts[name].append(table)

        collect(LISTENING, self._of_listening())
        baseline: Mirror | None = None
        for name, lists in all_lists.items():
            if baseline is None or not np.array_equal(baseline.lengths, lists.lengths):
                baseline = mirror(self.data, lists.lengths, self.measure, self.seed)
            shown = Comparison(lists, baseline, refits.get(name, np.empty((0, self.data.plays.shape[1]))))
            are_few = shown.served.sum() < MIN_GROUP <= len(shown.served)
            collect(name, _without_histories(self._of_lists(shown)) if are_few else self._of_lists(shown))
        tables = {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}
        return tables | {"measures": self.measure.table()}

    def _of_listening(self) -> Named:
        data = self.data
        return _concentration(
            {
                ("item", "users"): data.item_listeners,
                ("item", "plays"): data.item_plays,
                ("artist", "users"): self.artist_listeners,
                ("artist", "plays"): data.catalogue.by_artist(data.item_plays),
            }
        )

    def _of_lists(self, shown: Comparison) -> Named:
        data, limits, lists = self.data, self.limits, shown.lists
        measured = self.measure(data, lists)
        baseline = [shown.mirror.figures.get(row[:3], np.nan) for row in measured.rows]
        yield "exposure_measures", pd.DataFrame(measured.rows, columns=COLUMNS).assign(baseline=baseline)
        by_position = np.bincount(lists.items, lists.attention, data.plays.shape[1])
        reached = concentration.artists_reached(data, lists)
        yield from _concentration(
            {
                ("item", "users"): shown.slots,
                ("item", "position"): by_position,
                ("artist", "users"): reached,
                ("artist", "slots"): data.catalogue.by_artist(shown.slots),
                ("artist", "position"): data.catalogue.by_artist(by_position),
            }
        )
        artists = shares.artist_exposure(data, shown, limits, reached, self.artist_listeners)
        tags = tag_exposures(data, shown, self.counting)
        tag_bands = {rule: shares.rank_bands(table, "tag") for rule, table in tags.items()}
        yield "artist_exposure", artists
        yield "tag_exposure", tags[self.counting.rule]
        yield "exposure_bands", pd.concat([tag_bands[self.counting.rule], shares.rank_bands(artists, "artist")])
        yield "tag_countings", stacked({rule: bands for rule, bands in tag_bands.items() if len(bands)}, "rule")
        yield "attribute_exposure", shares.attribute_exposure(data, shown, limits)
        by_style = shares.style_exposure(data, shown, limits)
        yield "style_exposure", by_style if data.has_tags else by_style.iloc[:0]
        yield "popularity_bands", shares.popularity_bands(data, shown, limits)
        per_user = UserMeasures(data, shown, measured.values)
        yield "user_groups", user_groups(data, shown.served, per_user, limits)
        yield "exposure_summary", pd.DataFrame([self._summary(shown, measured.values, per_user)])

    def _summary(self, shown: Comparison, values: dict[str, Any], per_user: UserMeasures) -> dict[str, Any]:
        users, lists, least = shown.served.sum(), shown.lists, self.limits.min_relative
        lifts = per_user.lifts(np.ones(users, bool), shares.POPULARITY_TESTS)
        with_outside = {name: lists.known * (1 + lift) - 1 for name, lift in lifts.items()}  # those have no listeners
        within, overall = (verdict(figures, "excess_popularity_lift", least) for figures in (lifts, with_outside))
        found = str(unless_differing(within, overall, OUTSIDE)) if users >= MIN_GROUP else TOO_FEW
        trimmed = lists.where(lists.places <= self.data.histories.lengths[lists.users])  # as long as the mirror lists
        return (
            {name: values[name] for name in concentration.SPREAD}
            | {f"matched_{name}": shown.mirror.figures[name, ALL, ALL] for name in concentration.SPREAD}
            | {f"trimmed_{name}": value for name, value in concentration.spread(self.data, trimmed).items()}
            | {"matched_slots_pct": 100 * len(trimmed.items) / len(lists.items)}
            | lifts
            | {"popularity_lift_finding": found, "heard_pct": values["heard_pct"]}
            | {"users_with_list": users, "users_without_list": (~shown.served).sum(), "fits": 1 + len(shown.refits)}
        )


def _without_histories(tables: Named) -> Named:
    """For lists that reach only a few of the users. Their mirror lists would show what those few have heard."""
    for name, table in tables:
        telling = table.select_dtypes("number").filter(regex=FROM_HISTORIES)
        yield name, table.assign(**dict.fromkeys(telling, np.nan))


def _concentration(amounts: Amounts) -> Named:
    fractions = np.linspace(0, 1, 201)
    for (level, weighting), values in amounts.items():
        keys = {"level": level, "weighting": weighting}
        figures = {
            "gini": gini(values),
            "coverage": concentration.coverage(values),
            "entropy_bits": concentration.entropy(values),
            "top_1pct_share": concentration.top_share(values),
        }
        yield "concentration", pd.DataFrame([keys | figures])
        yield "lorenz", pd.DataFrame(keys | {"fraction": fractions, "share": concentration.lorenz(values, fractions)})
