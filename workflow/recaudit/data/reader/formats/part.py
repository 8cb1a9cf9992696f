"""What the reader needs of one file, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import pyarrow as pa

from recaudit.data.reader.request import Request

SAMPLE_ROWS = 300
BATCH_ROWS = 1 << 17


class Empty(Exception):
    """The file has not even a header."""


class Part(ABC):
    header: list[str]  # nested fields are columns of their own, as in `track.id`
    has_header = True
    title_rows = 0
    delimiter = ""  # only text has one; elsewhere numbers have a decimal point
    skipped = 0  # the rows that `read` left out as bad

    def __init__(self, request: Request) -> None:
        self.request = request

    @abstractmethod
    def read(self, columns: list[int]) -> Iterator[list[pa.Array]]:
        """These columns, a batch of rows at a time. Each is times, or else text, a dictionary of text or whole numbers,
        perhaps in lists.
        """

    @abstractmethod
    def sample(self, at: int) -> list[str]:
        """The first cells of a column. It never fails."""

    def place(self, row: int) -> str:
        """Where a person would look for this row of `read`."""
        return f"row {row + 1}"

    def filled(self, rows: set[int]) -> set[int]:
        """Those of these rows that hold anything, also in the columns that were not read."""
        return rows
