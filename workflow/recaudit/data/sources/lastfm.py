"""HetRec 2011 Last.fm 2K. Items are artists, and a tag's weight is the number of users who gave it."""

from pathlib import Path

import pandas as pd

from recaudit.config.dataset import Published
from recaudit.config.tables import InteractionsFile, ItemsFile, TagsFile
from recaudit.data.catalogue import Metadata
from recaudit.data.log import Interactions, Log
from recaudit.data.published import locate
from recaudit.data.tables.items import read_items
from recaudit.data.tables.plays import read_interactions
from recaudit.data.tables.tags import read_tags


def interactions(_: Published, folder: Path) -> Interactions:
    file = InteractionsFile(path="user_artists.dat", quotes=False, user="userID", item="artistID", plays="weight")
    return read_interactions(file, locate(folder, file.label))


def metadata(_: Published, folder: Path, log: Log) -> Metadata:
    artists = ItemsFile(path="artists.dat", quotes=False, item="id", artist="none", title="name", attributes=[])
    names = ItemsFile(path="tags.dat", quotes=False, encoding="latin-1", item="tagID", title="tagValue")
    taggings = TagsFile(path="user_taggedartists.dat", quotes=False, item="artistID", tag="tagID", joined_by="")
    name_of = read_items(names, locate(folder, names.label)).items
    assert name_of is not None
    tags = read_tags(taggings, locate(folder, taggings.label))[0]
    tags["tag"] = pd.Categorical(tags["tag"].astype("str").map(name_of.astype("str").set_index("item")["title"]))
    items = read_items(artists, locate(folder, artists.label)).items
    return Metadata(items=items, tags=tags, names={"items": artists.label, "tags": taggings.label})
