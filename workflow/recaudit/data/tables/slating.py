"""From rows in any order to slates: by arm, then by user, then from first to last."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from recaudit.compute.segments import grouped, order_within, spans, starts_of
from recaudit.compute.threads import map_blocks, row_blocks

BUCKETS = 1 << 18  # that stand in for the users while requests without any are sorted


@dataclass(frozen=True)
class Slating:
    """A slate's rows mostly lie together, so it is runs of rows that get sorted."""

    run_starts: np.ndarray  # their first rows, in the order of the slates
    runs: np.ndarray  # their indptr, in slots
    indptr: np.ndarray  # that of the slates
    arms: np.ndarray  # of each slate
    users: np.ndarray
    times: np.ndarray | None  # the earliest of each slate

    def of(self, by_row: np.ndarray) -> np.ndarray:
        """A value for each row, slate after slate."""
        return spans(by_row, self.run_starts, self.runs)

    def rows(self, marked: np.ndarray) -> np.ndarray:
        """Marks the rows of the marked slots."""
        found = np.zeros(len(marked), bool)
        found[self.of(np.arange(len(marked), dtype=np.int32))[marked]] = True
        return found


def slating(
    n_rows: int,
    arms: np.ndarray | None,
    users: np.ndarray | None,
    in_log: np.ndarray,
    keys: np.ndarray | None,
    times: Callable[[np.ndarray], np.ndarray] | None,
) -> Slating:
    """The rows of a slate agree in their arm, user and key. `in_log` has the log's code for each of `users`."""
    starts, lengths = _runs(n_rows, [column for column in (arms, users, keys) if column is not None])
    arm = np.zeros(len(starts), np.int32) if arms is None else arms[starts].astype(np.int32)
    key = np.zeros(len(starts), np.int64) if keys is None else keys[starts].astype(np.int64, copy=False)
    user = (key % min(BUCKETS, n_rows) if users is None else in_log[users[starts]]).astype(np.int32, copy=False)
    n_users = int(user.max()) + 1
    group = arm * n_users + user
    order = grouped(group, int(group.max()) + 1, key)[1]
    group, key, starts, lengths = _taken([group, key, starts, lengths], order)
    first_runs, runs_each = _runs(len(order), [group, key])
    group, time = group[first_runs], None
    if times is not None:
        time = np.minimum.reduceat(times(starts), first_runs)
        moments = time.view(np.int64) if time.dtype.kind == "M" else np.unique(time, return_inverse=True)[1]
        order = order_within(np.append(_runs(len(group), [group])[0], len(group)), moments)
        time, moved, runs_each = time[order], first_runs[order], runs_each[order]
        first_runs = (in_runs := starts_of(runs_each))[:-1]
        starts, lengths = spans(starts, moved, in_runs), spans(lengths, moved, in_runs)
    runs = starts_of(lengths)
    return Slating(starts, runs, np.append(runs[first_runs], n_rows), group // n_users, group % n_users, time)


def _taken(columns: list[np.ndarray], order: np.ndarray) -> list[np.ndarray]:
    """Side by side, since each waits on memory."""
    return map_blocks(lambda at: columns[at.start].take(order), row_blocks(len(columns), 1))


def _runs(n_rows: int, columns: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The starts and lengths of the stretches in which no column changes."""

    def changes(rows: slice) -> np.ndarray:
        differs = np.zeros(rows.stop - rows.start, bool)
        for column in columns:
            differs |= column[1:][rows] != column[rows]
        return rows.start + 1 + np.flatnonzero(differs)

    starts = np.concatenate([[0], *map_blocks(changes, row_blocks(n_rows - 1, 1 << 20))])
    return starts, np.diff(starts, append=n_rows)
