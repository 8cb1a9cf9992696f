"""The Echo Nest Taste Profile, with the Million Song Dataset's track metadata and Last.fm tags.

Plays name songs and tags name tracks. A song takes its artist from the first of its tracks and
each tag once, at its greatest weight, so that no play is counted twice.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from recaudit.config.dataset import Published, Synthetic
from recaudit.config.tables import InteractionsFile
from recaudit.data.catalogue import Metadata
from recaudit.data.log import Interactions, Log
from recaudit.data.published import holder, locate
from recaudit.data.reader.formats.stream import open_bytes
from recaudit.data.tables.plays import read_interactions
from recaudit.errors import AuditError


def interactions(settings: Published | Synthetic, folder: Path) -> Interactions:
    file = InteractionsFile(path="train_triplets.txt", delimiter="\t", header=False, quotes=False, decimal=".")
    rows = read_interactions(file, locate(folder, file.label))
    return replace(rows, note="synthetic data") if settings.source == "synthetic" else rows


def metadata(settings: Published | Synthetic, folder: Path, log: Log) -> Metadata:
    tracks = read_tracks(holder(folder, "track_metadata.db"))
    unlinked = []
    if not getattr(settings, "keep_mismatches", False):
        wrong = (tracks["item"] + " " + tracks["track"]).isin(read_mismatches(holder(folder, "sid_mismatches.txt")))
        songs = pd.Index(tracks["item"][wrong].unique())
        tracks = tracks[~wrong]
        unlinked = list(songs.difference(pd.Index(tracks["item"])))
    tracks = tracks.astype({"item": "category"})

    tagged = read_track_tags(holder(folder, "lastfm_tags.db"))
    rows = np.append(pd.Index(tracks["track"]).get_indexer(tagged["track"].cat.categories), -1)
    tagged["item"] = tracks["item"].array.take(rows[tagged.pop("track").cat.codes], allow_fill=True)
    shared = tagged["item"].isin(tracks["item"][tracks["item"].duplicated()])
    merged = tagged[shared].groupby(["item", "tag"], observed=True, as_index=False)["weight"].max()
    return Metadata(
        items=tracks.drop_duplicates("item").drop(columns="track"),
        tags=pd.concat([tagged[~shared], merged], ignore_index=True),
        unlinked=unlinked,
        names={"items": "track_metadata.db", "tags": "lastfm_tags.db"},
    )


def read_mismatches(path: Path) -> list[str]:
    """Each wrong link as "SONG TRACK". Read as bytes: some titles hold control characters."""
    with open_bytes(path) as file:
        return [link.decode() for link in re.findall(rb"ERROR: <(\w+ \w+)>", file.read())]


def read_tracks(path: Path) -> pd.DataFrame:
    query = "SELECT track_id AS track, song_id AS item, title, artist_id, artist_name AS artist FROM songs"
    with _database(path) as database:
        tracks = pd.concat(pd.read_sql_query(query, database, chunksize=100_000, dtype="str"))
    return tracks.sort_values("track").drop_duplicates("track").replace("", None)


def read_track_tags(path: Path) -> pd.DataFrame:
    """track, tag and weight. `tid_tag` holds the ROWIDs of the other two tables."""
    with _database(path) as database:
        fields = [("tids", np.int32), ("tags", np.int32), ("weight", np.float32)]
        pairs = np.fromiter(database.execute("SELECT tid, tag, val FROM tid_tag"), fields)
        columns = {}
        for column, table, field in (("track", "tids", "tid"), ("tag", "tags", "tag")):
            names = pd.read_sql_query(f"SELECT ROWID AS row, {field} FROM {table}", database, index_col="row")
            rows = names.index.get_indexer(pairs[table])
            columns[column] = pd.Categorical(names[field].astype("str")).take(rows, allow_fill=True)
    return pd.DataFrame(columns | {"weight": pairs["weight"]})


@contextmanager
def _database(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as database:
            yield database
    except (sqlite3.Error, pd.errors.DatabaseError) as error:
        raise AuditError(f"{path} is not the Million Song Dataset's file, or is damaged ({error}).") from None
