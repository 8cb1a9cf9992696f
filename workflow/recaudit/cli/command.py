"""`recaudit run` and `recaudit init`."""

import argparse
import os
import re
import subprocess
import sys
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from recaudit.cli.options import config_of, is_config, pipeline
from recaudit.config.dataset import Files
from recaudit.config.load import parse
from recaudit.config.reference import commented_config
from recaudit.errors import AuditError
from recaudit.jobs.flags import only_reads, refuse_touch
from recaudit.jobs.guard import lock
from recaudit.jobs.host import ON_WINDOWS
from recaudit.storage.atomic import writing
from recaudit.storage.results.folder import ResultsFolder, saved_settings
from recaudit.storage.results.seals import RECORDS

FILE_OPTIONS = {
    "items": "a table of each item's provider, title and attributes",
    "tags": "a table of each item's tags",
    "users": "a table of user attributes",
    "lists": "what your system served (user, item, rank or score); audited beside ALS, each file by itself",
}


class _Once(argparse.Action):
    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        if getattr(options, self.dest) not in (None, value):
            parser.error(f"{flag} is given twice. Keep one.")
        setattr(options, self.dest, value)


def main() -> None:
    options, passed_on = read_arguments(sys.argv[1:])
    try:
        if options.command == "run":
            _run(options, passed_on)
        else:
            _init(options.file)
    except AuditError as error:
        sys.exit(f"recaudit: {error}")
    except OSError as error:
        sys.exit(f"recaudit: {error.filename}: {error.strerror}.")


def read_arguments(arguments: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Our options, and what goes on to Snakemake."""
    # The file must come first, or the value of one of Snakemake's flags could be taken for it.
    if arguments[:1] == ["run"] and (len(arguments) == 1 or arguments[1].startswith("-")):
        arguments = ["run", "", *arguments[1:]]
    parser = _parser()
    options, passed_on = parser.parse_known_args(arguments)
    if passed_on and options.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(passed_on)}")
    return options, passed_on


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="recaudit", description="What a recommender does to who gets heard.")
    parser.add_argument("--version", action="version", version=version("recaudit"))
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser(
        "run",
        usage="recaudit run [FILE] [options] [Snakemake's targets and flags]",
        help="run an audit",
        epilog="Anything else goes to Snakemake, such as the target `exposure`, --cores 4 or --dry-run.",
        allow_abbrev=False,
    )
    run.add_argument(
        "file",
        metavar="FILE",
        help="the plays (a file, folder or quoted glob) or a .yaml config; with neither, the demo runs",
    )
    for option, meaning in FILE_OPTIONS.items():
        run.add_argument(f"--{option}", action="append", default=[], metavar="FILE", help=meaning)
    run.add_argument(
        "--name", action=_Once, help="results go to results/NAME (default: the name of the table of plays)"
    )
    run.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="any setting, as in --set feedback.rounds=10"
    )
    run.add_argument(
        "-d", "--directory", type=Path, action=_Once, help="where results/ goes, and a config's paths start"
    )
    init = commands.add_parser("init", help="write a commented config")
    init.add_argument("file", nargs="?", type=Path, default=Path("audit.yaml"), help="default: audit.yaml")
    return parser


def _init(file: Path) -> None:
    if file.exists():
        raise AuditError(f"{file} exists, and was left as it is. Give another file name.")
    file.write_text(commented_config(), encoding="utf-8")
    print(f"Wrote {file}. Name your files in it, and then: recaudit run {file}")


def _run(options: argparse.Namespace, passed_on: list[str]) -> None:
    _refuse_strays(passed_on)
    refuse_touch(passed_on)
    config, directory = config_of(options), options.directory or Path()
    audit = parse(config)
    directory.mkdir(parents=True, exist_ok=True)
    os.chdir(directory)
    folder = ResultsFolder(Path("results", audit.name))
    if isinstance(audit.dataset, Files) and not options.name and not is_config(options.file or ".yaml"):
        _refuse_other_log(folder, audit.dataset.interactions.paths)
    if only_reads(passed_on):
        with writing(used := RECORDS / f"{audit.name}.dry-run.yaml") as file:
            yaml.safe_dump(config, file, encoding="utf-8", allow_unicode=True, sort_keys=False)
    else:
        used = folder.root / "command.yaml"
        with lock(audit.name):  # a running audit's jobs may still read its config
            if saved_settings(used) != config:
                folder.save(used, config)
    print(f"recaudit: the config is in {directory / used}", file=sys.stderr, flush=True)
    has_cores = any(re.match(r"-c|-j|--cores|--jobs|--profile", flag) for flag in passed_on)
    ours = [
        "--snakefile",
        str(pipeline() / "Snakefile"),
        "--configfile",
        str(used),
        *([] if has_cores else ["--cores", "all"]),
    ]
    command = [sys.executable, "-m", "snakemake", *passed_on, *ours]
    if ON_WINDOWS:  # there, exec would neither wait nor quote
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)


def _refuse_strays(passed_on: list[str]) -> None:
    if any(flag.startswith(("--config", "-C")) for flag in passed_on):
        raise AuditError("Give a config as `recaudit run my.yaml`, and change single settings with --set KEY=VALUE.")
    for before, flag in pairwise(["", *passed_on]):
        if flag.split("=")[0] in ("--item", "--tag", "--user", "--list"):
            raise AuditError(f"Did you mean {flag.split('=')[0]}s?")
        is_value = before.startswith("-") and "=" not in before and before not in ("-n", "--dry-run")
        if Path(flag).is_file() and not is_value and not flag.startswith("results"):
            raise AuditError(
                f"Say what {flag} is, with --items, --tags, --users or --lists before it. For a table in several "
                "files, name their folder, or put the pattern in quotes."
            )


def _refuse_other_log(folder: ResultsFolder, plays: list[str]) -> None:
    """`2023/plays.csv` and `2024/plays.csv` get the same name, but one must not replace the other's results."""
    if folder.config.exists() and any(folder.root.glob("tables/exposure_summary.*")):
        match saved_settings(folder.config):
            case {"dataset": {"interactions": {"path": str(log)}} | {"source": str(log)}}:
                earlier = log
            case {"dataset": {"interactions": {"path": list(parts)}}}:
                earlier = " + ".join(map(str, parts))
            case _:
                earlier = f"an unknown log, as its {folder.config.name} is damaged"
        if [Path(earlier).resolve()] != [Path(path).resolve() for path in plays]:
            raise AuditError(
                f"{folder.root} holds the audit of {earlier}. Give another --name or, to replace it, --name "
                f"{folder.root.name}"
            )
