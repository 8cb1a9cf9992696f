"""Keeps old results from lying among new ones, whatever the target, and also if the run fails."""

from collections.abc import Callable
from pathlib import Path

from recaudit.storage.atomic import writing
from recaudit.storage.results.folder import ResultsFolder
from recaudit.storage.results.seals import EDITED


class Outdated:
    """Sets results aside as a run starts, and deletes those that it has made again once it has succeeded."""

    def __init__(self, folder: ResultsFolder, digest: str, up_to_date: Callable[[], set[Path]]) -> None:
        self.folder, self.digest, self.up_to_date = folder, digest, up_to_date
        self.unedited: set[Path] = set()  # of what was set aside: the files that were as our jobs had left them

    def set_aside_doubtful(self) -> None:
        """What Snakemake would take for current. Out of its sight, it is made again."""
        doubtful = self.folder.seals.doubtful(self.digest)
        self.folder.set_aside(doubtful)
        self.unedited |= {path for path, reason in doubtful.items() if reason != EDITED}

    def set_aside_the_rest(self, wanted: set[Path], remade: set[Path], current: set[Path]) -> None:
        """Of the results that the config asks for, this run makes some again and has found others current."""
        folder, seals = self.folder, self.folder.seals.read()
        unwanted = {path for path in seals if self._is_result(path)} - wanted - remade - current
        outdated = wanted & (remade | folder.seals.made_from(remade, seals)) - current
        others = {path for path in wanted - current - outdated if path.exists()}
        if unsure := {path for path in others if seals.get(path, {}).get("audit") != self.digest}:
            outdated |= unsure - self.up_to_date()
        reasons = dict.fromkeys(outdated, "outdated") | dict.fromkeys(unwanted, "no longer asked for")
        reasons |= dict.fromkeys((remade | outdated) - seals.keys(), "unknown to recaudit")
        self.unedited |= seals.keys() & folder.set_aside({path: why for path, why in reasons.items() if path.exists()})
        for path in unwanted:
            folder.seals.forget(path)

    def keep_their_config(self, config: bytes) -> None:
        if self.unedited and not (copy := self.folder.place_aside(self.folder.config)).exists():
            with writing(copy) as file:
                file.write(config)
            self.unedited.add(self.folder.config)

    def discard_replaced(self) -> bool:
        """Returns whether any results are left that this run did not make again."""
        folder = self.folder
        left = {path for path in self.unedited if self._is_result(path) and not path.exists()}
        if folder.page in self.unedited and not folder.page.exists():
            left |= {folder.page, *(path for path in self.unedited if path.parent == folder.figures)}
        folder.discard(self.unedited - left - ({folder.config} if left else set()))
        return bool(left)

    def _is_result(self, path: Path) -> bool:
        return path.parent.parent == self.folder.root and path.parent.name not in ("work", "figures")
