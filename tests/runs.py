"""Runs the workflow as a user does."""

import re
import subprocess
import sys
from pathlib import Path

import yaml
from recaudit.storage.tables import write_tables

from tests import logs

ROOT = Path(__file__).resolve().parents[1]
TINY_WORLD = {
    "users": 60,
    "eta": [8, 12, 20, 12, 8],
    "interactions": 8,
    "v": 5,
    "w": 4,
    "steps": 4,
    "blind_walks": 20,
    "choosing_walks": 100,
}


def small_config(folder, **changes):
    """Every stage, in about twenty short jobs."""
    return {
        "name": "t",
        "dataset": logs.write(folder, logs.frames(300, 120)),
        "recommenders": {"als": {"kind": "als", "factors": 8, "iterations": 3}},
        "remedies": {"strengths": [0.5], "candidates": 20},
        "feedback": {"rounds": 3, "scenarios": {"choosing": {"recommender": "als", "users": "utility"}}},
        "walks": {"steps": 3},
        "paradox": {"worlds": 2, "als_worlds": 0, "scenarios": {"tiny": TINY_WORLD}},
    } | changes


def command(folder, config, *arguments, cores=2, root=ROOT):
    file = folder / f"{config.get('name', 'config')}.yaml"
    file.write_text(yaml.safe_dump(config, sort_keys=False))
    return [
        sys.executable,
        "-m",
        "snakemake",
        *arguments,
        "-s",
        str(root / "Snakefile"),
        "--configfile",
        file.name,
        "--cores",
        str(cores),
    ]


def call(arguments, folder, fails=False, **options):
    done = subprocess.run(
        arguments,
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
        check=False,
        **options,
    )
    assert bool(done.returncode) == fails, done.stdout[-5000:]
    assert "Traceback" not in done.stdout, done.stdout[-5000:]
    return done.stdout


def snakemake(folder, config, *arguments, cores=2, fails=False, root=ROOT, **options):
    return call(command(folder, config, *arguments, cores=cores, root=root), folder, fails, **options)


def rules_in(output):
    """The rules with a script that were run, or would be."""
    return set(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE)) - {
        "all",
        "data",
        "exposure",
        "feedback",
        "paradox",
        "report",
    }


def tables(folder, name="t"):
    found = {file.name: file.read_bytes() for file in (folder / "results" / name / "tables").glob("*.csv")}
    assert found
    return found


def assert_as_written(tables, results, but=None):
    """A result from Python has every table of this folder, with the same bytes when written."""
    assert tables.keys() == {file.stem for file in results.glob("tables/*.parquet")}
    for name in tables.keys() - {but}:
        write_tables([copy := results.parent / f"{name}.csv"], tables)
        assert copy.read_bytes() == (results / "tables" / copy.name).read_bytes(), name
        copy.unlink()
