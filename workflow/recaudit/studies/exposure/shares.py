"""Who gains and who loses: the tables of artists, attribute groups, styles and popularity bands."""

import numpy as np
import pandas as pd

from recaudit.compute.stats import PERCENT, mean_interval
from recaudit.config.config import Findings
from recaudit.data.dataset import Dataset
from recaudit.data.grouping import Grouping
from recaudit.data.popularity import BANDS
from recaudit.measures.shares import percent
from recaudit.studies.exposure.gains import Comparison

RANK_BANDS = {"1-5": (1, 5), "6-2000": (6, 2000), "2001+": (2001, np.inf)}
POPULARITY_TESTS = len(BANDS) + 1  # the bands and the lift are one family


def ranked(table: pd.DataFrame) -> pd.DataFrame:
    table = table.sort_values("listened_pct", ascending=False, kind="stable", ignore_index=True)
    table.insert(table.columns.get_loc("listened_pct"), "rank", np.arange(1, len(table) + 1))
    return table


def artist_exposure(
    data: Dataset, shown: Comparison, limits: Findings, reached: np.ndarray, listeners: np.ndarray
) -> pd.DataFrame:
    """An artist's part of all plays, and of all recommendations, that have an artist (Ferraro et al. 2019).

    Most artists' whole share is under `min_points`, so only the relative limit applies.
    """
    artists, catalogue = data.item_groups["artist"], data.catalogue
    gains = shown.gains(artists, limits.model_copy(update={"min_points": 0}), len(artists.names))
    table = catalogue.artists.assign(listened_pct=percent(catalogue.by_artist(data.item_plays))).join(gains)
    fits = np.count_nonzero(shown.slots_by_fit(artists), axis=0)
    return ranked(table.assign(users_reached=reached, listeners=listeners, fits_listed=fits))


def rank_bands(exposure: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Ferraro et al.'s Table 1: the mean share per entity in each band of ranks by plays, and the band's total."""
    rows = []
    for band, (first, last) in RANK_BANDS.items():
        if len(part := exposure[exposure["rank"].between(first, last)]):
            figures = {
                f"{side}_{name}_pct": part[f"{side}_pct"].agg(how)
                for name, how in (("mean", "mean"), ("total", "sum"))
                for side in ("listened", "recommended", "baseline")
            }
            rows.append({"kind": kind, "band": band, "entities": len(part)} | figures)
    return pd.DataFrame(rows)


def attribute_exposure(data: Dataset, shown: Comparison, limits: Findings) -> pd.DataFrame:
    """The same shares for the items of each value of each attribute, with how many providers get nothing."""
    attributes, tables = data.catalogue.item_attributes, []
    tests = sum(column.nunique(dropna=False) for _, column in attributes.items())
    for attribute, column in attributes.items():
        grouping = Grouping.by(column)
        values, group = grouping.names, grouping.codes
        items = pd.DataFrame({"group": group, "artist": data.catalogue.artist_of, "slots": shown.slots})
        unlisted = items.query("artist >= 0").groupby(["group", "artist"])["slots"].sum().eq(0).groupby("group")
        counts = unlisted.agg(artists="size", artists_unlisted="sum").reindex(range(len(values)), fill_value=0)
        table = pd.DataFrame({"attribute": attribute, "value": values, "items": np.bincount(group, None, len(values))})
        table = table.join(counts).assign(listened_pct=percent(np.bincount(group, data.item_plays, len(values))))
        tables.append(table.join(shown.gains(grouping, limits, tests)).query("items > 0"))
    return pd.concat(tables) if tables else pd.DataFrame(columns=["attribute", "value", "recommended_pct", "finding"])


def style_exposure(data: Dataset, shown: Comparison, limits: Findings) -> pd.DataFrame:
    """Means over users of a style's share of their plays, of their mirror lists and of their list.

    The first is over all users, or two recommenders' rows would give away the few whom only one of them serves.
    """
    tastes = data.tastes
    listened = 100 * tastes.history.mean(axis=0, dtype=np.float64)
    gains = shown.gains(data.item_groups["style"], limits, len(tastes.names))
    return pd.DataFrame({"style": tastes.names, "listened_pct": listened}).join(gains)


def popularity_bands(data: Dataset, shown: Comparison, limits: Findings) -> pd.DataFrame:
    """The same for head, middle and tail, where each item of a history counts once."""
    popularity = data.popularity
    listened = 100 * popularity.of_histories[:, 1:].mean(axis=0, dtype=np.float64)
    items = np.bincount(popularity.band_of, minlength=len(BANDS))
    gains = shown.gains(data.item_groups["popularity"], limits, POPULARITY_TESTS)
    listed = 100 * popularity.traits(shown.lists.matrix(data.plays.shape[1]))[shown.served, 1:]
    intervals = pd.DataFrame([mean_interval(share, "recommended_pct", PERCENT) for share in listed.T])
    return pd.DataFrame({"band": BANDS, "items": items, "listened_pct": listened}).join(gains).assign(**intervals)
