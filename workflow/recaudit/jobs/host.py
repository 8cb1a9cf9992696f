"""Mends the ways in which Snakemake's shell commands fail on some machines."""

import hashlib
import os
import shlex
import shutil
import sys
from pathlib import Path

from recaudit.storage.atomic import writing
from recaudit.storage.results.seals import RECORDS

PYTHON = sys.executable  # as it was before `quote_interpreter`
ON_WINDOWS = os.name == "nt"
SLURM_COMMANDS = ("srun", "sbatch", "squeue", "sacct", "sacctmgr", "scancel", "scontrol", "sinfo")


def quote_interpreter(name: str) -> None:
    """Snakemake puts sys.executable into shell commands unquoted, which fails if its path has a space."""
    if ON_WINDOWS:
        if " " in PYTHON:
            sys.executable = f'"{PYTHON}"'
    elif shlex.quote(PYTHON) != PYTHON:
        _write_script(launcher := RECORDS / f"{name}.python", f'exec {shlex.quote(PYTHON)} "$@"')
        sys.executable = str(launcher)


def keep_slurm_conf() -> None:
    """Within a Slurm job, Snakemake's plug-ins drop SLURM_CONF before they call Slurm. So its commands get it back."""
    conf, records = os.environ.get("SLURM_CONF"), RECORDS.resolve()
    if not conf or "SLURM_JOB_ID" not in os.environ:
        return
    found = {name: Path(path) for name in SLURM_COMMANDS if (path := shutil.which(name))}
    if not found or any(path.is_relative_to(records) for path in found.values()):
        return
    folder = records / f"slurm-{hashlib.sha256(f'{conf} {found}'.encode()).hexdigest()[:12]}"  # nodes may differ
    for name, command in found.items():
        if not (folder / name).exists():
            _write_script(folder / name, f'SLURM_CONF={shlex.quote(conf)} exec {shlex.quote(str(command))} "$@"')
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"


def _write_script(path: Path, command: str) -> None:
    with writing(path) as file:
        file.write(f"#!/bin/sh\n{command}\n".encode())
        os.fchmod(file.fileno(), 0o755)
