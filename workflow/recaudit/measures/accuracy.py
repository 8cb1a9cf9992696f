"""Is the recommender any good? Recall and NDCG on items that its fit has not seen."""

import numpy as np
from scipy.sparse import csr_array

from recaudit.compute.sampling import sample_rows
from recaudit.compute.seeds import generator
from recaudit.compute.stats import FRACTION, mean_interval
from recaudit.config.config import Accuracy
from recaudit.data.log import Log
from recaudit.data.slates import Slates, position_weights
from recaudit.errors import AuditError


def split(plays: csr_array, fraction: float, seed: int) -> tuple[csr_array, csr_array]:
    """Training and held-out plays. A user with n ≥ 2 items gives up round(fraction × n), from 1 to n − 1."""
    lengths = np.diff(plays.indptr)
    counts = np.where(lengths > 1, np.clip(np.rint(fraction * lengths), 1, np.maximum(lengths - 1, 1)), 0)
    hidden = sample_rows(plays.indptr, counts.astype(np.int64), generator(seed, "held out"))

    def part(keep: np.ndarray, lengths: np.ndarray) -> csr_array:
        indptr = np.append(0, np.cumsum(lengths)).astype(plays.indptr.dtype)
        return csr_array((plays.data[keep], plays.indices[keep], indptr), shape=plays.shape)

    return part(~hidden, lengths - counts), part(hidden, counts)


def held_out(log: Log, settings: Accuracy, seed: int) -> tuple[csr_array, csr_array]:
    """Training and held-out plays. With the test turned off, as if it had its usual size."""
    fraction = settings.held_out or Accuracy().held_out
    return split(log.plays, fraction, seed) if settings.split == "random" else split_by_time(log, fraction)


def split_by_time(log: Log, fraction: float) -> tuple[csr_array, csr_array]:
    """The plays before a moment, and the items that their users first played from then on.

    That moment leaves `fraction` of the rows, and rows of one time stay together.
    """
    events = log.in_order("A split by time is asked for")
    first = min(int((1 - fraction) * len(events)), len(events) - 1)
    if log.has_times:
        first = int(events["time"].searchsorted(events["time"].iloc[first]))
    train, later = (
        csr_array((its["plays"].to_numpy(), (its["user"].to_numpy(), its["item"].to_numpy())), log.plays.shape)
        for its in (events[:first], events[first:])
    )
    if not train.nnz:
        raise AuditError("Most plays have one and the same time, so they cannot be split by it. Remove accuracy.split.")
    later = csr_array((later - later * train.sign()) * (np.diff(train.indptr) > 0)[:, None])
    later.eliminate_zeros()
    return train, later


def accuracy(lists: Slates, relevant: csr_array, k: int) -> dict[str, float]:
    """Means over the users who have a relevant item. One without a list scores 0, and is counted."""
    tested, (recall, ndcg) = np.diff(relevant.indptr) > 0, recall_and_ndcg(lists, relevant, k)
    return (
        {"users": tested.sum(), "users_without_list": (lists.lengths[tested] == 0).sum()}
        | mean_interval(recall, "recall", FRACTION)
        | mean_interval(ndcg, "ndcg", FRACTION)
    )


def recall_and_ndcg(lists: Slates, relevant: csr_array, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Of each user who has a relevant item.

    recall = hits / relevant items. NDCG = Σ_hits 1 / log₂(1 + rank), over the same sum for the best
    possible list of k (Järvelin and Kekäläinen 2002).
    """
    wanted = np.diff(relevant.indptr)
    hit = (lists.ranks <= k) & (relevant[lists.users, lists.items] > 0 if len(lists.items) else False)
    hits = np.bincount(lists.users[hit], minlength=len(wanted))
    gain = np.bincount(lists.users[hit], position_weights(lists.ranks[hit]), len(wanted))
    best = np.cumsum(position_weights(np.arange(1, k + 1)))[np.clip(wanted, 1, k) - 1]
    tested = wanted > 0
    return hits[tested] / wanted[tested], gain[tested] / best[tested]
