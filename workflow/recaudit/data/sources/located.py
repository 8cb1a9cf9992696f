"""Which files hold an audit's data and its plug-ins, known before any is read."""

from functools import cache
from itertools import chain
from math import inf
from pathlib import Path

from recaudit.config.code import Code
from recaudit.config.dataset import Files, Published
from recaudit.config.plan import Plan
from recaudit.config.tables import TableFile
from recaudit.data.published import DOWNLOADS, downloads, holder
from recaudit.data.reader.paths import files_in
from recaudit.errors import AuditError

KNOWN_ROWS = {"taste-profile": 48_373_586, "lastfm-2k": 92_834, "movielens-small": 100_836}


class SourceFiles:
    """`synthetic` is the folder for a generated log."""

    def __init__(self, plan: Plan, synthetic: Path) -> None:
        self.plan, self.source, self._expand = plan, plan.config.dataset, cache(_expand)
        source, self._plugins = self.source, {code.file for code in plan.plugins}
        self.downloads = downloads(source) if isinstance(source, Published) and not source.folder else {}
        self.are_users_own = not self.downloads and source.source != "synthetic"
        self.folder = synthetic if source.source == "synthetic" else Path("resources", source.source)
        self.users = self.of(source.users) if isinstance(source, Files) else []
        if isinstance(source, Files):
            self.plays, self.metadata = self.of(source.interactions), self.of(source.items, source.tags)
            return
        members = [name for its in DOWNLOADS.get(source.source, DOWNLOADS["taste-profile"]) for name in its.members]
        if isinstance(source, Published) and source.folder:
            self.folder = Path(source.folder).expanduser()
            files = [holder(self.folder, member) for member in members]
        else:
            files = [self.folder / name for name in self.downloads or members]
        self.plays, self.metadata = files[:1], files[1:] or files

    def of(self, *settings: TableFile | Code | None) -> list[Path]:
        """The files of these tables and plug-ins. What a plug-in imports from elsewhere is in its results' seals."""
        found: list[Path] = []
        for one in settings:
            if isinstance(one, TableFile) and one.frame is None:
                found += chain(*map(self._expand, one.paths))
            elif isinstance(one, Code) and (file := one.file):
                if not file.is_file():
                    raise AuditError(f"{file}: there is no such file. Relative paths start from {Path.cwd()}.")
                found += [file, *(beside for beside in sorted(file.parent.glob("*.py")) if beside not in self._plugins)]
        return list(dict.fromkeys(found))

    def by_table(self) -> list[tuple[str, list[str]]]:
        """Each file under its name, but the parts of a folder or glob together: their names may be user ids."""
        models = self.plan.config.recommenders.values()
        tables = [table for table in vars(self.source).values() if isinstance(table, TableFile)]
        tables += [table for model in models for table in model.tables]
        paths = [path for table in tables if table.frame is None for path in table.paths]
        groups = {Path(path).expanduser(): self._expand(path) for path in paths}
        groups = {path: parts for path, parts in groups.items() if not path.is_file()}
        systems = [file for model in models for file in self.of(*model.tables, *model.plugins)]
        systems += self.of(*self.plan.plugins)
        files, grouped = (
            dict.fromkeys([*self.plays, *self.metadata, *self.users, *systems]),
            set(chain(*groups.values())),
        )
        single = [(file.name, [str(file)]) for file in files if file not in grouped]
        return [
            (f"{path.name} ({len(parts):,} files)", list(map(str, parts))) for path, parts in groups.items()
        ] + single

    def rows(self) -> int:
        """A guess at the rows of the log."""
        if self.source.source == "synthetic":
            return 48 * self.source.users
        guess = sum(map(_rows_in, self.plays)) if self.are_users_own else inf
        return int(min(guess, KNOWN_ROWS.get(self.source.source, inf)))

    def slots(self) -> int:
        """The same for all served lists."""
        files = self.of(*self.plan.config.served.values())
        return sum(file.stat().st_size // 8 if file.suffix == ".parquet" else _rows_in(file) for file in files)


def _expand(path: str) -> list[Path]:
    return list(files_in([path]))


def _rows_in(file: Path) -> int:
    size = file.stat().st_size
    if file.suffix.lower() not in (".csv", ".tsv", ".txt", ".dat", ".inter", ".jsonl"):
        return size // 4
    with file.open("rb") as text:
        head = text.read(1 << 16)
    # A line of a few hundred bytes may hold an array of items, each of which becomes a row.
    line = len(head) / max(head.count(b"\n"), 1)
    return int(size / (line if 0 < line < 200 else 15))
