"""A record of each output as its job left it, so that a half-written or damaged file is never taken for a result."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from recaudit.compute.fingerprint import checksum
from recaudit.plugins.imports import IMPORTED, file_checksum
from recaudit.storage.atomic import writing

RECORDS = Path(".snakemake", "recaudit")
EDITED = "not as recaudit left them"
ALWAYS_READ = 64 << 20  # a larger file is read again only if its size or time has changed


def stamp(path: Path, among: int = 0) -> str:
    """Changes when a file does: a checksum for a small file, and the size and time for a large one.

    A part of a table counts as large if the table, of `among` bytes, is.
    """
    status = path.stat()
    return checksum(path) if max(status.st_size, among) <= ALWAYS_READ else f"{status.st_size} {status.st_mtime_ns}"


class Seals:
    """Each seal also names its origin: Snakemake's records at the time, and the audit as a whole."""

    def __init__(self, results: Path) -> None:
        self.results, self.folder = results, results / ".seals"  # not in work/, which users delete
        self.origin_file = RECORDS / f"{results.name}.json"

    def adopt_format_1(self) -> None:
        """It kept the seals in work/, and had one for all of figures/, with whatever users put there."""
        if (earlier := self.results / "work" / "seals").is_dir():
            shutil.copytree(earlier, self.folder, dirs_exist_ok=True)
            self.forget(self.results / "figures")
            shutil.rmtree(earlier)

    def origin(self) -> dict[str, str]:
        try:
            return json.loads(self.origin_file.read_bytes())
        except FileNotFoundError:
            return {"records": uuid.uuid4().hex}

    def set_origin(self, audit: str) -> None:
        if (origin := self.origin()).get("audit") != audit:
            with writing(self.origin_file) as file:
                file.write(json.dumps(origin | {"audit": audit}).encode())

    def record(self, path: Path, inputs: Iterable[str], finished: bool) -> None:
        name, sources = self._name(path), [self._name(Path(file)) for file in inputs]
        contents: dict[str, Any] = {"stamp": stamp(path)} if finished else {}
        if IMPORTED:  # no rule can declare these: only running a plug-in shows what it imports
            here = Path.cwd().resolve()
            files = {m.file.relative_to(here) if m.file.is_relative_to(here) else m.file: m for m in IMPORTED.values()}
            contents["modules"] = {str(file): module.checksum for file, module in files.items()}
        if finished and path.stat().st_size > ALWAYS_READ:  # so that a copy, with a new time, still passes
            contents["checksum"] = checksum(path)
        with writing(self._record_of(path)) as file:
            file.write(json.dumps({"path": name, "inputs": sources} | contents | self.origin()).encode())

    def forget(self, path: Path) -> None:
        """For a result that is no longer made: a later file of that name is the user's."""
        self._record_of(path).unlink(missing_ok=True)

    def read(self) -> dict[Path, dict[str, Any]]:
        """The seal of each output of this audit that a job has ever begun."""
        seals = {}
        for record in self.folder.glob("[!.]*"):
            with suppress(ValueError):  # cut short by a power cut; the output is then left to Snakemake's records
                seal = json.loads(record.read_bytes())
                seals[self._path(seal["path"])] = seal
        return {path: seal for path, seal in seals.items() if self.results.name in path.parts}

    def doubtful(self, audit: str) -> dict[Path, str]:
        """Outputs that cannot be trusted, with the reason."""
        origin, seals, reasons = self.origin() | {"audit": audit}, self.read(), {}
        present = {path: seal for path, seal in seals.items() if path.exists()}
        for path, seal in present.items():
            if seal.get("stamp") != stamp(path) and seal.get("checksum") != checksum(path):
                reasons[path] = EDITED
            elif all(seal.get(key) != value for key, value in origin.items()):
                # Copied here, or .snakemake is gone: nothing can say whether the change touches it.
                reasons[path] = "made from other settings, data or code"
            elif any(file_checksum(Path(file)) != known for file, known in seal.get("modules", {}).items()):
                reasons[path] = "made with a module that has changed since"
        # When a job fails, Snakemake deletes its output but records its new settings. All that was
        # made from the old output would then pass as current. A download's receipt holds no data.
        gone = {path for path in seals if path not in present and path.parent.name != "downloads"} | set(reasons)
        page = self.results / "report.html"
        if page in present.keys() - gone and any(path.parent == self.results / "figures" for path in gone):
            reasons[page] = "made from a result that is gone"  # so that its job draws the figures again
        return reasons | dict.fromkeys(self.made_from(gone | set(reasons), present), "made from a result that is gone")

    def made_from(self, sources: set[Path], seals: Mapping[Path, dict[str, Any]]) -> set[Path]:
        """The other outputs that rest on these, directly or not."""
        inputs, reached = {path: set(map(self._path, seal["inputs"])) for path, seal in seals.items()}, set(sources)
        while further := {path for path in inputs.keys() - reached if inputs[path] & reached}:
            reached |= further
        return reached - sources

    def _name(self, path: Path) -> str:
        return str(path) if path.is_absolute() else os.path.relpath(path, self.results)

    def _record_of(self, path: Path) -> Path:
        return self.folder / hashlib.sha256(self._name(path).encode()).hexdigest()[:20]

    def _path(self, name: str) -> Path:
        return Path(os.path.normpath(self.results / name))
