"""An array in segments, as `indptr` marks them: slots by slate, or slates by user."""

import numpy as np

from recaudit.compute.kernel import kernel
from recaudit.compute.threads import balanced_blocks, map_blocks, row_blocks

LONG = 256  # above this, a segment is not sorted by insertion


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """The `indptr` of segments with these lengths."""
    indptr = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths.astype(np.int64, copy=False), out=indptr[1:])
    return indptr


def spans(values: np.ndarray, starts: np.ndarray, indptr: np.ndarray) -> np.ndarray:
    """The segments of `indptr`, each filled from its start in `values`."""
    copied, starts = np.empty(indptr[-1], values.dtype), starts.astype(np.int64, copy=False)
    map_blocks(lambda at: _copy(values, starts[at], indptr[at.start :], copied), row_blocks(len(starts), 1 << 20))
    return copied


def grouped(groups: np.ndarray, n_groups: int, keys: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The `indptr` of the groups, and the rows in the order of their groups and then of their keys. It is stable."""
    indptr, order = _by_group(groups.astype(np.int32, copy=False), n_groups)
    return indptr, order if keys is None else order[order_within(indptr, keys[order])]


def order_within(indptr: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The stable order that sorts each segment by its whole-number keys."""
    order, keys = np.arange(len(keys), dtype=np.int32), keys.astype(np.int64, copy=False)
    map_blocks(lambda block: _sort(indptr[block.start : block.stop + 1], keys, order), balanced_blocks(indptr, 1 << 22))
    lengths = np.diff(indptr)
    for start, length in zip(indptr[:-1][lengths > LONG], lengths[lengths > LONG], strict=True):
        order[start : start + length] = start + np.argsort(keys[start : start + length], kind="stable")
    return order


def rises_within(indptr: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Marks each value that is first in its segment, or greater than the one before."""
    rises = np.ones(len(values) + 1, bool)
    np.greater(values[1:], values[:-1], out=rises[1:-1])
    rises[indptr] = True
    return rises[:-1]


@kernel
def repeats_within(indptr: np.ndarray, codes: np.ndarray, n_codes: int) -> np.ndarray:
    """Marks each code that its segment has had already."""
    again, last = np.empty(len(codes), np.bool_), np.full(n_codes, -1, np.int32)
    for segment in range(len(indptr) - 1):
        for at in range(indptr[segment], indptr[segment + 1]):
            again[at], last[codes[at]] = last[codes[at]] == segment, segment
    return again


@kernel
def totals(indptr: np.ndarray, codes: np.ndarray, weights: np.ndarray, n_codes: int) -> np.ndarray:
    """For each code, the sum of the weights of the segments that hold it."""
    found = np.zeros(n_codes)
    for segment in range(len(indptr) - 1):
        for at in range(indptr[segment], indptr[segment + 1]):
            found[np.uint64(codes[np.uint64(at)])] += weights[segment]
    return found


@kernel
def means(indptr: np.ndarray, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Segments × columns: the mean of the rows of `values` that a segment's codes name, or 0 if it has none."""
    found = np.zeros((len(indptr) - 1, values.shape[1]), values.dtype)
    for segment in range(len(found)):
        own, length = found[segment], indptr[segment + 1] - indptr[segment]
        for at in range(indptr[segment], indptr[segment + 1]):
            code = np.uint64(codes[np.uint64(at)])
            for column in range(len(own)):
                own[column] += values[code, column]
        for column in range(len(own)):
            own[column] /= max(length, 1)
    return found


@kernel
def _copy(values: np.ndarray, starts: np.ndarray, indptr: np.ndarray, copied: np.ndarray) -> None:
    """Segments that follow each other in `values` are copied as one."""
    first = 0
    for segment in range(1, len(starts) + 1):
        length = indptr[segment] - indptr[first]
        if segment == len(starts) or starts[segment] != starts[first] + length:
            source, target = np.uint64(starts[first]), np.uint64(indptr[first])
            for at in range(np.uint64(length)):
                copied[target + at] = values[source + at]
            first = segment


@kernel
def _by_group(groups: np.ndarray, n_groups: int) -> tuple[np.ndarray, np.ndarray]:
    ends, order = np.zeros(n_groups + 2, np.int64), np.empty(len(groups), np.int32)
    for group in groups:
        ends[group + 2] += 1
    for group in range(n_groups):
        ends[group + 2] += ends[group + 1]
    for row, group in enumerate(groups):
        order[ends[group + 1]] = row
        ends[group + 1] += 1
    return ends[:-1], order


@kernel
def _sort(indptr: np.ndarray, keys: np.ndarray, order: np.ndarray) -> None:
    """By insertion. Long segments are left to NumPy."""
    for segment in range(len(indptr) - 1):
        start, stop = indptr[segment], indptr[segment + 1]
        for row in range(start + 1, stop if stop - start <= LONG else 0):
            at = row
            while at > start and keys[order[at - 1]] > keys[row]:
                order[at] = order[at - 1]
                at -= 1
            order[at] = row
