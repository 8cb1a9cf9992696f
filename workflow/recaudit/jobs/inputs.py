"""Turns a job's declared inputs and params into the library's objects, so no job can use what it has not declared."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter

from recaudit.data.catalogue import Catalogue
from recaudit.data.dataset import Dataset
from recaudit.data.log import Log
from recaudit.data.slates import Slates
from recaudit.data.tastes import Tastes
from recaudit.jobs.stretches import span_of
from recaudit.recommenders.kind import Saved
from recaudit.recommenders.kinds import Recommender
from recaudit.recommenders.system import System
from recaudit.storage.bundle import part, restore
from recaudit.storage.recommendations import read_lists

if TYPE_CHECKING:
    from recaudit.audit import Audit


def dataset(rule: Any) -> Dataset:
    """A part that the rule does not list is None, so that using it fails."""
    files = rule.input
    catalogue: Any = files.get("catalogue") and restore(files.catalogue, Catalogue)
    tastes: Any = files.get("tastes") and restore(files.tastes, Tastes)
    attributes: Any = files.get("users") and part(files.users, "attributes")
    return Dataset(log(rule), catalogue, tastes, attributes)


def log(rule: Any) -> Log:
    """With the catalogue, it is as wide as that."""
    heard, catalogue = restore(rule.input.plays, Log), rule.input.get("catalogue")
    return heard.widened(part(catalogue, "new_users"), part(catalogue, "new_items")) if catalogue else heard


def shown(rule: Any, audit: "Audit", data: Dataset) -> dict[str, Slates]:
    """The slates of all recommenders in order: those that were served, and those that `recommend` has written."""
    files, found = iter(rule.input.shown), dict[str, Slates]()
    for name, described in rule.params.served.items():
        if described:
            found |= audit.recommend(System(name, _settings(described), fits=_Fits.among([next(files)])), data)
        else:
            found[name] = read_lists(next(files), data.log)
    return found


def system(rule: Any, described: Any = None) -> System:
    """The rule's recommender, or the one described, with the rule's tuning and fits."""
    described, files = described or rule.params.system, rule.input
    settled = part(files.tuning[0], "settled") if files.get("tuning") else {}
    return System(described["name"], _settings(described), settled, _Fits.among(files.get("fits", [])))


def rivals(rule: Any) -> dict[str, System]:
    return {
        kind: System(kind, _settings(described), fits=_Fits.among(rule.input.get(f"fits_of_{kind}", [])))
        for kind, described in rule.params.rivals.items()
    }


def _settings(described: Any) -> Recommender:
    return TypeAdapter(Recommender).validate_python(described["settings"])


@dataclass
class _Fits(Mapping[int, Saved]):
    """Each is read when it is asked for."""

    files: dict[int, str]

    @classmethod
    def among(cls, files: list[str]) -> "_Fits":
        return cls({number: file for file in files for number in span_of(file)})

    def __getitem__(self, number: int) -> Saved:
        return part(self.files[number], str(number))

    def __iter__(self) -> Iterator[int]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)
