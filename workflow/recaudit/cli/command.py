"""`recaudit run` and `recaudit init`."""

import argparse
import os
import re
import runpy
import sys
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from recaudit.cli.options import config_of, is_config, pipeline
from recaudit.config.config import Config
from recaudit.config.dataset import Files
from recaudit.config.load import parse
from recaudit.config.reference import commented_config
from recaudit.config.tables import TableFile
from recaudit.errors import AuditError
from recaudit.jobs.flags import only_reads, refuse_touch
from recaudit.jobs.guard import lock
from recaudit.storage.atomic import writing
from recaudit.storage.results.folder import ResultsFolder, saved_settings
from recaudit.storage.results.seals import RECORDS

CHECK_FAILED = 3
FILE_OPTIONS = {
    "items": "a table of each item's provider, title and attributes",
    "tags": "a table of each item's tags",
    "users": "a table of user attributes",
    "lists": "what your system served (lists or impressions); each file by itself, beside ALS if there are plays",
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
        epilog="Anything else goes to Snakemake, such as the target `exposure`, --cores 4 or --dry-run. "
        "The exit status is 3 if one of the config's checks fails.",
        allow_abbrev=False,
    )
    run.add_argument(
        "file",
        metavar="FILE",
        help="the plays (a file, folder or quoted glob) or a .yaml config; with neither and no --lists, the demo runs",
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
    if not options.name and not is_config(options.file) and (own := _first_table(audit)):
        _refuse_other_log(folder, own.paths)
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
    sys.argv = ["snakemake", *passed_on, *ours]
    try:
        runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
    except SystemExit as end:
        if end.code:
            raise
    if audit.checks and not only_reads(passed_on):
        _sign_off(folder.root / "tables" / "checks.parquet")


def _sign_off(table: Path) -> None:
    """Also where nothing had to be run again. Verdicts that the run has not made do not pass."""
    import pandas as pd

    from recaudit.studies.checks import failures

    if not table.exists():
        print(
            "recaudit: the checks were not run. They are part of the targets all, report and exposure.", file=sys.stderr
        )
        sys.exit(CHECK_FAILED)
    failed = failures(checks := pd.read_parquet(table))
    for sentence in [*failed, f"{len(checks) - len(failed)} of {len(checks)} checks passed."]:
        print(f"recaudit: {sentence}", file=sys.stderr)
    sys.exit(CHECK_FAILED if failed else 0)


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


def _first_table(audit: Config) -> TableFile | None:
    """The one that the audit is named after."""
    return (
        (audit.dataset.interactions or next(iter(audit.served.values()))) if isinstance(audit.dataset, Files) else None
    )


def _refuse_other_log(folder: ResultsFolder, plays: list[str]) -> None:
    """`2023/plays.csv` and `2024/plays.csv` get the same name, but one must not replace the other's results."""
    if folder.config.exists() and any(folder.root.glob("tables/exposure_summary.*")):
        match saved_settings(folder.config):
            case {"dataset": {"interactions": None}, "recommenders": dict(lists)}:
                earlier = str(next(iter(lists.values())).get("path"))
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
