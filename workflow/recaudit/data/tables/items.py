"""The table of who provides each item."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from recaudit.config.tables import ItemsFile
from recaudit.data.catalogue import Metadata
from recaudit.data.reader import names
from recaudit.data.reader.cells import Cells, renamed
from recaudit.data.reader.formats.stream import Stored
from recaudit.data.reader.ids import is_padding, refuse_rounded, whole, without_nulls
from recaudit.data.reader.keep import is_yes_or_no, values_of
from recaudit.data.reader.read import read_table
from recaudit.data.reader.request import MOST_ANSWERS, NONE, Known, Schema
from recaudit.data.reader.table import Table
from recaudit.data.tables.describing import as_attributes, attribute_columns, first_rows, split_values, values_in
from recaudit.data.tables.keys import may_be_a_key, refuse_providers_as_items, refuse_rival_keys

_MAKERS = "director studio developer writer composer performer host network vendor manufacturer owner shop store"
_MAY_PROVIDE = re.compile(
    rf"(?!(n|num|number|is|has) )(.* )?({'|'.join([*names.PROVIDERS, *_MAKERS.split()])})s?( (ids?|names?))?"
)
_UNKNOWN = re.compile(r"unknown(artist|author)?")
_NO_PROVIDER = re.compile(r".*(url|country|gender|language|year|date|duration|length|type)")


def _providers(header: list[str], _: Mapping[str, str]) -> list[int]:
    """One column for each kind of provider: its id if it has one. `artist` and `provider` say what they are."""
    kinds: dict[str, list[int]] = {}
    for at, name in enumerate(header):
        if kind := names.provider_kind(name):
            kinds.setdefault(kind, []).append(at)
    best = {kind: _ids_first(places, header) for kind, places in kinds.items()}
    if meant := [at for kind in ("provider", "artist") for at in best.get(kind, [])]:
        return meant
    others = [at for at, name in enumerate(header) if _MAY_PROVIDE.fullmatch(_words(name))]
    found = [at for places in best.values() for at in places]
    return sorted({*found, *(at for at in others if not names.provider_kind(header[at]))}) if found else []


def _ids_first(places: list[int], header: list[str]) -> list[int]:
    ids = [at for at in places if names.plain(header[at]).endswith(("id", "ids"))]
    return ids or sorted(places, key=lambda at: len(names.plain(header[at])))[: 1 + _are_twins(places, header)]


def _are_twins(places: list[int], header: list[str]) -> bool:
    return len({names.plain(header[at]) for at in places}) < len(places)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", names.bare(name))).lower()


def _provider_names(header: list[str], found: Mapping[str, str]) -> list[int]:
    """Only those of the chosen provider, or a label would go by the name of one of its artists."""
    chosen = names.plain(found.get("artist", ""))
    stem = re.sub(r"(mbid|uuid|uri|ids?|key|code)$", "", chosen)
    for ending in ("name", "names", "title", "") if stem else ():
        if places := [at for at, name in enumerate(header) if names.plain(name) == stem + ending]:
            return places[:1]
    return []


ITEMS = Schema(
    "dataset.items",
    {
        "item": f"{names.ITEM} | id {names.ARTIST_AS_ITEM}",
        "artist": _providers,
        "artist_name": _provider_names,
        "title": "title | trackname songname songtitle tracktitle itemname movietitle booktitle | name | song track",
    },
    required=("item",),
    order=("item", "artist", "title"),
    watch=may_be_a_key,
)


def read_items(
    file: ItemsFile, source: Stored | None = None, known: Known | None = None, has_tags: bool = True
) -> Metadata:
    """Unless the audit `has_tags`, a column such as `genre` is an attribute like any other."""
    table = read_table(file, ITEMS, source, known)
    refuse_providers_as_items(table)
    refuse_rival_keys(table, "item")
    if file.artist is None:
        _ask_for_the_provider(table)
    described = {"title": table.text("title")} if "title" in table else {}
    credits = _credits(table, file) if "artist" in table else pd.DataFrame()
    first = credits[~credits.index.duplicated()].reindex(range(len(table)))
    if file.several != "share":  # else further rows of an item may name its further providers
        described |= {role: first[role].array for role in first}
    tags = [at for at, name in table.unused.items() if names.is_one_of(name, names.TAG) and _holds_tags(table, at)]
    attributes = attribute_columns(table, file, "item", never=tags if has_tags else [])
    answers = {table.at(role): [table.request.answer("to do without it", **{role: NONE})] for role in described}
    if "artist" in described:
        answers[table.at("artist")].insert(0, table.request.answer("if they share the item", several="share"))
    columns = {table.at(role): column for role, column in described.items()}
    rows = first_rows(table, "item", columns | attributes, answers)
    ours = {"artist": "artist_id", "artist_name": "artist"}
    items = pd.DataFrame({"item": table.text("item")} | described | {role: first[role].array for role in first})
    guests = credits.assign(item=table.text("item")[credits.index.to_numpy(np.int64)])
    guests = guests[guests.duplicated("item") & ~guests.duplicated(["item", "artist"])] if len(credits) else None
    return Metadata(
        items=items.rename(columns=ours)[rows],
        guests=None if guests is None else guests.rename(columns=ours),
        item_attributes=as_attributes(table, file, attributes, rows),
        items_note=table.how_it_was_read(attributes),
        provider_column=table.label("artist") if "artist" in table else "",
    )


def _holds_tags(table: Table, at: int) -> bool:
    """Tags are read as the tag table if at all. A `class` with one value a cell is an attribute like any other."""
    return names.plain(table.header[at]) != "class" or names.is_sequence(table.header[at])


def _credits(table: Table, file: ItemsFile) -> pd.DataFrame:
    """Each provider of each row, under that row's number: `artist`, its id, and perhaps `artist_name`."""
    cells = values_in(table, file, table.at("artist"), "provider", is_sure=True)
    refuse_rounded(table, "artist", cells)
    ids = whole(table, "artist", cells)
    ids = without_nulls(table, "artist", Cells(ids, cells.lengths), _placeholders(table, ids))
    ids = renamed(ids, ids.categories.str.normalize("NFC"))  # an accent can be saved in two ways
    lengths = np.ones(len(table), np.int64) if cells.lengths is None else cells.lengths
    credits = pd.DataFrame({"artist": ids}, np.repeat(np.arange(len(table)), lengths))
    if "artist_name" not in table:
        return credits
    called = table.cells[table.at("artist_name")]
    if cells.lengths is None:
        is_split = file.several == "first"
        return credits.assign(
            artist_name=(split_values(table, table.at("artist_name")) if is_split else called).first()
        )
    # A name goes with an id only where the row has as many of each. Other rows may name that provider.
    split = split_values(table, table.at("artist_name"))
    counts = np.ones(len(table), np.int64) if split.lengths is None else split.lengths
    places = np.arange(len(credits)) + np.repeat(np.cumsum(counts) - counts - np.cumsum(lengths) + lengths, lengths)
    paired = split.values.take(np.where(np.repeat(counts == lengths, lengths), places, -1), allow_fill=True)
    unsplit = pd.Series(called.first()).where((lengths == 1) & (counts > 1)).array.repeat(lengths)
    return credits.assign(
        artist_name=pd.Categorical(pd.Series(paired).astype("str").fillna(pd.Series(unsplit).astype("str")))
    )


def _placeholders(table: Table, ids: pd.Categorical) -> list[str]:
    """An id of −1 stands for none. So may an id of 0, and an "Unknown Artist" who has the most items."""
    is_named = "artist_name" in table and len(ids) == len(table)
    has_names = is_named and len(set(table.text("artist_name").codes[ids == "0"])) > 1
    unknown = [
        name for name in values_of(Cells(ids))[:2] if _UNKNOWN.fullmatch(names.plain(name)) and (ids == name).sum() > 4
    ]
    return ["-1", *unknown, *(["0"] if has_names or is_padding(ids).any() else [])]


def _ask_for_the_provider(table: Table) -> None:
    request = table.request
    their_own = "if each item is its own provider"
    is_label = "artist" in table and names.provider_kind(table.label("artist")) == "label"  # also a name, or a class
    if "artist" not in table or is_label:
        maybe = [
            at
            for at, name in table.unused.items()
            if name and not names.is_one_of(name, names.TAG) and not _NO_PROVIDER.fullmatch(names.plain(name))
        ]
        if is_label and (maybe or is_yes_or_no(table.text("artist").categories)):
            maybe.append(table.at("artist"))
        maybe.sort(key=lambda at: not _MAY_PROVIDE.fullmatch(_words(table.header[at])))
        if maybe:
            raise request.fail(
                f"is any of {[table.header[at] for at in maybe[:40]]} the provider?",
                *(request.answer(artist=table.spelling(at)) for at in maybe[:MOST_ANSWERS]),
                request.answer(their_own, artist=NONE),
            )
    elif not table.parts.has_header and "title" in table and "title" not in request.given:
        distinct = {role: len(table.text(role).categories) for role in ITEMS.order}
        are_years = table.text("artist").categories.str.fullmatch(r"(18|19|20)\d\d|NULL").all()
        if are_years:
            raise request.fail(
                "with no header, column 2 would be the provider, but it looks like years.",
                request.answer(their_own, artist=NONE),
                request.answer("if it is the provider", artist=2),
            )
        if distinct["title"] < distinct["artist"]:
            raise request.fail(
                "with no header, column 2 would be the provider and column 3 the title, but column 3 repeats.",
                request.answer(their_own, title=2, artist=NONE),
                request.answer("if column 3 is the provider", title=2, artist=3),
                request.answer("if column 2 is", artist=2),
            )
