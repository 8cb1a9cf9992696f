"""Who gains and who loses: the tables of artists, attribute groups, styles and popularity bands."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.config.audit import Findings
from recaudit.metrics.concentration import users_reached
from recaudit.metrics.gains import Comparison, members, percent
from recaudit.metrics.listening import Listening
from recaudit.metrics.popularity import BANDS
from recaudit.stats import PERCENT, mean_interval

RANK_BANDS = {"1-5": (1, 5), "6-2000": (6, 2000), "2001+": (2001, np.inf)}
UNKNOWN = "(unknown)"
POPULARITY_TESTS = len(BANDS) + 1  # the bands and the lift are one family


def ranked(table: pd.DataFrame) -> pd.DataFrame:
    table = table.sort_values("listened_pct", ascending=False, kind="stable", ignore_index=True)
    table.insert(table.columns.get_loc("listened_pct"), "rank", np.arange(1, len(table) + 1))
    return table


def artist_exposure(heard: Listening, shown: Comparison, limits: Findings) -> pd.DataFrame:
    """An artist's part of all plays, and of all recommendations, that have an artist (Ferraro et al. 2019).

    Most artists' whole share is under `min_points`, so only the relative limit applies.
    """
    membership = members(heard.artist_of, heard.n_artists)
    gains = shown.gains(membership, limits.model_copy(update={"min_points": 0}), heard.n_artists)
    table = heard.catalogue.artists.assign(listened_pct=percent(heard.by_artist(heard.item_plays))).join(gains)
    return ranked(
        table.assign(
            users_reached=users_reached(shown.lists, heard.artist_of, heard.n_artists),
            listeners=heard.artist_listeners,
            fits_listed=np.count_nonzero(shown.slots_by_fit(membership), axis=0),
        )
    )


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


def attribute_exposure(heard: Listening, shown: Comparison, limits: Findings) -> pd.DataFrame:
    """The same shares for the items of each value of each attribute, with how many providers get nothing."""
    attributes, tables = heard.catalogue.item_attributes, []
    tests = sum(column.nunique(dropna=False) for _, column in attributes.items())
    for attribute, column in attributes.items():
        values = [UNKNOWN, *column.cat.categories]
        group = column.cat.codes.to_numpy(np.int64) + 1
        items = pd.DataFrame({"group": group, "artist": heard.artist_of, "slots": shown.slots}).query("artist >= 0")
        unlisted = items.groupby(["group", "artist"])["slots"].sum().eq(0).groupby("group")
        counts = unlisted.agg(artists="size", artists_unlisted="sum").reindex(range(len(values)), fill_value=0)
        table = pd.DataFrame({"attribute": attribute, "value": values, "items": np.bincount(group, None, len(values))})
        table = table.join(counts).assign(listened_pct=percent(np.bincount(group, heard.item_plays, len(values))))
        tables.append(table.join(shown.gains(members(group, len(values)), limits, tests)).query("items > 0"))
    return pd.concat(tables) if tables else pd.DataFrame(columns=["attribute", "value", "recommended_pct", "finding"])


def style_exposure(heard: Listening, shown: Comparison, limits: Findings) -> pd.DataFrame:
    """Means over users of a style's share of their plays, of their mirror lists and of their list.

    The first is over all users, or two recommenders' rows would give away the few whom only one of them serves.
    """
    tastes = heard.dataset.tastes
    listened = 100 * tastes.history.mean(axis=0, dtype=np.float64)
    gains = shown.gains(csr_array(tastes.membership, dtype=np.float64), limits, len(tastes.names), users_alike=True)
    return pd.DataFrame({"style": tastes.names, "listened_pct": listened}).join(gains)


def popularity_bands(heard: Listening, shown: Comparison, limits: Findings) -> pd.DataFrame:
    """The same for head, middle and tail, where each item of a history counts once."""
    listened = 100 * heard.history_traits[:, 1:].mean(axis=0, dtype=np.float64)
    items, membership = np.bincount(heard.band_of, minlength=len(BANDS)), members(heard.band_of, len(BANDS))
    gains = shown.gains(membership, limits, POPULARITY_TESTS, users_alike=True)
    listed = 100 * heard.traits(shown.lists)[shown.served, 1:]
    intervals = pd.DataFrame([mean_interval(share, "recommended_pct", PERCENT) for share in listed.T])
    return pd.DataFrame({"band": BANDS, "items": items, "listened_pct": listened}).join(gains).assign(**intervals)
