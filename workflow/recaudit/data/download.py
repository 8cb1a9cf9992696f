"""Fetches a file once: with progress, retries and resumption. It gets its name only once it has passed its check."""

import hashlib
import re
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import requests
from filelock import FileLock
from tqdm import tqdm
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from recaudit.data.published import Download
from recaudit.errors import Answer, AuditError

LONGEST_WAIT = 600  # seconds that a server may ask for
SHORTEST = 10_000  # bytes; less than any published file has, and more than most notices
_FINAL = (401, 403, 404, 410)


class _Unfinished(Exception):
    """An attempt that did not end with the whole file."""

    def __init__(self, cause: str, response: requests.Response | None = None) -> None:
        self.cause, self.response = cause, response


def fetch(download: Download, folder: Path, attempts: int = 5, pause: float = 1.0) -> Path:
    """The checked file in `folder`. Audits that ask at the same time take turns, and no whole file is deleted."""
    target, unverified = folder / download.name, folder / f"{download.name}.unverified"
    folder.mkdir(parents=True, exist_ok=True)
    if not target.exists():
        with FileLock(folder / f".{download.name}.lock"):
            if not target.exists():
                if unverified.exists() and _checksum(unverified, download) == download.checksum:
                    return unverified.replace(target)
                file, found = _transfer(download, target, attempts, pause)
                if found == download.checksum:
                    return file.replace(target)
                problem = (
                    f"{file.replace(unverified)} came whole, but has the checksum {found}, not {download.checksum}."
                )
                raise AuditError(problem, _accepting(download, found, "if you trust this copy"))
    if (found := _checksum(target, download)) != download.checksum:
        if fault := _fault(target, download.name):
            raise AuditError(f"{target} is {fault}. Delete it, and run again to fetch it.")
        raise AuditError(
            f"{target} has the checksum {found}, not {download.checksum}, and may be cut short. Delete it, and run "
            "again to fetch it.",
            _accepting(download, found, "only if you put it there, and know it to be whole"),
        )
    return target


def _transfer(download: Download, target: Path, attempts: int, pause: float) -> tuple[Path, str]:
    """A file that is right or surely whole, and its sum. An attempt that gets furthest yet is no failure."""
    partial = target.with_name(f"{target.name}.part")
    failures = furthest = 0
    pieced: set[str] = set()
    while True:
        try:
            return partial, _attempt(download, partial, pieced)
        except (requests.RequestException, _Unfinished) as error:
            cause, wait, is_final = _diagnose(error)
        failures, furthest = (0, _size(partial)) if _size(partial) > furthest else (failures + 1, furthest)
        if is_final or failures >= attempts:
            raise AuditError(
                f"Could not download {download.url} ({cause}). Run again later to resume, or fetch it another way and "
                f"put it at {target.absolute()}. Or name in dataset.mirror another address that has it; its checksum "
                "is still checked."
            )
        time.sleep(max(wait, pause * 2**failures / 2))


def _attempt(download: Download, partial: Path, pieced: set[str]) -> str:
    """A wrong sum counts only for a file that came in one piece, or twice alike: `pieced` has the sums so far."""
    is_fresh = not _size(partial)
    response, is_whole = _resume(download.url, partial)
    found, fault = _checksum(partial, download), _fault(partial, download.name)
    if found == download.checksum or (is_whole and not fault and (is_fresh or found in pieced)):
        return found
    if is_whole or _is_page(partial):
        pieced.add(found)
        partial.unlink()
    raise _Unfinished(f"what came is {fault or 'cut short, or not the expected file'}", response)


def _diagnose(error: requests.RequestException | _Unfinished) -> tuple[str, float, bool]:
    """The cause, the seconds that the server asks for, and whether to give up at once."""
    if bad := re.search(r"certificate verify failed: ([^(]*)", str(error)):
        return f"its certificate is bad: {bad[1].strip()}", 0, True
    if (response := error.response) is None:
        is_cut = isinstance(error, requests.exceptions.ChunkedEncodingError | requests.exceptions.ContentDecodingError)
        return "the transfer was cut" if is_cut else "no connection", 0, False
    cause, wait = error.cause if isinstance(error, _Unfinished) else f"HTTP {response.status_code}", 0.0
    with suppress(InvalidHeader):
        wait = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    if wait > LONGEST_WAIT:
        return f"{cause}; the server asks for a wait of {wait / 60:.0f} minutes or more", wait, True
    return cause, wait, response.status_code in _FINAL


def _resume(url: str, partial: Path) -> tuple[requests.Response, bool]:
    """Adds what the server sends, and returns whether it is known to have no more."""
    have = _size(partial)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=headers, stream=True, timeout=(10, 60)) as response:
        if have and response.status_code == requests.codes.range_not_satisfiable:
            return response, True
        response.raise_for_status()
        # The lengths and ranges of an encoded response count other bytes than those that we keep.
        is_encoded = response.headers.get("Content-Encoding", "identity") != "identity"
        length = response.headers.get("Content-Length", "")
        start, total = 0, int(length) if length.isdigit() and not is_encoded else None
        is_notice = "html" in response.headers.get("Content-Type", "") or (total or SHORTEST) < SHORTEST <= have
        if response.status_code == requests.codes.partial_content:
            given = re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", response.headers.get("Content-Range", ""))
            start, total = (int(given[1]), int(given[2]) if given[2] != "*" else None) if given else (have, None)
            if start > have or (is_encoded and start):
                partial.unlink(missing_ok=True)
                raise _Unfinished("the server sent another part than was asked for", response)
        elif is_notice and have >= SHORTEST:  # it must not replace what is here
            raise _Unfinished("what came is a notice, as when a site is down", response)
        progress = tqdm(desc=partial.stem, initial=start, total=total, unit="B", unit_scale=True, mininterval=1)
        with partial.open("ab") as file, progress:
            file.truncate(start)
            for block in response.iter_content(1 << 16):
                progress.update(file.write(block))
    return response, total is not None and _size(partial) >= total


def _fault(file: Path, name: str) -> str:
    """Why this can be no version of the file, if so."""
    if _is_page(file) and not zipfile.is_zipfile(file):
        return "a web page, as when a site is down"
    if name.endswith(".zip"):
        return "" if zipfile.is_zipfile(file) else "no whole zip archive"
    if name.endswith(".db"):
        with file.open("rb") as database:
            head = database.read(32)
        size = int.from_bytes(head[16:18]) * int.from_bytes(head[28:32])  # of a page, and their number
        return "" if head.startswith(b"SQLite format 3") and _size(file) >= size else "no whole SQLite database"
    return "too short to be the data" if _size(file) < SHORTEST else ""


def _is_page(file: Path) -> bool:
    with file.open("rb") as content:
        return bool(re.search(rb"(?i)^(\xef\xbb\xbf)?\s*<|<(!doctype html|html|body)\b", content.read(SHORTEST)))


def _checksum(file: Path, download: Download) -> str:
    algorithm = download.checksum.split(":")[0]
    with file.open("rb") as content:
        return f"{algorithm}:{hashlib.file_digest(content, algorithm).hexdigest()}"


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def _accepting(download: Download, found: str, when: str) -> Answer:
    return Answer({"dataset.checksums": {download.name: found}}, when)
