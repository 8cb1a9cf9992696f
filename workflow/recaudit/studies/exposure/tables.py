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
from recaudit.measures.collector import ALL, COLUMNS, Collector, are_few
from recaudit.studies.exposure import shares
from recaudit.studies.exposure.gains import NO_BASELINE, Comparison
from recaudit.studies.exposure.mirror import Mirror, mirror
from recaudit.studies.exposure.tags import tag_exposures
from recaudit.studies.exposure.user_groups import UserMeasures, user_groups

LISTENING = "(listening)"  # stands in the recommender column for the log itself
FROM_HISTORIES = "baseline|gain_|matched_|trimmed_|_lift|_miscalibration|heard_pct|click_pct"
LIFTS = ["popularity_lift", "excess_popularity_lift"]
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

        if self.data.has_plays:
            collect(LISTENING, self._of_listening())
        data, (n_users, n_items) = self.data, self.data.plays.shape
        baseline: Mirror | None = None
        for name, lists in all_lists.items():
            lists = lists.for_all(n_users)
            if baseline is None or not _are_alike(baseline.past.slates, lists):
                baseline = None  # frees it first
                baseline = mirror(data, lists, self.measure, self.seed)
            others = refits.get(name, np.empty((0, n_items)))
            shown = Comparison(data, lists, baseline, np.pad(others, ((0, 0), (0, n_items - others.shape[1]))))
            tells = are_few(data, lists) or 0 < shown.mirrored.sum() < MIN_GROUP <= n_users
            collect(name, _without_histories(self._of_lists(shown)) if tells else self._of_lists(shown))
            del shown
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
        baseline = [shown.mirror.figures.get(row[:3], np.nan) if shown.mirror else np.nan for row in measured.rows]
        yield "exposure_measures", pd.DataFrame(measured.rows, columns=COLUMNS).assign(baseline=baseline)
        by_position = lists.attention_per_item(data.plays.shape[1])
        reached = concentration.artists_reached(data, lists)
        yield from _concentration(
            {
                ("item", "users"): concentration.items_reached(data, lists),
                ("item", "slots"): shown.slots,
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
        yield "style_exposure", shares.style_exposure(data, shown, limits)
        yield "popularity_bands", shares.popularity_bands(data, shown, limits)
        per_user = UserMeasures(shown, shown.mirror, measured.values) if shown.mirror else None
        no_groups = pd.DataFrame(columns=["attribute", "group"], dtype="str")
        yield "user_groups", user_groups(data, shown.mirrored, per_user, limits) if per_user else no_groups
        summary = {name: measured.values[name] for name in concentration.MEASURE.wording}
        summary |= self._beside_mirror_lists(shown, per_user)
        summary |= {name: measured.values.get(name, np.nan) for name in ("heard_pct", "click_pct")}
        yield "exposure_summary", pd.DataFrame([summary | _sizes(shown, reached)])

    def _beside_mirror_lists(self, shown: Comparison, per_user: UserMeasures | None) -> dict[str, Any]:
        if shown.mirror is None or per_user is None:
            blank = [f"{side}_{name}" for side in ("matched", "trimmed") for name in concentration.SPREAD]
            return dict.fromkeys([*blank, "matched_slots_pct", *LIFTS], np.nan) | {
                "popularity_lift_finding": NO_BASELINE
            }
        users, lists = shown.mirrored.sum(), shown.lists
        lifts = per_user.lifts(np.ones(users, bool), shares.POPULARITY_TESTS)
        found = str(verdict(lifts, "excess_popularity_lift", self.limits.min_relative))
        as_mirrored = np.minimum(lists.lengths, shown.mirror.past.lengths)
        trimmed = concentration.spread(self.data, lists.select(np.arange(len(as_mirrored)), as_mirrored, bare=True))
        return (
            {f"matched_{name}": shown.mirror.figures[name, ALL, ALL] for name in concentration.SPREAD}
            | {f"trimmed_{name}": trimmed[name] for name in concentration.SPREAD}
            | {"matched_slots_pct": 100 * as_mirrored.sum() / len(lists.items)}
            | lifts
            | {"popularity_lift_finding": found if users >= MIN_GROUP else TOO_FEW}
        )


def _are_alike(one: Slates, other: Slates) -> bool:
    """Whether they have the same mirror lists."""
    return one.is_one_each and other.is_one_each and np.array_equal(one.lengths, other.lengths)


def _sizes(shown: Comparison, reached: np.ndarray) -> dict[str, Any]:
    """What was served, and how much that is of the whole item table."""
    data, lists, table = shown.data, shown.lists, shown.data.catalogue.table_size
    in_table = data.catalogue.items["in_table"].to_numpy()
    items, artists = (
        np.count_nonzero(shown.slots[in_table]),
        np.count_nonzero(reached[data.catalogue.by_artist(in_table) > 0]),
    )
    people = np.nan if lists.anonymous else lists.people
    return {
        "item_table_coverage": items / table["items"] if table else np.nan,
        "artist_table_coverage": artists / table["artists"] if table else np.nan,
        "users_with_list": people,
        "users_without_list": data.plays.shape[0] - people,
        "users_without_history": people - shown.mirrored.sum(),
        "slates": np.count_nonzero(lists.lengths),
        "slots": len(lists.items),
        "days": len(pd.unique(lists.days)) if lists.has_dates else 0,
        "history": "none" if not shown.mirror else "earlier" if data.is_timed(lists) else "whole",
        "fits": 1 + len(shown.refits),
    }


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
