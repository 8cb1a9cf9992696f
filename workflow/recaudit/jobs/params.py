"""A rule's params: all that its results depend on, beside its input files. A change in them makes it run again."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from recaudit import measures
from recaudit.compute.fingerprint import PACKAGE, digest_of, fingerprint, module_files, stage_fingerprint
from recaudit.config.code import Code
from recaudit.config.feedback import Run
from recaudit.data import sources
from recaudit.data.sources.located import SourceFiles
from recaudit.errors import AuditError
from recaudit.recommenders.kind import Kind
from recaudit.storage.results.seals import stamp
from recaudit.users.models import USERS

TEMPLATES = sorted(PACKAGE.glob("report/templates/*"))


class Params:
    def __init__(self, files: SourceFiles, results: Path, scripts: Path) -> None:
        self.files, self.config, self.scripts = files, files.plan.config, scripts
        self.libraries = " ".join(map(version, ("numpy", "scipy", "numba", "implicit")))  # they decide last digits
        tables = [files.plays, files.metadata, files.users] if files.are_users_own else []
        tables += [files.of(*model.tables) for model in self.config.recommenders.values()]
        self._stamps: dict[Path, str] = {}
        for parts in [*tables, files.of(*files.plan.plugins)]:
            if inside := [file for file in parts if file.resolve().is_relative_to(results.resolve())]:
                raise AuditError(
                    f"{inside[0]} lies among this audit's own results, which get rewritten. Move it, or change name."
                )
            size = sum(file.stat().st_size for file in parts) if len(parts) > 4 else 0
            self._stamps |= {file: stamp(file, size) for file in parts if file not in self._stamps}

    def settings(self, *keys: str, without: Iterable[str] = ()) -> dict[str, Any]:
        """A job's `Audit` has these settings and no others. A key may have one dot, as in `feedback.rounds`."""
        return self.config.model_dump(include=_nested(keys), exclude=_nested(without))

    def stamps(self, files: Iterable[Path] | None = None) -> list[str]:
        """Of these or all of the user's files. They catch one that was swapped for an older one."""
        return [self._stamps[file] for file in (self._stamps if files is None else files) if file in self._stamps]

    def code(self, stage: str, *modules: str) -> str:
        """Snakemake sees no edit to imported code. `modules` are those that the stage looks up by name."""
        script = self.scripts / f"{stage}.py"
        return f"{stage_fingerprint(stage)} {fingerprint(script)} {_version(*modules)} {self.libraries}"

    @property
    def source_module(self) -> str:
        return f"recaudit.{sources.MODULES[self.config.dataset.source]}"

    def plugins(self, codes: Iterable[Code | str]) -> list[str]:
        return self.stamps(self.files.of(*(code for code in codes if isinstance(code, Code))))

    @cached_property
    def measures(self) -> list[str]:
        built_in = _version(*(f"{measures.__name__}.{name}" for name in measures.NAMES))
        return [built_in, *self.plugins(self.config.measures.values())]

    def system(self, name: str, model: Kind) -> dict[str, Any]:
        versions = [_version(type(model).__module__), *self.stamps(self.files.of(*model.tables, *model.plugins))]
        return {"name": name, "settings": model.model_dump(), "versions": versions}

    def run(self, run: Run) -> dict[str, Any]:
        users = USERS[run.users].choose.__module__ if isinstance(run.users, str) else "recaudit.plugins.users"
        return {"settings": run.model_dump(), "versions": [_version(users), *self.plugins(run.plugins)]}

    def digest(self) -> str:
        """Of all that the audit's results depend on. A file's path counts, as it may name a partition."""
        code = digest_of([*PACKAGE.rglob("*.py"), *TEMPLATES, *self.scripts.glob("*.py")])
        files = [f"{file.as_posix()} {its}" for file, its in self._stamps.items()]
        whole = [self.config.key("name"), *files, code, self.libraries]
        return hashlib.sha256("".join(whole).encode()).hexdigest()


def _version(*modules: str) -> str:
    return fingerprint(*(file for module in modules for file in module_files(module)))


def _nested(keys: Iterable[str]) -> Any:
    nested: dict[str, Any] = {}
    for outer, _, inner in (key.partition(".") for key in keys):
        nested[outer] = nested.get(outer, set()) | {inner} if inner else True
    return nested
