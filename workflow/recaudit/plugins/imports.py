"""The user's own modules that a plug-in imports, wherever they lie and whenever it imports them."""

import importlib
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from recaudit.compute.fingerprint import PACKAGE, checksum

_NOT_LOCAL = (PACKAGE, Path(sysconfig.get_path("stdlib")).resolve())
_OWN_FILE = "recaudit_plugin_"


class Imported(NamedTuple):
    file: Path  # or the folder of a package with no __init__.py
    checksum: str | None  # when it was imported
    module: ModuleType | None


IMPORTED: dict[tuple[Path, str], Imported] = {}  # by the plug-in's folder, and the name of the module or of its file
_executed: set[str] | None = None  # while a plug-in runs


def file_checksum(path: Path) -> str | None:
    return checksum(path) if path.is_file() else None


def is_local(file: Path) -> bool:
    is_installed = {"site-packages", "dist-packages"} & set(file.parts)
    return not is_installed and not any(map(file.is_relative_to, _NOT_LOCAL))


def module_at(file: Path) -> ModuleType:
    """A plug-in's own file, which is run once for each audit or job. Call it while `importing_from` its folder."""
    if (name := _OWN_FILE + file.stem) not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(file)
        try:
            exec(compile(file.read_bytes(), file, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def forget_earlier_audits() -> None:
    """In a notebook, Python would keep a plug-in's state, and modules that have been edited."""
    edited = {folder for (folder, _), known in IMPORTED.items() if known.checksum != file_checksum(known.file)}
    for folder, name in list(IMPORTED):
        if folder in edited or name.startswith(_OWN_FILE):
            _hide(name, IMPORTED.pop((folder, name)))
    importlib.invalidate_caches()


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """As for a script, the files beside it come first. No byte code is kept, since it can miss a quick edit."""
    global _executed
    _listen()
    for (_, name), known in IMPORTED.items():  # another folder's plug-in may have a module of the same name
        _hide(name, known)
    sys.modules |= {name: known.module for (its, name), known in IMPORTED.items() if its == folder and known.module}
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
            if path and (is_local(path) or name.startswith(_OWN_FILE)) and (path.suffix == ".py" or path.is_dir()):
                IMPORTED[folder, name] = Imported(path, file_checksum(path), sys.modules.get(name))
        sys.dont_write_bytecode = wrote
        if str(folder) in sys.path:
            sys.path.remove(str(folder))


def _hide(name: str, known: Imported) -> None:
    if known.module and sys.modules.get(name) is known.module:
        del sys.modules[name]


def _note_executed(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "exec" and _executed is not None:
        _executed.add(getattr(arguments[0], "co_filename", ""))


@cache
def _listen() -> None:
    """A module that is loaded by its path never enters `sys.modules`, but its code is executed."""
    sys.addaudithook(_note_executed)
