"""The frame round every script: threads, the log, seals, and failures in one sentence."""

import errno
import gc
import os
import re
import sys
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

from filelock import FileLock
from pydantic import TypeAdapter
from tqdm import tqdm

from recaudit.audit import Audit
from recaudit.config.config import Config
from recaudit.config.load import parse
from recaudit.errors import AuditError
from recaudit.storage.results.seals import Seals

T = TypeVar("T")
FAILED, WARNING = "FAILED: ", "warning: "
DISK_FULL = "The disk is full. Free some space and run the same command; finished work is kept."


@contextmanager
def job() -> Iterator[tuple[Audit, Any]]:
    """Yields an audit with the rule's settings, and Snakemake's object with the rule's input, output and params."""
    snakemake = sys.modules["__main__"].snakemake
    os.environ["OMP_NUM_THREADS"] = str(snakemake.threads)
    log, outputs, started = (Path(snakemake.log[0]), [Path(path) for path in snakemake.output], time.monotonic())
    seals = Seals(log.parent.parent)
    gc.freeze()  # searching the libraries for garbage, now and at exit, is a third of a small job
    try:
        with FileLock(log.with_name(f".{log.stem}.lock")):  # a job that outlived a killed run finishes first
            log.write_text(f"{snakemake.rule}: started with {snakemake.threads} threads\n")
            for path in outputs:
                seals.record(path, snakemake.input, finished=False)
            yield Audit(_declared(snakemake.params.get("settings", {})), _progress), snakemake
            for path in outputs:
                seals.record(path, snakemake.input, finished=True)
            _append(log, f"finished in {time.monotonic() - started:.1f} s")
            gc.freeze()
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        cause = _cause(error, log)
        _append(log, f"{traceback.format_exc()}{FAILED}{cause}")
        sys.exit(f"\nrecaudit: {cause}\n")


def is_our_record(path: Path) -> bool:
    """Whether a job may write its log or its timing here: the file is absent, or starts as those do."""
    if not path.is_file():
        return True
    with path.open("rb") as file:
        return bool(re.match(rb"\w+: started with|s\th:m:s|Traceback|$", file.read(100)))


def _progress(steps: Iterable[T], label: str) -> Iterable[T]:
    """A line now and then, once a job has proved long. Bars of parallel jobs would overwrite each other."""
    line = "{desc}: {n} of {total}, {elapsed} gone, {remaining} left\n"
    return tqdm(steps, label, bar_format=line, delay=10, mininterval=10, maxinterval=1e9)


def warn(rule: Any, sentences: Iterable[str]) -> None:
    """Into the job's log, from where the end of the run repeats them."""
    for sentence in sentences:
        _append(Path(rule.log[0]), f"{WARNING}{sentence}")


def _declared(settings: dict[str, Any]) -> Any:
    """Only what the rule lists in its params, as Snakemake would not see a change in any other setting."""
    if settings.keys() == Config.model_fields.keys():
        return parse(settings)
    kinds: Any = {key: Config.model_fields[key].rebuild_annotation() for key in settings}
    return SimpleNamespace(**{key: TypeAdapter(kinds[key]).validate_python(settings[key]) for key in settings})


def _append(log: Path, text: str) -> None:
    with suppress(OSError), log.open("a", encoding="utf-8") as file:
        print(text, file=file)


def _cause(error: Exception, log: Path) -> str:
    if isinstance(error, AuditError):
        return str(error)
    if getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT) or "disk is full" in str(error):
        return DISK_FULL
    if isinstance(error, MemoryError):
        return "The job ran out of memory. Run fewer jobs at once with --cores, or use a larger machine."
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'} could not be used: {error.strerror or error}."
    return f"An unforeseen fault ({type(error).__name__}: {error}). Please report it, with {log}."
