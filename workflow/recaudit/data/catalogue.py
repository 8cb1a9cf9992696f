"""Joins artists, titles, tags and attributes to the filtered log."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from recaudit.data.attributes import Attributes
from recaudit.data.funnel import build_funnel, with_unplayed
from recaudit.data.joins import merge_case, require_match
from recaudit.data.log import Filtering, Log, positions
from recaudit.errors import Answer, AuditError


@dataclass(frozen=True)
class Metadata:
    """What a source knows beside the plays. Ids and tags are categorical columns."""

    items: pd.DataFrame | None = None  # item, and any of title, artist_id and artist; one row per item
    tags: pd.DataFrame | None = None  # item, tag, weight
    item_attributes: Attributes = field(default_factory=Attributes)  # row for row with `items`
    items_note: str = ""  # how the item table was understood
    tags_note: str = ""
    provider_column: str = ""  # its name in the item table
    unlinked: list[str] = field(default_factory=list)  # items whose only link to an artist is known to be wrong
    names: dict[str, str] = field(default_factory=dict)  # each table's file, for messages


@dataclass(frozen=True)
class Catalogue:
    """Rows follow the log's codes."""

    items: pd.DataFrame  # item, title, artist (a row of `artists`, or −1)
    artists: pd.DataFrame  # artist_id, artist
    tags: pd.DataFrame  # item (its code), tag (categorical), weight; one row per pair
    item_attributes: pd.DataFrame

    @cached_property
    def artist_of(self) -> np.ndarray:
        return self.items["artist"].to_numpy()

    def by_artist(self, amounts: np.ndarray) -> np.ndarray:
        """The sum over each artist's items."""
        return np.bincount(self.artist_of + 1, amounts, len(self.artists) + 1)[1:]


def build_catalogue(log: Log, filtering: Filtering, metadata: Metadata) -> tuple[Catalogue, pd.DataFrame]:
    """The catalogue, and the funnel."""
    read = pd.Index(filtering.survival["item"])
    rows = np.full(len(read), -1)  # each item's row in the item table
    if metadata.items is not None:
        rows = _rows_of(read, metadata.items["item"].array)
    audited = read.get_indexer(log.items)
    if metadata.items is not None:
        require_match(rows[audited] >= 0, log.items, metadata.items["item"], metadata.names.get("items"))
    described = _describe(read, metadata.items, rows)
    artist_of, artists = _artists(described.iloc[audited])
    if not len(artists):
        answer = Answer({"dataset.items.artist": "none"}, "if each item is its own provider")
        raise AuditError(f"{metadata.names.get('items')}: no audited item has an artist in that column.", answer)
    attributes, grouping = metadata.item_attributes.at(rows[audited], filtering.all_users)
    catalogue = Catalogue(
        items=pd.DataFrame({"item": log.items, "title": described["title"].array[audited], "artist": artist_of}),
        artists=artists,
        tags=_tags(log.items, metadata),
        item_attributes=attributes,
    )

    joins = {}
    if metadata.unlinked:
        joins["without items whose link is listed as wrong"] = ~log.items.isin(metadata.unlinked)
    if metadata.items is not None:
        joins["found in the item table"] = rows[audited] >= 0
    if metadata.items is not None and "artist_id" in metadata.items:
        joins["with an artist"] = artist_of >= 0
    if metadata.tags is not None:
        joins["with a tag"] = np.bincount(catalogue.tags["item"], minlength=len(log.items)) > 0
    funnel = build_funnel(log, filtering, described["artist_id"].factorize()[0], artist_of, joins)
    funnel.loc[funnel["step"] == "found in the item table", "note"] = metadata.items_note + grouping
    funnel.loc[funnel["step"] == "with a tag", "note"] = metadata.tags_note
    if metadata.items is not None and (unplayed := ~metadata.items["item"].isin(read)).any():
        artists = metadata.items.get("artist_id", metadata.items["item"])
        funnel = with_unplayed(funnel, unplayed.sum(), artists.nunique() - artists[~unplayed].nunique())
    return catalogue, funnel


def _rows_of(ids: pd.Index, column: pd.Categorical) -> np.ndarray:
    rows, codes = np.full(len(ids), -1), positions(ids, column)
    rows[codes[codes >= 0]] = np.flatnonzero(codes >= 0)
    return rows


def _describe(ids: pd.Index, items: pd.DataFrame | None, rows: np.ndarray) -> pd.DataFrame:
    """Title, artist id and artist name of each id. With no artist column, an item is its own provider."""
    known = pd.DataFrame(index=[]) if items is None else items.reset_index(drop=True)
    found = known.reindex(rows).reset_index(drop=True).astype("str")
    own = pd.Series(ids, dtype="str")
    title = found["title"].fillna(own) if "title" in found else own
    if "artist_id" not in found:
        return pd.DataFrame({"title": title, "artist_id": own, "artist": title})
    return pd.DataFrame({"title": title, "artist_id": found["artist_id"], "artist": found.get("artist")})


def _artists(items: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """An artist is an id. Its name is the one that most of its items give."""
    codes, ids = items["artist_id"].factorize(sort=True)
    votes = items[["artist_id", "artist"]].value_counts().reset_index()
    usual = votes.sort_values(["count", "artist"], ascending=[False, True]).drop_duplicates("artist_id")
    names = usual.set_index("artist_id")["artist"].astype("str").reindex(ids)
    return codes.astype(np.int32), pd.DataFrame({"artist_id": ids, "artist": names.fillna(ids.to_series()).array})


def _tags(items: pd.Index, metadata: Metadata) -> pd.DataFrame:
    if metadata.tags is None:
        return pd.DataFrame({"item": np.empty(0, np.int32), "tag": pd.Categorical([]), "weight": np.empty(0)})
    tags = metadata.tags
    codes = positions(items, tags["item"].array)
    keep = (codes >= 0) & tags["tag"].notna().to_numpy()
    require_match(keep, items, tags["item"].drop_duplicates(), metadata.names.get("tags"))
    pairs = pd.DataFrame(
        {"item": codes[keep], "tag": merge_case(tags["tag"].array[keep]), "weight": tags["weight"].to_numpy()[keep]}
    )
    return pairs.groupby(["item", "tag"], observed=True, as_index=False)["weight"].sum()
