"""The files that a table's `path` names."""

import glob
import re
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from recaudit.errors import AuditError

# These formats keep replaced files among the current ones, and only their log tells which are which.
_TABLE_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
_FORMAT = re.compile(r"(?<=.)(\.(csv|tsv|txt|jsonl?|ndjson|parquet|pq|gz|gzip|bz2|xz|zst|zip))+$", re.IGNORECASE)


def files_in(paths: Iterable[str]) -> dict[Path, Path]:
    """Each file once, with the folder below which its Hive partitions are named."""
    found = {file.resolve(): (file, root) for path in paths for file, root in _expand(path)}
    return dict(found.values())


def _expand(given: str) -> list[tuple[Path, Path]]:
    path = Path(given).expanduser()
    if path.is_file():
        return [(path, path.parent)]
    if path.is_dir():
        root, matches = path, [path]
    else:
        root = Path(*takewhile(lambda name: not re.search(r"[*?[]", name), path.parts))
        matches = _matching(str(path))
    for log, kind in _TABLE_LOGS.items():
        if any(root.glob(log)):
            raise AuditError(f"{given}: a {kind} table also holds old versions of its rows. Export it as Parquet.")
    below = [file for folder in matches if folder.is_dir() for file in _matching(f"{glob.escape(str(folder))}/**")]
    files = [file for file in sorted({*matches, *below}) if file.is_file() and is_data(file.relative_to(root))]
    if not files:
        problem = "this folder holds no data file" if path.is_dir() else "there is no such file"
        raise AuditError(f"{given}: {problem}. Relative paths start from {Path.cwd()}.")
    copies: dict[Path, Path] = {}
    for file in files:
        if (other := copies.setdefault(file.with_name(_FORMAT.sub("", file.name)), file)) != file:
            raise AuditError(
                f"{given}: {other.name} and {file.name} may be the same rows. Name one, as in *{file.suffix}."
            )
    return [(file, root) for file in files]


def is_data(path: Path) -> bool:
    """Writers keep their own records under names such as `_SUCCESS` and `.part-0.crc`."""
    return not any(name.startswith((".", "_")) and "=" not in name and name != ".." for name in path.parts)


def _matching(pattern: str) -> list[Path]:
    return [Path(name) for name in glob.glob(pattern, recursive=True)]  # noqa: PTH207 (it follows links, as Path.glob does not)
