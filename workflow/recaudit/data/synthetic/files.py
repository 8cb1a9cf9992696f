"""Writes the synthetic log in the Million Song Dataset's four file formats."""

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from recaudit.compute.seeds import generator
from recaudit.data.synthetic.listening import invent_listening
from recaudit.data.synthetic.music import (
    GENRES,
    REAL_SONGS,
    REAL_TAGS,
    REAL_TRACKS,
    REAL_USERS,
    Music,
    invent_music,
    invent_tags,
)

WRONG_LINKS = 19_094 / REAL_TRACKS


def write_synthetic(folder: Path, users: int, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    music = invent_music(users, generator(seed, "music"))
    n_tracks = round(len(music.appeal) * REAL_TRACKS / REAL_SONGS)
    song_ids = _ids("SO", n_tracks, 16, generator(seed, "song ids"))
    _write_triplets(folder / "train_triplets.txt", music, users, song_ids, generator(seed, "listening"))
    _write_tracks(folder, music, song_ids, users, generator(seed, "tracks"))


def _ids(prefix: str, count: int, digits: int, rng: np.random.Generator) -> list[str]:
    text = rng.bytes(count * digits // 2).hex()
    text = text.upper() if prefix else text
    return [prefix + text[at : at + digits] for at in range(0, len(text), digits)]


def _write_triplets(path: Path, music: Music, users: int, song_ids: list[str], rng: np.random.Generator) -> None:
    user_names, song_names = pa.array(_ids("", users, 40, rng)), pa.array(song_ids)
    options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    with path.open("wb") as file:
        for user, song, plays in invent_listening(music, users, rng):
            table = pa.table({"user": user_names.take(user), "song": song_names.take(song), "plays": plays})
            csv.write_csv(table, file, options)


def _write_tracks(folder: Path, music: Music, song_ids: list[str], users: int, rng: np.random.Generator) -> None:
    """The first tracks are the played songs. Of the rest, a few are second tracks of those songs."""
    n_songs, n_tracks = len(music.appeal), len(song_ids)
    like = np.append(np.arange(n_songs), rng.integers(n_songs, size=n_tracks - n_songs))
    song = np.where(rng.random(n_tracks) < 0.0015, like, np.arange(n_tracks)).tolist()
    track_ids, artist = _ids("TR", n_tracks, 16, rng), music.artist[like].tolist()
    artist_ids = _ids("AR", max(artist) + 1, 16, rng)
    songs = (
        (track, f"Synthetic song {s + 1}", song_ids[s], artist_ids[a], f"Synthetic artist {a + 1}")
        for track, s, a in zip(track_ids, song, artist, strict=True)
    )
    columns = "track_id TEXT, title TEXT, song_id TEXT, artist_id TEXT, artist_name TEXT"
    _write_database(folder / "track_metadata.db", {f"songs ({columns})": songs})

    wrong = rng.random(n_tracks) < WRONG_LINKS
    wrong[music.appeal.argmax()] = True  # as in the real list
    lines = (f"ERROR: <{song_ids[song[t]]} {track_ids[t]}> A  -  B  !=  C  -  D\n" for t in np.flatnonzero(wrong))
    (folder / "sid_mismatches.txt").write_text("".join(lines), encoding="utf-8")

    n_tags = max(200, round(REAL_TAGS * users / REAL_USERS))
    appeal = np.append(music.appeal, np.full(n_tracks - n_songs, 2.0))
    pairs = invent_tags(music.genre[like], appeal, n_tags, rng)
    tagged, rows = np.unique(pairs["track"], return_inverse=True)
    tables = {
        "tags (tag TEXT)": ((GENRES[t] if t < len(GENRES) else f"tag {t + 1}",) for t in range(n_tags)),
        "tids (tid TEXT)": ((track_ids[t],) for t in tagged),
        "tid_tag (tid INT, tag INT, val FLOAT)": zip(
            map(int, rows + 1), pairs["tag"] + 1, pairs["weight"], strict=True
        ),
    }
    _write_database(folder / "lastfm_tags.db", tables)


def _write_database(path: Path, tables: Mapping[str, Iterable[tuple[object, ...]]]) -> None:
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA journal_mode = OFF")
        for definition, rows in tables.items():
            database.execute(f"CREATE TABLE {definition}")
            marks = ", ".join("?" * (definition.count(",") + 1))
            database.executemany(f"INSERT INTO {definition.split()[0]} VALUES ({marks})", rows)
