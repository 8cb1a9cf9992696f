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
_FINAL = (401, 403, 404, 410)


class _Unfinished(Exception):
    """An attempt that did not end with the whole file. Its argument says why."""


def fetch(download: Download, folder: Path, attempts: int = 5, pause: float = 1.0) -> Path:
    """The checked file in `folder`. Audits that ask at the same time take turns, and no whole file is deleted."""
    target, unverified = folder / download.name, folder / f"{download.name}.unverified"
    folder.mkdir(parents=True, exist_ok=True)
    if not target.exists():
        with FileLock(folder / f".{download.name}.lock"):
            if not target.exists():
                is_accepted = unverified.exists() and _checksum(unverified, download) == download.checksum
                file = unverified if is_accepted else _transfer(download, target, attempts, pause)
                if not is_accepted and (found := _checksum(file, download)) != download.checksum:
                    raise _other_file(download, file.replace(unverified), found, "Run again to fetch it anew.")
                return file.replace(target)
    if (found := _checksum(target, download)) != download.checksum:
        if fault := _fault(target, download.name):
            raise AuditError(f"{target} is {fault}. Delete it, and run again to fetch it.")
        raise _other_file(download, target, found, "Delete it to fetch it again.")
    return target


def _transfer(download: Download, target: Path, attempts: int, pause: float) -> Path:
    """A file that has the right sum, or else is surely whole. An attempt that gets furthest yet is no failure."""
    partial = target.with_name(f"{target.name}.part")
    failures = furthest = 0
    pieced: set[str] = set()  # the wrong sums of files that came in pieces
    while True:
        wait, is_fresh = 0.0, not _size(partial)
        try:
            is_whole = _resume(download.url, partial)
            if (found := _checksum(partial, download)) == download.checksum:
                return partial
            fault = _fault(partial, download.name)
            if is_whole and not fault and (is_fresh or found in pieced):
                return partial
            if is_whole or _is_page(partial):
                pieced.add(found)
                partial.unlink()
            raise _Unfinished(f"what came is {fault or 'cut short, or not the expected file'}")
        except (requests.RequestException, _Unfinished) as error:
            response = getattr(error, "response", None)
            status = 0 if response is None else response.status_code
            cause = str(error) if isinstance(error, _Unfinished) else f"HTTP {status}" if status else "no connection"
            if isinstance(error, requests.exceptions.SSLError) and "CERTIFICATE_VERIFY_FAILED" in str(error):
                reason = re.search(r"verify failed: ([^(]*)", str(error))
                raise _failed(
                    download, target, f"its certificate is bad: {reason[1].strip() if reason else ''}"
                ) from None
            if response is not None:
                with suppress(InvalidHeader):
                    wait = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
        failures, furthest = (0, _size(partial)) if _size(partial) > furthest else (failures + 1, furthest)
        if wait > LONGEST_WAIT:
            raise _failed(download, target, f"{cause}; the server asks for a wait of {wait / 60:.0f} minutes or more")
        if failures >= attempts or status in _FINAL:
            raise _failed(download, target, cause)
        time.sleep(max(wait, pause * 2**failures / 2))


def _resume(url: str, partial: Path) -> bool:
    """Adds what the server sends, and returns whether it is known to have no more."""
    have = _size(partial)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=headers, stream=True, timeout=(10, 60)) as response:
        if have and response.status_code == requests.codes.range_not_satisfiable:
            return True
        response.raise_for_status()
        # The lengths and ranges of an encoded response count other bytes than those that we keep.
        is_encoded = response.headers.get("Content-Encoding", "identity") != "identity"
        length = response.headers.get("Content-Length", "")
        start, total = 0, int(length) if length.isdigit() and not is_encoded else None
        if response.status_code == requests.codes.partial_content:
            given = re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", response.headers.get("Content-Range", ""))
            start, total = (int(given[1]), int(given[2]) if given[2] != "*" else None) if given else (have, None)
            if start > have or (is_encoded and start):
                partial.unlink(missing_ok=True)
                raise _Unfinished("the server sent another part than was asked for")
        elif have and "html" in response.headers.get("Content-Type", ""):
            raise _Unfinished("what came is a web page, as when a site is down")  # it must not replace what is here
        progress = tqdm(desc=partial.stem, initial=start, total=total, unit="B", unit_scale=True, mininterval=1)
        with partial.open("ab") as file, progress:
            file.truncate(start)
            for block in response.iter_content(1 << 16):
                progress.update(file.write(block))
    return total is not None and _size(partial) >= total


def _fault(file: Path, name: str) -> str:
    """Why this can be no version of the file, if so."""
    if _is_page(file):
        return "a web page, as when a site is down"
    if name.endswith(".zip"):
        return "" if zipfile.is_zipfile(file) else "no whole zip archive"
    if name.endswith(".db"):
        with file.open("rb") as database:
            head = database.read(32)
        size = int.from_bytes(head[16:18]) * int.from_bytes(head[28:32])  # of a page, and their number
        return "" if head.startswith(b"SQLite format 3") and _size(file) >= size else "no whole SQLite database"
    return "too short to be the data" if _size(file) < 10_000 else ""


def _is_page(file: Path) -> bool:
    with file.open("rb") as content:
        return bool(re.match(rb"(\xef\xbb\xbf)?\s*<", content.read(1000)))


def _checksum(file: Path, download: Download) -> str:
    algorithm = download.checksum.split(":")[0]
    with file.open("rb") as content:
        return f"{algorithm}:{hashlib.file_digest(content, algorithm).hexdigest()}"


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def _other_file(download: Download, file: Path, found: str, remedy: str) -> AuditError:
    return AuditError(
        f"{file} is whole, but has the checksum {found}, not {download.checksum}. {remedy}",
        Answer({"dataset.checksums": {download.name: found}}, "if you trust this copy"),
    )


def _failed(download: Download, target: Path, cause: str) -> AuditError:
    return AuditError(
        f"Could not download {download.url} ({cause}). Run again later to resume, or fetch it another way and put it "
        f"at {target.absolute()}. Or name in dataset.mirror another address that has it; its checksum is still checked."
    )
