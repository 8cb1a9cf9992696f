"""Who gains and who loses: the tables of artists, attribute groups, styles and popularity bands."""

import numpy as np
import pandas as pd

from recaudit.compute.stats import PERCENT, mean_interval, ratio_terms
from recaudit.config.config import Findings
from recaudit.data.dataset import Dataset
from recaudit.data.grouping import Grouping
from recaudit.data.popularity import BANDS
from recaudit.measures.shares import percent
from recaudit.studies.exposure.gains import GAIN_COLUMNS, Comparison

RANK_BANDS = {"1-5": (1, 5), "6-2000": (6, 2000), "2001+": (2001, np.inf)}
POPULARITY_TESTS = len(BANDS) + 1  # the bands and the lift are one family


def listened(plays: np.ndarray) -> np.ndarray:
    """Shares in percent, or blanks if there are no plays."""
    return percent(plays) if plays.any() else np.full(len(plays), np.nan)


def ranked(table: pd.DataFrame) -> pd.DataFrame:
    """By plays or, where there are none, by slots."""
    by = "listened_pct" if table["listened_pct"].notna().any() else "recommended_pct"
    table = table.sort_values(by, ascending=False, kind="stable", ignore_index=True)
    table.insert(table.columns.get_loc("listened_pct"), "rank", np.arange(1, len(table) + 1))
    return table


def artist_exposure(
    data: Dataset, shown: Comparison, limits: Findings, reached: np.ndarray, listeners: np.ndarray
) -> pd.DataFrame:
    """An artist's part of all plays, and of all recommendations, that have an artist (Ferraro et al. 2019).

    Most artists' whole share is under `min_points`, so only the relative limit applies.
    """
    artists, catalogue = data.item_groups["artist"], data.catalogue
    gains = shown.gains(
        artists, limits.model_copy(update={"min_points": 0}), len(artists.names), np.diff(artists.membership.indptr) > 0
    )
    table = catalogue.artists.assign(listened_pct=listened(catalogue.by_artist(data.item_plays))).join(gains)
    fits = np.count_nonzero(shown.slots_by_fit(artists), axis=0)
    return ranked(table.assign(users_reached=reached, listeners=listeners, fits_listed=fits))


def rank_bands(exposure: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Ferraro et al.'s Table 1: the mean share per entity in each band of ranks by plays, and the band's total."""
    rows = []
    for band, (first, last) in RANK_BANDS.items():
        if len(part := exposure[exposure["rank"].between(first, last)]):
            figures = {
                f"{side}_{name}_pct": part[f"{side}_pct"].agg(how, skipna=False)
                for name, how in (("mean", "mean"), ("total", "sum"))
                for side in ("listened", "recommended", "baseline")
            }
            rows.append({"kind": kind, "band": band, "entities": len(part)} | figures)
    return pd.DataFrame(rows)


def attribute_exposure(data: Dataset, shown: Comparison, limits: Findings) -> pd.DataFrame:
    """The same shares for the items of each value of each attribute, with how many providers get nothing."""
    by_name, tables = {name: Grouping.by(column) for name, column in data.item_attributes.items()}, []
    tests, is_shown = sum(len(grouping.filled) for grouping in by_name.values()), shown.slots[:, None] > 0
    in_table = data.catalogue.items["in_table"].to_numpy()
    for attribute, grouping in by_name.items():
        membership, credit = grouping.membership, data.catalogue.credit
        artists, listed = (np.diff(((membership.T @ its).tocsr() > 0).indptr) for its in (credit, credit * is_shown))
        table = pd.DataFrame({"attribute": attribute, "value": grouping.names}).assign(
            items=np.bincount(membership.indices, minlength=len(grouping.names)),
            artists=artists.astype(np.int64),
            artists_unlisted=(artists - listed).astype(np.int64),
            listened_pct=listened(data.item_plays @ membership),
        )
        tables.append(
            table.join(shown.gains(grouping, limits, tests, None if attribute == "new" else in_table)).query(
                "items > 0"
            )
        )
    return pd.concat(tables) if tables else pd.DataFrame(columns=["attribute", "value", "recommended_pct", "finding"])


def style_exposure(data: Dataset, shown: Comparison, limits: Findings) -> pd.DataFrame:
    """Means over users of a style's share of their plays, of their mirror lists and of their list.

    The first is over all users, or two recommenders' rows would give away the few whom only one of them serves.
    """
    if not data.has_tags:
        return pd.DataFrame(columns=["style", "listened_pct", *GAIN_COLUMNS])
    tastes = data.tastes
    is_tagged = np.bincount(data.tags["item"], minlength=data.plays.shape[1]) > 0
    gains = shown.gains(data.item_groups["style"], limits, len(tastes.names), is_tagged)
    return pd.DataFrame({"style": tastes.names, "listened_pct": listened(tastes.mean)}).join(gains)


def popularity_bands(data: Dataset, shown: Comparison, limits: Findings) -> pd.DataFrame:
    """The same for head, middle and tail, where each item of a history counts once."""
    if not data.has_plays:
        return pd.DataFrame(columns=["band", "items", "listened_pct", *GAIN_COLUMNS])
    popularity, lists = data.popularity, shown.lists
    heard = listened(popularity.of_histories[:, 1:].sum(axis=0, dtype=np.float64))
    items = np.bincount(popularity.band_of, minlength=len(BANDS))
    gains = shown.gains(data.item_groups["popularity"], limits, POPULARITY_TESTS)
    table = pd.DataFrame({"band": BANDS, "items": items, "listened_pct": heard}).join(gains)
    if lists.anonymous:
        return table
    slates = lists.per_user(lists.lengths > 0, data.plays.shape[0])
    sums = (100 * lists.per_user(share, len(slates))[slates > 0] for share in lists.means(popularity.traits)[:, 1:].T)
    intervals = [mean_interval(ratio_terms(its, slates[slates > 0]), "recommended_pct", PERCENT) for its in sums]
    return table.assign(**pd.DataFrame(intervals))
