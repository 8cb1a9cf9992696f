"""results/<name>/, where users also keep files. Only what we wrote, as we wrote it, is ever replaced."""

import re
import shutil
import sys
import textwrap
import time
import zlib
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from recaudit.errors import Answer, AuditError
from recaudit.storage.atomic import writing
from recaudit.storage.results.seals import Seals, stamp

_SIGNATURE = "# Written by recaudit (%08x). To change a setting, edit a copy.\n"
_RESOLVED = {"name", "seed", "dataset", "filter", "styles", "k", "recommenders", "feedback", "findings", "paradox"}


class ResultsFolder:
    def __init__(self, root: Path) -> None:
        self.root, self.seals = root, Seals(root)
        self.config, self.page, self.figures = root / "config.yaml", root / "report.html", root / "figures"

    def holds_an_audit(self) -> bool:
        """Seals show it, or else a config with every default filled in."""
        settings = saved_settings(self.config)
        return any(self.seals.folder.glob("*")) or (isinstance(settings, dict) and settings.keys() >= _RESOLVED)

    def refuse_others_files(self, paths: Iterable[Path]) -> None:
        """Before the first audit in this folder, whatever lies at these paths is the user's."""
        if (theirs := [path for path in paths if path.exists()]) and not self.holds_an_audit():
            raise self._in_the_way(theirs)

    def save(self, path: Path, settings: Mapping[str, Any]) -> None:
        """A config, under a line that shows later whether it was edited."""
        if path.exists() and not _is_as_saved(path):
            self.refuse_others_files([path])
            self.set_aside({path: "edited, or from an earlier version"})
        body = yaml.safe_dump(settings, encoding="utf-8", allow_unicode=True, sort_keys=False)
        with writing(path) as file:
            file.write((_SIGNATURE % zlib.crc32(body)).encode() + body)

    @cached_property
    def aside(self) -> Path:
        """This run's own folder in set-aside/."""
        stem = self.root / "set-aside" / time.strftime("%Y%m%d-%H%M%S")
        return next(folder for n in count() if not (folder := Path(f"{stem}-{n}" if n else stem)).exists())

    def place_aside(self, path: Path) -> Path:
        return self.aside.joinpath(*path.parts[2:])  # a synthetic log lies in resources/synthetic/

    def set_aside(self, reasons: Mapping[Path, str]) -> list[Path]:
        """Moves these files, and with the page its figures. Returns them all."""
        paths = list(dict.fromkeys([*reasons, *(self._figures_of_page() if self.page in reasons else [])]))
        for path in paths:
            self.place_aside(path).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, self.place_aside(path))
        announce(reasons, f"moved to {self.aside}")
        return paths

    def discard(self, paths: Iterable[Path]) -> None:
        """Deletes these of the files that were set aside, and the folders that they leave empty."""
        for path in map(self.place_aside, paths):
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
            with suppress(OSError):
                for folder in path.relative_to(self.root).parents[:-1]:
                    (self.root / folder).rmdir()

    def publish_figures(self, drawn: Path) -> None:
        """Copies them one by one: Snakemake would empty figures/ if that were a rule's output."""
        new = {self.figures / file.name: file for file in sorted(drawn.glob("[!.]*"))}
        old = {path: seal for path, seal in self.seals.read().items() if path.parent == self.figures}
        ours = {path for path, seal in old.items() if path.exists() and seal.get("stamp") == stamp(path)}
        if theirs := [path for path in new if path.exists() and path not in ours]:
            raise self._in_the_way(theirs)
        for path in old.keys() - new.keys():
            if path in ours:
                path.unlink()
            self.seals.forget(path)
        for path, file in new.items():
            self.seals.record(path, [str(self.page)], finished=False)
            with writing(path) as copy:
                copy.write(file.read_bytes())
            self.seals.record(path, [str(self.page)], finished=True)

    def _figures_of_page(self) -> list[Path]:
        names = re.findall(r'<figure id="figure-([\w.-]+)"', self.page.read_text(encoding="utf-8", errors="replace"))
        return [path for name in names for kind in ("svg", "png") if (path := self.figures / f"{name}.{kind}").exists()]

    def _in_the_way(self, paths: Collection[Path]) -> AuditError:
        free = next(name for n in count(2) if not self.root.with_name(name := f"{self.root.name[:55]}-{n}").exists())
        return AuditError(
            f"{_listed(map(str, paths))} would be replaced, and recaudit did not write it. Move it, and run again.",
            Answer({"name": free}, "to put the results elsewhere"),
        )


def saved_settings(path: Path) -> Any:
    """None if the file is missing or damaged."""
    try:
        return yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError):
        return None


def announce(reasons: Mapping[Path, str], fate: str) -> None:
    for reason in dict.fromkeys(reasons.values()):
        names = _listed(sorted(path.name for path in reasons if reasons[path] == reason))
        print(f"recaudit: {fate}, as they are {reason}: {names}", file=sys.stderr)


def _listed(names: Iterable[str]) -> str:
    return textwrap.shorten(", ".join(names), 200, break_on_hyphens=False)


def _is_as_saved(path: Path) -> bool:
    first, _, body = path.read_bytes().partition(b"\n")
    return first + b"\n" == (_SIGNATURE % zlib.crc32(body)).encode()
