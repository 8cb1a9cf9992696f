"""Joins artists, titles, tags and attributes to the items that were heard or served."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.data.attributes import Attributes
from recaudit.data.funnel import build_funnel, with_unplayed
from recaudit.data.grouping import shared
from recaudit.data.joins import merge_case, require_match
from recaudit.data.log import Filtering, Log, positions
from recaudit.errors import Answer, AuditError

NEWNESS = ["new", "not new", "filtered out"]  # an item that has no play, one that has, and one that the filter dropped


@dataclass(frozen=True)
class Metadata:
    """What a source knows beside the plays. Ids and tags are categorical columns."""

    items: pd.DataFrame | None = None  # item, and any of title, artist_id and artist; one row per item
    guests: pd.DataFrame | None = None  # item, artist_id and perhaps artist: each provider of an item but its first
    tags: pd.DataFrame | None = None  # item, tag, weight
    item_attributes: Attributes = field(default_factory=Attributes)  # row for row with `items`
    items_note: str = ""  # how the item table was understood
    tags_note: str = ""
    provider_column: str = ""  # its name in the item table
    unlinked: list[str] = field(default_factory=list)  # items whose only link to an artist is known to be wrong
    names: dict[str, str] = field(default_factory=dict)  # each table's file, for messages

    @property
    def credits(self) -> pd.DataFrame:
        """A row for each provider of each item."""
        return pd.concat([self.items, self.guests], ignore_index=True)


def _no_guests() -> pd.DataFrame:
    return pd.DataFrame({"item": np.empty(0, np.int32), "artist": np.empty(0, np.int32)})


@dataclass(frozen=True)
class Catalogue:
    """Rows follow the log's codes."""

    items: pd.DataFrame  # item, title, artist (the first: a row of `artists`, or −1), in_table, new (of NEWNESS)
    artists: pd.DataFrame  # artist_id, artist
    tags: pd.DataFrame  # item (its code), tag (categorical), weight; one row per pair
    item_attributes: pd.DataFrame
    guests: pd.DataFrame = field(default_factory=_no_guests)  # item and artist, as codes: the further providers
    table_size: dict[str, int] = field(default_factory=dict)  # the items and artists of the whole item table

    @cached_property
    def artist_of(self) -> np.ndarray:
        return self.items["artist"].to_numpy()

    @cached_property
    def credit(self) -> csr_array:
        """Items × artists. An item's providers have equal parts of it."""
        items = np.append(np.arange(len(self.items)), self.guests["item"])
        return shared(items, np.append(self.artist_of, self.guests["artist"]), (len(self.items), len(self.artists)))

    def by_artist(self, amounts: np.ndarray) -> np.ndarray:
        """The sum over each artist's items."""
        return amounts @ self.credit

    def first(self, n_items: int) -> "Catalogue":
        """Only so many items, and their artists and tags."""
        has_any = np.bincount(self.credit[:n_items].indices, minlength=len(self.artists)) > 0
        codes = np.append(np.cumsum(has_any) - 1, -1).astype(np.int32)
        items, guests = self.items[:n_items], self.guests[self.guests["item"] < n_items]
        tags = self.tags[self.tags["item"] < n_items]
        return replace(
            self,
            items=items.assign(artist=codes[items["artist"]]),
            artists=self.artists[has_any].reset_index(drop=True),
            tags=tags.assign(tag=tags["tag"].cat.remove_unused_categories()),
            item_attributes=self.item_attributes[:n_items],
            guests=guests.assign(artist=codes[guests["artist"]]),
        )


def build_catalogue(log: Log, filtering: Filtering, metadata: Metadata) -> tuple[Catalogue, pd.DataFrame]:
    """The catalogue, and the funnel."""
    played = pd.Index(filtering.survival["item"])
    read = played.append(log.items[played.get_indexer(log.items) < 0]) if log.heard else played
    rows = np.full(len(read), -1)  # each item's row in the item table
    audited = read.get_indexer(log.items)
    if metadata.items is not None:
        rows = _rows_of(read, metadata.items["item"].array)
        require_match(rows[audited] >= 0, log.items, metadata.items["item"], metadata.names.get("items"))
    described = _describe(read, metadata.items, rows)
    credits = _with_guests(described, read, metadata.guests)
    theirs = credits.assign(item=log.items.get_indexer(read)[credits["item"]]).query("item >= 0")
    codes, artists = _artists(theirs := theirs.sort_values(["is_guest", "item"], kind="stable"))
    if not len(artists):
        answer = Answer({"dataset.items.artist": "none"}, "if each item is its own provider")
        raise AuditError(f"{metadata.names.get('items')}: no audited item has an artist in that column.", answer)
    attributes, grouping = metadata.item_attributes.at(rows[audited], filtering.all_users.append(log.users))
    n_items, n_heard = len(log.items), len((log.heard or log).items)
    newness = np.where(np.arange(n_items) < n_heard, 1, np.where(audited < len(played), 2, 0))
    items = {"item": log.items, "title": described["title"].array[audited], "artist": codes[:n_items]}
    catalogue = Catalogue(
        items=pd.DataFrame(items).assign(in_table=rows[audited] >= 0, new=pd.Categorical.from_codes(newness, NEWNESS)),
        artists=artists,
        tags=_tags(log.items, metadata),
        item_attributes=attributes,
        guests=pd.DataFrame({"item": theirs["item"].to_numpy(np.int32)[n_items:], "artist": codes[n_items:]}),
        table_size={} if metadata.items is None else {"items": len(metadata.items), "artists": _providers(metadata)},
    )

    joins = {}
    if metadata.unlinked:
        joins["without items whose link is listed as wrong"] = ~log.items.isin(metadata.unlinked)
    if metadata.items is not None:
        joins["found in the item table"] = rows[audited] >= 0
    if metadata.items is not None and "artist_id" in metadata.items:
        joins["with an artist"] = np.diff(catalogue.credit.indptr) > 0
    if metadata.tags is not None:
        joins["with a tag"] = np.bincount(catalogue.tags["item"], minlength=n_items) > 0
    groups, ids = credits["artist_id"].factorize()
    as_read = shared(credits["item"].to_numpy(), groups, (len(read), len(ids)))[: len(played)]
    funnel = build_funnel(log, filtering, as_read, catalogue.credit, joins)
    funnel.loc[funnel["step"] == "found in the item table", "note"] = metadata.items_note + grouping
    funnel.loc[funnel["step"] == "with a tag", "note"] = metadata.tags_note
    if metadata.items is not None and (unplayed := len(metadata.items) - int(np.sum(rows >= 0))):
        is_own = "artist_id" not in metadata.items
        funnel = with_unplayed(funnel, unplayed, unplayed if is_own else catalogue.table_size["artists"] - len(ids))
    return catalogue, funnel


def _providers(metadata: Metadata) -> int:
    credits = metadata.credits
    return int(credits.get("artist_id", credits["item"]).nunique())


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


def _with_guests(described: pd.DataFrame, ids: pd.Index, guests: pd.DataFrame | None) -> pd.DataFrame:
    """A row for each provider of each of these ids, whose place among them is `item`."""
    credits = described.drop(columns="title").assign(item=np.arange(len(ids)), is_guest=False)
    if guests is None or guests.empty:
        return credits
    more = guests.astype("str").assign(item=positions(ids, guests["item"].array), is_guest=True)
    return pd.concat([credits, more.query("item >= 0")], ignore_index=True)


def _artists(credits: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """An artist is an id. Its name is the one that most of its items give."""
    codes, ids = credits["artist_id"].factorize(sort=True)
    votes = credits[["artist_id", "artist"]].value_counts().reset_index()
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
