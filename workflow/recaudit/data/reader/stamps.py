"""Times and request ids as 64 bits a row. A log has millions of distinct ones, which need neither text nor sorting."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recaudit.data.reader.cells import Cells, CellsReader
from recaudit.data.reader.formats.values import is_whole
from recaudit.data.reader.text import hashed

EMPTY = np.iinfo(np.int64).min
_PER_SECOND = (1, 10**3, 10**6, 10**9)
_YEARS_1973_TO_2100 = (1e8, 4.1e9)


@dataclass(frozen=True)
class Stamps:
    """Microseconds since 1970 in UTC, or numbers that are equal for equal requests."""

    values: np.ndarray


def compact_form(numbers: np.ndarray) -> str | None:
    """Their format, if all these numbers are dates such as 20240131 or 202401311805."""
    for form in ("%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S"):
        days = numbers // 10 ** (len(form) - 6)
        years, months, day = days // 10_000, days // 100 % 100, days % 100
        since = 1900 if form == "%Y%m%d" else 2000  # Unix seconds reach 2,000,000,000 only in 2033
        if np.all((since <= years) & (years <= 2100) & (months >= 1) & (months <= 12) & (day >= 1) & (day <= 31)):
            return form
    return None


def unix_unit(numbers: np.ndarray) -> int | None:
    """How many of them make a second, if all these numbers are Unix times."""
    first, last = _YEARS_1973_TO_2100
    if compact_form(numbers):
        return None
    return next((unit for unit in _PER_SECOND if first <= numbers.min() / unit and numbers.max() / unit < last), None)


class RequestReader:
    """Arrays of requests go through the usual reader."""

    def __init__(self) -> None:
        self.values, self.cells = bytearray(), CellsReader()

    def add(self, batch: pa.Array) -> None:
        if pa.types.is_nested(batch.type):
            self.cells.add(batch)
        elif is_whole(batch.type) or pa.types.is_timestamp(batch.type):
            self.values += batch.cast(pa.int64()).fill_null(EMPTY).to_numpy().data
        else:
            hashes = hashed(batch)
            self.values += np.where(hashes == 0, EMPTY, hashes).data

    def finish(self) -> Stamps | Cells:
        return self.cells.finish() if self.cells.has_arrays else Stamps(np.frombuffer(self.values, np.int64))


class TimeReader:
    """For typed times and Unix times. From the first batch of anything else on, the whole column is text."""

    def __init__(self) -> None:
        self.values = bytearray()
        self.cells: CellsReader | None = None
        self.unit: int | None = None  # of the Unix times so far

    def add(self, batch: pa.Array) -> None:
        if self.cells is None and (micros := self._micros(batch)) is not None:
            self.values += micros.fill_null(EMPTY).to_numpy().data
            return
        if self.cells is None:
            self.cells, earlier = CellsReader(), np.frombuffer(self.values, np.int64)
            spelt = earlier.view("datetime64[us]") if self.unit is None else _scaled(earlier, 10**6, self.unit)
            self.cells.add(pa.array(spelt, mask=earlier == EMPTY))
        self.cells.add(batch)

    def finish(self) -> Stamps | Cells:
        return self.cells.finish() if self.cells else Stamps(np.frombuffer(self.values, np.int64))

    def _micros(self, batch: pa.Array) -> pa.Array | None:
        if pa.types.is_timestamp(batch.type):
            return batch.cast(pa.timestamp("us", batch.type.tz), safe=False).cast(pa.int64())
        if not is_whole(batch.type) or batch.null_count == len(batch):
            return None
        if not (unit := unix_unit(np.array(list(pc.min_max(batch).as_py().values())))):
            return None
        self.unit, numbers = unit, batch.cast(pa.int64()).fill_null(0).to_numpy()
        return pa.array(_scaled(numbers, unit, 10**6), mask=numbers == 0)


def _scaled(numbers: np.ndarray, old: int, new: int) -> np.ndarray:
    """From `old` to `new` parts of a second."""
    return numbers * (new // old) if new >= old else numbers // (old // new)
