"""The user's own modules that a plug-in imports, wherever they lie and whenever it imports them."""

import importlib
import sys
import sysconfig
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from recaudit.fingerprint import PACKAGE

_NOT_LOCAL = (PACKAGE, Path(sysconfig.get_path("stdlib")).resolve())


class Imported(NamedTuple):
    file: Path  # or the folder of a package with no __init__.py
    checksum: str | None  # when it was imported
    folder: Path  # of the plug-in


IMPORTED: dict[str, Imported] = {}  # by the name of the module, or of its file
_executed: set[str] | None = None  # while a plug-in runs


def checksum(file: Path) -> str | None:
    return f"{zlib.crc32(file.read_bytes()):08x}" if file.is_file() else None


def is_local(file: Path) -> bool:
    is_installed = {"site-packages", "dist-packages"} & set(file.parts)
    return not is_installed and not any(map(file.is_relative_to, _NOT_LOCAL))


def forget_if_stale(folder: Path) -> None:
    """In a notebook, Python would keep a module that has been edited, or another plug-in's of the same name."""
    if any(known.folder != folder or known.checksum != checksum(known.file) for known in IMPORTED.values()):
        for name in IMPORTED:
            sys.modules.pop(name, None)
        IMPORTED.clear()
    importlib.invalidate_caches()


def _note_executed(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "exec" and _executed is not None:
        _executed.add(getattr(arguments[0], "co_filename", ""))


@cache
def _listen() -> None:
    """A module that is loaded by its path never enters `sys.modules`, but its code is executed."""
    sys.addaudithook(_note_executed)


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """As for a script, the files beside it come first. No byte code is kept, since it can miss a quick edit."""
    global _executed
    _listen()
    before, wrote, _executed = set(sys.modules), sys.dont_write_bytecode, set()
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sources, _executed = {file: file for file in _executed or ()}, None
        for name in sys.modules.keys() - before:
            attributes = getattr(sys.modules[name], "__dict__", {})
            sources[name] = attributes.get("__file__") or next(iter(attributes.get("__path__") or []), "")
        for name, source in sources.items():
            path = Path(source).resolve() if source and isinstance(source, str) else None
            if path and is_local(path) and (path.suffix == ".py" or path.is_dir()):
                IMPORTED[name] = Imported(path, checksum(path), folder)
        sys.dont_write_bytecode = wrote
        if str(folder) in sys.path:
            sys.path.remove(str(folder))
