"""From batches of whole numbers to the categorical column that their text would give."""

import numpy as np
import pandas as pd
import pyarrow as pa

from recaudit.compute.kernel import kernel
from recaudit.data.reader.text import TextColumn, in_order

STEP = 1 << 17  # the hash table makes room for so many new values


class IntegerColumn:
    def __init__(self) -> None:
        self.codes = bytearray()  # of int32; it grows in place
        self.distinct = [np.empty(0, np.int64)]
        self.slots, self.count = np.zeros((0, 2), np.int64), 0

    def add(self, batch: pa.Array) -> None:
        for start in range(0, len(batch), STEP):
            numbers = batch[start : start + STEP].cast(pa.int64())
            codes = self._encode(numbers.drop_null().to_numpy())
            if numbers.null_count:
                filled, codes = codes, np.full(len(numbers), -1, np.int32)
                codes[numbers.is_valid().to_numpy(zero_copy_only=False)] = filled
            self.codes += codes.data

    def as_text(self) -> TextColumn:
        """For a column that goes on as text in a later part."""
        column, codes = TextColumn(), np.frombuffer(self.codes, np.int32)
        column.add(pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), self._spelt()))
        return column

    def finish(self) -> pd.Categorical:
        return in_order(np.frombuffer(self.codes, np.int32), self._spelt())

    def _spelt(self) -> pa.Array:
        return pa.array(np.concatenate(self.distinct)).cast(pa.large_string())

    def _encode(self, numbers: np.ndarray) -> np.ndarray:
        if 3 * (self.count + len(numbers)) >= 2 * len(self.slots):
            self.slots = np.zeros((2 << (self.count + len(numbers)).bit_length(), 2), np.int64)
            _intern(pa.array(np.concatenate(self.distinct)).to_numpy(), self.slots, 0)  # read-only, as `numbers` are
        codes, new = _intern(numbers, self.slots, self.count)
        self.distinct.append(new.copy())
        self.count += len(new)
        return codes


@kernel
def _intern(numbers: np.ndarray, slots: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The code of each number, and those that were new. A filled slot holds a number and its code plus 1."""
    codes, new, n_new = np.empty(len(numbers), np.int32), np.empty(len(numbers), np.int64), 0
    mask = np.uint64(len(slots) - 1)
    for row, number in enumerate(numbers):
        if row and number == numbers[row - 1]:  # as the rows of one user come
            codes[row] = codes[row - 1]
            continue
        mixed = np.uint64(number) ^ (np.uint64(number) >> np.uint64(29))
        slot = mixed * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32) & mask
        while slots[slot, 0] != number and slots[slot, 1]:
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot, 1]:
            new[n_new] = number
            n_new += 1
            slots[slot, 0], slots[slot, 1] = number, count + n_new
        codes[row] = slots[slot, 1] - 1
    return codes, new[:n_new]
