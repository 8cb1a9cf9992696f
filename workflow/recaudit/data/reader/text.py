"""From batches of text to one categorical column, holding each distinct value once.

Arrow can encode only what is in memory at one time. Encoding batch by batch and merging the
dictionaries took three quarters of the time to load a large log, so a kernel keeps one table instead.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recaudit.compute.kernel import inline, kernel
from recaudit.compute.threads import row_blocks

AT_ONCE = 128  # rows whose memory is fetched together
_MIX = np.uint64(0x9E3779B97F4A7C15)


class TextColumn:
    def __init__(self) -> None:
        self.codes = bytearray()  # of int32; it grows in place
        self.distinct = [pa.array([], pa.large_string())]
        self._clear(0, 0)

    def add(self, batch: pa.Array) -> None:
        """Append cells, as text or as a dictionary of text."""
        if pa.types.is_dictionary(batch.type):
            indices, codes = _indices(batch), np.full(len(batch.dictionary) + 1, -1, np.int32)
            codes[indices] = 0
            used = np.flatnonzero(codes[:-1] == 0)  # a dictionary may hold values that no row has
            codes[used], codes[-1] = self._encode(batch.dictionary.take(used)), -1
            self.codes += codes.take(indices).data
        else:
            for start in range(0, len(batch), 1 << 18):  # the hash table makes room for a whole step
                self.codes += self._encode(batch[start : start + (1 << 18)]).data

    def finish(self) -> pd.Categorical:
        self._clear(0, 0)
        return in_order(np.frombuffer(self.codes, np.int32), pa.concat_arrays(self.distinct))

    def _clear(self, values: int, words: int) -> None:
        self.slots, self.pool = np.zeros(1 << (3 * values).bit_length(), np.int64), np.zeros(2 * words + 4, np.uint64)
        self.count, self.used = 0, 1

    def _encode(self, text: pa.Array) -> np.ndarray:
        text = text.cast(pa.large_string()).fill_null("")
        words_at, offsets = _words(text)
        values, words = self.count + len(text), self.used + 2 * len(text) + len(words_at) // 8 + 5
        if 2 * values > len(self.slots) or words > len(self.pool):
            known, self.distinct = pa.concat_arrays(self.distinct), self.distinct[:1]
            self._clear(values, words)
            self._encode(known)
        codes, new, self.used = _intern(words_at, offsets, self.slots, self.pool, self.count, self.used)
        self.distinct.append(text.take(new))
        self.count += len(new)
        return codes


def in_order(codes: np.ndarray, distinct: pa.Array) -> pd.Categorical:
    """Trims and sorts the distinct values, so that work grows with them and not with the rows. It reuses `codes`."""
    trimmed = pc.utf8_trim_whitespace(distinct)
    order = pc.sort_indices(trimmed).to_numpy()
    order = order[pc.not_equal(trimmed, "").to_numpy(False)[order]]
    runs = pc.run_end_encode(trimmed.take(order))
    place = np.full(len(trimmed) + 1, -1, np.int32)
    place[order] = np.repeat(np.arange(len(runs.values)), np.diff(runs.run_ends, prepend=0))
    for rows in row_blocks(len(codes), 1 << 16):
        codes[rows] = place.take(codes[rows])
    categories = pd.Index(runs.values.to_pandas(), dtype="str")
    assert categories.is_monotonic_increasing  # this also spares pandas a hash table to prove them distinct
    return pd.Categorical.from_codes(codes, categories, validate=False)


def hashed(text: pa.Array) -> np.ndarray:
    """64 bits for each trimmed cell, which are 0 if it is empty."""
    if pa.types.is_dictionary(text.type):
        return np.append(hashed(text.dictionary), 0)[_indices(text)]
    return _hashes(*_words(pc.utf8_trim_whitespace(text.cast(pa.large_string()).fill_null(""))))


def _indices(coded: pa.Array) -> np.ndarray:
    return coded.indices.cast(pa.int64()).fill_null(-1).to_numpy()


def _words(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The 8 bytes from each byte on, and the byte at which each cell starts."""
    offsets = np.frombuffer(text.buffers()[1], np.int64, len(text) + 1, 8 * text.offset)
    content = np.frombuffer(text.buffers()[2], np.uint8, offsets[-1])
    content = content if len(content) >= 8 else np.resize(content, 8)
    words_at = np.ndarray(len(content) - 7, "<u8", content, strides=(1,))
    words_at.flags.writeable = False  # one type, and so one compilation
    return words_at, offsets


def encoded(text: pa.Array) -> pd.Categorical:
    column = TextColumn()
    column.add(text)
    return column.finish()


@inline
def _word(words_at: np.ndarray, at: int, stop: int) -> np.uint64:
    """The bytes from `at`: 8 of them, or as many as there are before `stop`."""
    if at + 8 <= stop:
        return words_at[np.uint64(at)]
    inside = min(at, len(words_at) - 1)
    return words_at[np.uint64(inside)] >> np.uint64(8 * (at - inside)) << np.uint64(8 * (at + 8 - stop))


@inline
def _hash(words_at: np.ndarray, at: int, stop: int) -> np.uint64:
    mixed = np.uint64(stop - at) * _MIX
    while at < stop:
        mixed = (mixed ^ (mixed >> np.uint64(32)) ^ _word(words_at, at, stop)) * _MIX
        at += 8
    return (mixed ^ (mixed >> np.uint64(32))) * _MIX


@kernel
def _hashes(words_at: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    found = np.empty(len(offsets) - 1, np.int64)
    for row in range(len(found)):
        found[row] = _hash(words_at, offsets[row], offsets[row + 1])
    return found


@inline
def _holds(pool: np.ndarray, entry: int, words_at: np.ndarray, at: int, stop: int) -> bool:
    differences = (pool[np.uint64(entry)] >> np.uint64(32)) ^ np.uint64(stop - at)
    while at < stop and not differences:
        entry += 1
        differences = pool[np.uint64(entry)] ^ _word(words_at, at, stop)
        at += 8
    return not differences


@inline
def _repeats(words_at: np.ndarray, before: int, at: int, stop: int) -> bool:
    """Whether the cell from `at` to `stop` is a long one, and equals that from `before` to `at`."""
    length = stop - at
    if length < 8 or length != at - before:
        return False
    while at < stop - 8 and words_at[np.uint64(at)] == words_at[np.uint64(at - length)]:
        at += 8
    return at >= stop - 8 and words_at[np.uint64(stop - 8)] == words_at[np.uint64(stop - 8 - length)]


@kernel
def _intern(
    words_at: np.ndarray, offsets: np.ndarray, slots: np.ndarray, pool: np.ndarray, count: int, used: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """The code of each cell, the cells that were new, and how much of the pool is then used.

    `slots` is a hash table of places in `pool`, where a value is its length and code, and then its bytes.
    """
    rows, mask = len(offsets) - 1, np.uint64(len(slots) - 1)
    codes, new, n_new = np.empty(rows, np.int32), np.empty(rows, np.int32), 0
    homes, heads = np.empty(AT_ONCE, np.uint64), np.empty(AT_ONCE + 1, np.int64)
    for first in range(0, rows, AT_ONCE):
        bounds, found, n_heads = offsets[first : first + AT_ONCE + 1], codes[first : first + AT_ONCE], 0
        for row in range(len(found)):  # logs come sorted by user, so a run of equal cells is looked up once
            heads[n_heads] = row
            n_heads += row == 0 or not _repeats(words_at, bounds[row - 1], bounds[row], bounds[row + 1])
        heads[n_heads] = len(found)
        for head in range(n_heads):
            homes[head] = _hash(words_at, bounds[heads[head]], bounds[heads[head] + 1]) >> np.uint64(32) & mask
        for head in range(n_heads):  # with no branch between them, these reads wait for memory together
            entry = np.uint64(slots[homes[head]])
            found[head] = pool[entry] + pool[entry + np.uint64(3)]
        for head in range(n_heads):
            row = heads[head]
            start, stop, slot = bounds[row], bounds[row + 1], homes[head]
            while slots[slot] and not _holds(pool, slots[slot], words_at, start, stop):
                slot = (slot + np.uint64(1)) & mask
            if not slots[slot]:
                slots[slot], pool[used], new[n_new] = used, (stop - start) << 32 | (count + n_new), first + row
                used, n_new = used + 1, n_new + 1
                for at in range(start, stop, 8):
                    pool[used] = _word(words_at, at, stop)
                    used += 1
            for same in range(row, heads[head + 1]):
                found[np.uint64(same)] = pool[np.uint64(slots[slot])] & np.uint64(0xFFFFFFFF)
    return codes, new[:n_new], used
