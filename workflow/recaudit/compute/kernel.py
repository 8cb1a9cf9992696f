"""The `@kernel` decorator: Numba, with a cache that many jobs can share."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock
from platformdirs import user_cache_path

from recaudit.compute.fingerprint import fingerprint

_OPTIONS: dict[str, Any] = {"nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
_PIECE: dict[str, Any] = {"forceinline": True, "_nrt": False, "no_cpython_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` on first use, and keep the machine code in the user's cache folder.

    Numba notices edits only to a kernel's own file, so the folder is named after everything that
    the file imports. Numba's cache index has no lock of its own; with ours, jobs that start
    together compile once. With no writable folder, each process compiles for itself.
    """
    compiled: Any = numba.njit(**_OPTIONS)(function)
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("recaudit"))
    folder = root / fingerprint(Path(function.__code__.co_filename))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        return compiled

    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    compiled.enable_caching()
    config.CACHE_DIR = usual
    compile_alone = compiled.compile

    def compile_in_turn(signature: Any) -> Any:
        with global_compiler_lock, FileLock(folder / "lock", is_singleton=True):
            return compile_alone(signature)

    compiled.compile = compile_in_turn
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """A piece of a kernel, compiled into its callers. It cannot allocate, and so counts no references."""
    return numba.njit(**_OPTIONS, **_PIECE)(function)
