"""Which files hold an audit's data, known before any job runs."""

from itertools import chain
from math import inf
from pathlib import Path
from typing import Any

from recaudit.config.audit import Audit
from recaudit.config.dataset import Files, Published
from recaudit.config.recommenders import Plugin
from recaudit.config.tables import TableFile
from recaudit.data.published import DOWNLOADS, downloads, holder
from recaudit.data.reader.paths import files_in
from recaudit.errors import AuditError
from recaudit.jobs.seals import stamp

KNOWN_ROWS = {"taste-profile": 48_373_586, "lastfm-2k": 92_834, "movielens-small": 100_836}


class Sources:
    """`plays` and `metadata` are the rule inputs of each part; `files` are the data files behind them."""

    def __init__(self, audit: Audit, results: str) -> None:
        self.settings = dataset = audit.dataset
        self.downloads = downloads(dataset) if isinstance(dataset, Published) and not dataset.folder else {}
        self.receipts = {name: f"{results}/work/downloads/{name}.checked" for name in self.downloads}
        self.folder = Path("resources", dataset.source)
        members = [m for d in DOWNLOADS.get(dataset.source, DOWNLOADS["taste-profile"]) for m in d.members]
        n_plays = 1
        if isinstance(dataset, Files):
            plays, described = files_of(dataset.interactions), files_of(dataset.items) + files_of(dataset.tags)
            self.files = self.own = plays + described
            n_plays = len(plays)
        elif isinstance(dataset, Published) and dataset.folder:
            self.folder = Path(dataset.folder).expanduser()
            self.files = self.own = [holder(self.folder, member) for member in members]
        else:
            self.folder /= "" if self.downloads else audit.name
            self.files, self.own = [self.folder / name for name in self.downloads or members], []
        inputs = list(self.receipts.values()) or [str(file) for file in self.files]
        self.plays, self.metadata = inputs[:n_plays], inputs[n_plays:] or (inputs if self.downloads else [])
        systems = [files_of(model) for model in audit.recommenders.values()]
        self.users_file = dataset.users if isinstance(dataset, Files) else None
        self.users = files_of(self.users_file)
        self.audited = _by_table(audit, [*self.files, *self.users, *chain(*systems)])
        self.stamps: dict[Path, str] = {}
        for files in (self.own[:n_plays], self.own[n_plays:], self.users, *systems):
            size = sum(_checked(file, Path(results)).stat().st_size for file in files)
            self.stamps |= {
                file: stamp(file, size if len(files) > 4 else 0) for file in files if file not in self.stamps
            }

    def params(self, part: str) -> dict[str, Any]:
        """What decides the plays or the metadata. Stamps catch a file that was swapped for an older one."""
        dataset = self.settings
        plays_only = {"source", "interactions"}
        settings = dataset.model_dump(mode="json", include=plays_only if part == "plays" else None)
        for key in ("mirror", "checksums"):
            settings.pop(key, None)
        if isinstance(dataset, Files):
            settings.pop("users", None)
        stamps = [self.stamps[file] for file in self.own]
        return {
            "settings": settings,
            "folder": str(self.folder),
            "stamps": stamps[: len(self.plays) if part == "plays" else None],
        }

    def rows(self) -> int:
        """A guess at the rows of the log."""
        if self.settings.source == "synthetic":
            return 48 * self.settings.users
        guess = sum(map(_rows_in, self.own[: len(self.plays)])) if self.own else inf
        return int(min(guess, KNOWN_ROWS.get(self.settings.source, inf)))


def files_of(settings: Any) -> list[Path]:
    """The user's files that these settings name. Those that a plug-in imports from elsewhere are in its seals."""
    if isinstance(settings, Plugin):
        file = Path(settings.path).expanduser()
        return list(dict.fromkeys([file, *sorted(file.parent.glob("*.py"))]))
    return list(dict.fromkeys(file for table in _tables(settings) for file in files_in(table.paths)))


def _tables(*settings: Any) -> list[TableFile]:
    holders = [*settings, *(getattr(holder, "outcomes", None) for holder in settings)]
    return [holder for holder in holders if isinstance(holder, TableFile)]


def _by_table(audit: Audit, files: list[Path]) -> list[tuple[str, list[str]]]:
    """Each file under its name, but the parts of a folder or glob together: their names may be user ids."""
    tables = _tables(*vars(audit.dataset).values(), *audit.recommenders.values())
    paths = [Path(path).expanduser() for table in tables for path in table.paths]
    groups = {path: list(files_in([str(path)])) for path in paths if not path.is_file()}
    grouped = set(chain(*groups.values()))
    single = [(file.name, [str(file)]) for file in dict.fromkeys(files) if file not in grouped]
    return [(f"{path.name} ({len(parts):,} files)", list(map(str, parts))) for path, parts in groups.items()] + single


def _rows_in(file: Path) -> int:
    size = file.stat().st_size
    if file.suffix.lower() not in (".csv", ".tsv", ".txt", ".dat", ".inter", ".jsonl"):
        return size // 4
    with file.open("rb") as text:
        head = text.read(1 << 16)
    # A line of a few hundred bytes may hold an array of items, each of which becomes a row.
    line = len(head) / max(head.count(b"\n"), 1)
    return int(size / (line if 0 < line < 200 else 15))


def _checked(file: Path, results: Path) -> Path:
    if not file.is_file():
        raise AuditError(f"{file}: there is no such file. Relative paths start from {Path.cwd()}.")
    if file.resolve().is_relative_to(results.resolve()):
        raise AuditError(f"{file} lies among this audit's own results, which get rewritten. Move it, or change name.")
    return file
