"""MovieLens small. A rating is one play, a film is its own provider, and genres are tags."""

from pathlib import Path

from recaudit.config.dataset import Published
from recaudit.config.tables import InteractionsFile, ItemsFile, TagsFile
from recaudit.data.catalogue import Metadata
from recaudit.data.log import Interactions, Log
from recaudit.data.published import locate
from recaudit.data.tables.items import read_items
from recaudit.data.tables.plays import read_interactions
from recaudit.data.tables.tags import read_tags


def interactions(_: Published, folder: Path) -> Interactions:
    file = InteractionsFile(path="ratings.csv", user="userId", item="movieId", plays="none", time="timestamp")
    return read_interactions(file, locate(folder, file.label))


def metadata(_: Published, folder: Path, log: Log) -> Metadata:
    name = "movies.csv"
    movies = locate(folder, name)
    return Metadata(
        items=read_items(ItemsFile(path=name, item="movieId", title="title", attributes=[]), movies).items,
        tags=read_tags(TagsFile(path=name, item="movieId", tag="genres", joined_by="|"), movies)[0],
        names={"items": name, "tags": name},
    )
