"""A user's own tables. In a notebook, `frames` stands in for the files."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from recaudit.config.dataset import Files, InteractionsFile, ItemsFile, TagsFile, UsersFile
from recaudit.data.attributes import Attributes
from recaudit.data.catalogue import Metadata
from recaudit.data.log import Interactions
from recaudit.data.reader import columns
from recaudit.data.reader.layout import is_number
from recaudit.data.reader.table import Source, Table
from recaudit.data.reader.tag_cells import split_cells

MAX_PLAYS = 1e12  # float32 sums of squares must stay finite
NO_TAG = "(no genres listed)"
_TAG_NAMES = columns.TAGS.usual["tag"].replace("|", " ").split()
_NO_PROVIDER = re.compile(r".*(url|country|gender|language|year|date|duration|length|type)")
_NO_COUNT = re.compile(
    r"|.*(id|timestamp|date|rating|year)|(unix)?time|ts|(played|created|updated)at|day|month|index|unnamed.*"
)


def interactions(settings: Files, frames: Any = None) -> Interactions:
    return read_interactions(settings.interactions, _frames(frames).get("interactions"))


def metadata(settings: Files, frames: Any = None) -> Metadata:
    given = _frames(frames)
    tags, tags_note = read_tags(settings.tags, given.get("tags")) if settings.tags else (None, "")
    return replace(
        read_items(settings.items, given.get("items")) if settings.items else Metadata(),
        tags=tags,
        tags_note=tags_note,
        names={part: file.path for part in ("items", "tags") if (file := getattr(settings, part))},
    )


def _frames(frames: Any) -> Mapping[str, Source]:
    return frames if isinstance(frames, Mapping) else {}


def read_interactions(file: InteractionsFile, source: Source | None = None, setting: str = "") -> Interactions:
    table = Table(file, columns.INTERACTIONS, source, setting)
    users, items = table.ids("user"), table.ids("item")
    if "artist" in table and file.item is None:
        _refuse_namesakes(table)
    note = table.how_it_was_read(("user", "item", "plays")) + "; each row is one play" * ("plays" not in table)
    return Interactions(users, items, _plays(table, asked=file.plays is not None), note)


def _plays(table: Table, asked: bool) -> np.ndarray:
    key, sample = table.request.key("plays"), table.format.sample
    if "plays" not in table:
        for at, name in {} if asked else table.unused.items():
            numeric = 2 * sum(is_number(row[at]) for row in sample) > len(sample)
            if numeric and not _NO_COUNT.fullmatch(columns.plain(name)):
                raise table.request.fail(
                    f"is '{name}' the play count? If so, set {key} to it; if each row is one play, set it to none."
                )
        return np.ones(len(table), np.int32)
    plays = table.numbers("plays")
    table.refuse(plays > MAX_PLAYS, f"the count is over the limit of {MAX_PLAYS:.0e}. Check {key}.")
    if not asked and not table.format.has_header and plays.min() > 1e8:
        raise table.request.fail(f"column 3 looks like times, not counts. Set {key} to none, or to 3.")
    return plays


def _refuse_namesakes(table: Table) -> None:
    """Where a title stands for the item, every artist's "Intro" would become one item."""
    name = table.format.header[table.format.roles["item"]]
    if not columns.plain(name).endswith("id"):
        pairs = pd.DataFrame({"item": table.text("item").codes, "artist": table.text("artist").codes})
        table.refuse(
            (pairs.duplicated("item") & ~pairs.duplicated()).to_numpy(),
            f"this {name} has come up with another artist. Add a column item_id that tells them apart or, if they "
            f"are one item, set {table.request.key('item')} to '{name}'.",
        )


def read_items(file: ItemsFile, source: Source | None = None) -> Metadata:
    table = Table(file, columns.ITEMS, source)
    roles = {"artist_id": "artist", "artist": "artist_name", "title": "title"}
    items = pd.DataFrame({"item": table.ids("item")})
    items = items.assign(**{name: table.text(role) for name, role in roles.items() if role in table})
    if "artist" in table:  # often a name, whose accents can be saved in two ways that look the same
        providers = pd.Series(table.optional("artist", file.nulls), dtype="str")
        items["artist_id"] = providers.str.normalize("NFC").astype("category")
    attributes = pd.DataFrame(table.attributes(), index=items.index)
    if file.attributes is None:  # a column of tags, perhaps joined, is read as the tag table if at all
        attributes = attributes.drop(columns=[name for name in attributes if columns.plain(name) in _TAG_NAMES])
    if "artist" not in table and file.artist is None:
        names = {name: columns.plain(name) for name in table.unused.values() if name}
        if maybe := [name for name, key in names.items() if key not in _TAG_NAMES and not _NO_PROVIDER.fullmatch(key)]:
            raise table.request.fail(
                f"is any of {maybe} the provider? Set {table.request.key('artist')} to it or, if each item is its "
                "own provider, to none."
            )
    keep = _one_row_each(table, "item", pd.concat([items, attributes], axis=1, ignore_index=True))
    note = table.how_it_was_read(tuple(columns.ITEMS.usual), list(attributes))
    return Metadata(items=items[keep], item_attributes=_attributes(table, file, attributes[keep]), items_note=note)


def read_users(file: UsersFile, source: Source | None = None) -> tuple[Attributes, str]:
    """The attributes by user id, and how the table was read."""
    table = Table(file, columns.USERS, source)
    ids = table.ids("user")
    attributes = pd.DataFrame(table.attributes(), index=range(len(ids)))
    keep = _one_row_each(table, "user", pd.concat([pd.Series(ids), attributes], axis=1, ignore_index=True))
    by_id = attributes.set_axis(pd.Index(ids).astype("str"))[keep]
    return _attributes(table, file, by_id), table.how_it_was_read(("user",), list(attributes))


def _attributes(table: Table, file: ItemsFile | UsersFile, columns: pd.DataFrame) -> Attributes:
    return Attributes(columns, f"{table.request.name}, {table.request.key('attributes')}" if file.attributes else "")


def read_tags(file: TagsFile, source: Source | None = None) -> tuple[pd.DataFrame, str]:
    """item, tag and weight, and how the table was read."""
    table = Table(file, columns.TAGS, source)
    items, cells = table.ids("item"), table.optional("tag", file.nulls)
    parts = split_cells(table, cells, file.joined_by)
    tags = parts[~parts.str.casefold().isin(["", NO_TAG])].astype("category").rename("tag")
    weights = table.numbers("weight") if "weight" in table else 1.0
    rows = pd.DataFrame({"item": items, "cell": cells.codes.astype(np.int64), "weight": weights})
    note = table.how_it_was_read(tuple(columns.TAGS.usual))
    return rows.join(tags, on="cell", how="inner")[["item", "tag", "weight"]], note


def _one_row_each(table: Table, role: str, rows: pd.DataFrame) -> np.ndarray:
    """Marks the first of equal rows. Rows that say different things of one id are refused."""
    copy = rows.duplicated().to_numpy()
    conflict = rows[0].duplicated().to_numpy() & ~copy
    if conflict.any():
        table.refuse(
            conflict,
            f"{role} {rows[0].iloc[conflict.argmax()]!r} has an earlier row that says something else. Keep one "
            f"row per {role}, or list the columns that matter in {table.request.key('attributes')}.",
        )
    return ~copy
