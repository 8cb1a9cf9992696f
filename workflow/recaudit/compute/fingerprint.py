"""A hash of a piece of code and of all the recaudit code that it imports."""

import ast
import hashlib
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# Settings reach a job as values, the next two only word messages, and of `audit` a job runs one stage.
_NOT_FOLLOWED = ("config/", "errors.py", "jobs/job.py", "audit.py")


def checksum(path: Path) -> str:
    """Of a file, or of those in a folder."""
    total = 0
    for part in sorted(path.glob("[!.]*")) if path.is_dir() else [path]:
        with part.open("rb") as file:
            while block := file.read(1 << 20):
                total = zlib.crc32(block, total)
    return f"{total:08x}"


@cache
def module_files(module: str) -> list[Path]:
    """What Python runs to import one of our modules: its file, and each `__init__.py` above it."""
    top, *names = module.split(".")
    places = [PACKAGE.joinpath(*names[:depth]) for depth in range(1, len(names) + 1)] if top == PACKAGE.name else []
    files = [file for at in places for file in (at / "__init__.py", at.with_suffix(".py")) if file.is_file()]
    return [file for file in files if not file.relative_to(PACKAGE).as_posix().startswith(_NOT_FOLLOWED)]


@cache
def fingerprint(*roots: Path) -> str:
    files, waiting = set(), list(roots)
    while waiting:
        if (file := waiting.pop()) not in files:
            files.add(file)
            waiting += _imports(file) if file.suffix == ".py" else []
    return digest_of(files)


@cache
def stage_fingerprint(stage: str) -> str:
    """Of this method of `Audit`, the methods that it calls, and all that they import."""
    methods = _stages(file := PACKAGE / "audit.py")
    called = {node.attr for node in ast.walk(methods[stage]) if isinstance(node, ast.Attribute)} & methods.keys()
    nodes = [methods[name] for name in sorted({stage, *called})]
    own = hashlib.sha256("".join(map(ast.unparse, nodes)).encode()).hexdigest()[:16]
    return own + fingerprint(*_imported_by(nodes, file))


def digest_of(files: Iterable[Path]) -> str:
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


@cache
def _stages(file: Path) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.FunctionDef)}


@cache
def _imports(file: Path) -> list[Path]:
    return _imported_by([ast.parse(file.read_bytes(), file)], file)


def _imported_by(nodes: Iterable[ast.AST], file: Path) -> list[Path]:
    return [its for node in nodes for module in _modules(node, file) for its in module_files(module)]


def _modules(node: ast.AST, file: Path) -> Iterator[str]:
    """All that may be modules in the imports within this statement. Those for type checkers alone never run."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        package = file.parents[node.level - 1].relative_to(PACKAGE.parent).parts if node.level else ()
        module = ".".join([*package, *filter(None, [node.module])])
        yield from (f"{module}.{alias.name}" for alias in node.names)
    else:
        is_for_types = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
        for part in ("orelse",) if is_for_types else ("body", "orelse", "handlers", "finalbody", "cases"):
            for inner in getattr(node, part, ()):
                yield from _modules(inner, file)
