"""Threads, memory and minutes for a job, from the size of the log. docs/performance.md has the measurements."""

import json
import math
import zipfile
from collections.abc import Callable
from typing import Any

from recaudit.config.paradox import Population
from recaudit.recommenders.kind import Kind

SMALL = 2_000_000  # rows; below this, one thread a job and many jobs at once is faster
MOST_THREADS = 8
Resource = Callable[..., int]


def memory(need: Callable[[Any], float]) -> Resource:
    """From the megabytes that a job's wildcards need, with room to spare. Each retry doubles it."""
    return lambda wildcards, attempt: math.ceil(700 + 1.25 * need(wildcards)) * 2 ** (attempt - 1)


def minutes(need: Callable[[Any], float]) -> Resource:
    """The same from its seconds on one core."""
    return lambda wildcards, attempt: math.ceil(10 + 3 * need(wildcards) / 60) * 2 ** (attempt - 1)


class Size:
    """`gained` is the rows that each user adds to the log, or to what is held in memory."""

    def __init__(self, log: str, rows_read: int, slots: int = 0) -> None:
        """`slots` are those of the served lists."""
        self.log, self.rows_read, self.is_small, self.slots = log, rows_read, rows_read < SMALL, slots

    def threads(self, wildcards: Any) -> int:
        return 1 if self._users_and_rows()[1] + self.slots < SMALL else MOST_THREADS

    def to_read(self, per_row: float) -> float:
        """Megabytes or seconds for the unfiltered files, from the bytes or microseconds of a row."""
        return self.rows_read * per_row / 1e6

    def of_slots(self, per_slot: float) -> float:
        """The same for the served lists."""
        return self.slots * per_slot / 1e6

    def megabytes(self, model: Kind | None = None, gained: int = 0) -> float:
        users, rows = self._users_and_rows(model, gained)
        return (26 * rows + users * (10 * getattr(model, "factors", 64) + 300)) / 1e6

    def seconds(self, model: Kind | None = None, fits: float = 1, gained: int = 0) -> float:
        passes = model.passes if model and model.is_saved else 15
        return fits * passes * self._users_and_rows(model, gained)[1] * 0.04 / 1e6

    def _users_and_rows(self, model: Kind | None = None, gained: int = 0) -> tuple[int, int]:
        """Of the filtered log, or a guess until it exists."""
        try:
            with zipfile.ZipFile(self.log) as bundle:
                users, rows = json.loads(bundle.read("size.json"))
        except (OSError, zipfile.BadZipFile):
            users, rows = self.rows_read // 50, self.rows_read
        # Where repeats are allowed, most plays go to rows that exist, unless lists are drawn at random.
        settles = model is None or (model.repeats and model.learns)
        return users, rows + int(users * gained * (0.2 if settles else 1))


def world_megabytes(p: Population) -> float:
    return 4 * p.users * (p.users + sum(p.eta)) / 1e6


def world_seconds(p: Population) -> float:
    steps = p.users * p.interactions + p.steps * (len(p.topics) * p.blind_walks + p.choosing_walks)
    return steps * (p.users + sum(p.eta)) * 2e-8
