"""Invented listeners, each with a few scenes and favourite artists."""

from collections.abc import Iterator

import numpy as np

from recaudit.compute.choice import locate
from recaudit.compute.kernel import kernel
from recaudit.compute.threads import row_blocks
from recaudit.data.synthetic.music import Music, quantiles

MAX_PLAYS = 9_667
# Where a user finds a song: a favourite artist, one of their scenes, its genre, or anywhere.
SOURCES = np.cumsum([0.40, 0.25, 0.15, 0.20])


def invent_listening(
    music: Music, users: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Blocks of (user, song, plays)."""
    # Songs per user: at least 10, mean 47.5, maximum 4,400.
    knots = {-5.0: 10, -1.6: 10, -0.67: 15.5, 0.0: 27, 0.67: 55, 1.645: 147, 3.0: 600, 4.9: 4400}
    lengths = np.minimum(np.rint(quantiles(rng.random(users), knots)), len(music.appeal) // 3).astype(np.int64)
    running = np.cumsum(np.append(0, music.appeal))
    levels = (music.artist, music.scene, music.genre, np.zeros_like(music.artist))
    starts, stops = (np.stack([np.searchsorted(of, of, side) for of in levels]) for side in ("left", "right"))
    for block in row_blocks(users, 50_000):
        songs = _listen(lengths[block], running, starts, stops, rng)
        yield np.repeat(np.arange(block.start, block.stop), lengths[block]), songs, _plays(len(songs), rng)


def _plays(rows: int, rng: np.random.Generator) -> np.ndarray:
    """58% are 1, the mean is 2.87 and the maximum 9,667: a Lomax tail above 1."""
    repeated = 2 + np.floor(5.7 * rng.pareto(2.45, rows))
    return np.where(rng.random(rows) < 0.58, 1, np.minimum(repeated, MAX_PLAYS)).astype(np.int32)


@kernel
def _listen(
    lengths: np.ndarray, running: np.ndarray, starts: np.ndarray, stops: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Every draw is by appeal within a range that was itself found by appeal, which keeps the totals."""
    n_songs = len(running) - 1
    songs, heard_by, at = np.empty(lengths.sum(), np.int32), np.full(n_songs, -1), 0
    anchors = np.empty(2 + lengths.max() // 8, np.int64)  # each stands for its artist, scene and genre
    for user, length in enumerate(lengths):
        roots, count = 1 + int(3 * rng.random()), 2 + length // 8
        for a in range(count):
            level, near = (3, 0) if a < roots else (1, anchors[int(min(roots, a) * rng.random())])
            anchors[a] = locate(running, starts[level, near], stops[level, near], rng.random())
        stop = at + length
        while at < stop:
            level, near = int(np.searchsorted(SOURCES, rng.random())), anchors[int(count * rng.random())]
            song = locate(running, starts[level, near], stops[level, near], rng.random())
            if heard_by[song] != user:
                heard_by[song], songs[at] = user, song
                at += 1
    return songs
