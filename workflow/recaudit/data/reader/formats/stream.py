"""Opens a file, packed or not, within the size limits."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from itertools import islice, repeat, takewhile
from operator import sub
from pathlib import Path
from typing import Any

import pyarrow as pa

from recaudit.data.reader.paths import is_data
from recaudit.errors import AuditError

Stored = Path | zipfile.Path
MAX_BYTES = 64 << 30
MAX_ROWS = 1_000_000_000
BLOCK_BYTES, BLOCK_LINES = 2 << 20, 30_000
DAMAGED = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError)  # the last: a locked zip


def _only_member(file: Any) -> str:
    with zipfile.ZipFile(file) as archive:
        members = [name for name in archive.namelist() if not name.endswith("/") and is_data(Path(name))]
    if len(members) != 1:
        raise AuditError(f"{file}: the archive holds {len(members)} files. Unpack it, and name one or their folder.")
    return members[0]


_UNPACK: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".gzip": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": lambda path: zipfile.Path(path, _only_member(path)).open("rb"),
    ".zst": lambda path: io.BufferedReader(pa.input_stream(str(path), compression="zstd")),
}


def is_plain_parquet(path: Stored) -> bool:
    """Whatever its name: `.parquet.gzip` tells of the codec within, and Hive's parts have no suffix."""
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def format_suffix(path: Stored) -> str:
    """`.csv` for `plays.CSV.gz`, and for a zip that holds `plays.csv`."""
    if is_plain_parquet(path):
        return ".parquet"
    name = Path(path.name.lower())
    if name.suffix == ".zip":
        return Path(_only_member(path).lower()).suffix or name.with_suffix("").suffix
    return name.with_suffix("").suffix if name.suffix in (*_UNPACK, ".out") else name.suffix


def open_bytes(path: Stored) -> Any:
    if isinstance(path, Path) and (size := path.stat().st_size) > MAX_BYTES:
        raise AuditError(f"{path}: {size >> 30} GiB is over the limit of {MAX_BYTES >> 30} GiB. Sample users.")
    unpack = _UNPACK.get(path.suffix.lower())
    return unpack(path) if unpack else path.open("rb")


def open_text(path: Stored, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(open_bytes(path), "utf-8-sig" if encoding == "utf-8" else encoding, newline="")


def blocks_of_lines(path: Stored, encoding: str, cuts: list[int] | None) -> Iterator[pa.Buffer]:
    """The file as UTF-8, in blocks of whole lines. With `cuts`, a new block starts only at these line numbers.

    Arrow's own streaming reads ahead in a thread. With a Python stream, that can hang a process which stops
    at a bad row.
    """
    if encoding == "utf-8" and cuts is None:
        with open_bytes(path) as stream:
            while start := stream.read(BLOCK_BYTES):
                yield _joined(start, stream.readline())
    else:
        lengths = repeat(BLOCK_LINES) if cuts is None else [*map(sub, cuts, [1, *cuts]), None]
        with open_text(path, encoding) as text:
            yield from map(_joined, takewhile(bool, ("".join(islice(text, lines)).encode() for lines in lengths)))


def _joined(*parts: bytes) -> pa.Buffer:
    """In Arrow's own memory, which it can free without Python's lock."""
    buffer = pa.allocate_buffer(sum(map(len, parts)))
    writer = pa.FixedSizeBufferWriter(buffer)
    for part in parts:
        writer.write(part)
    return buffer


def check_rows(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise AuditError(f"{name}: it is over the limit of {MAX_ROWS:,} rows. Sum plays by user and item first.")
