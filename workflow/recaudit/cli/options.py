"""The config that the options of `recaudit run` stand for."""

import argparse
import re
import sys
from copy import deepcopy
from pathlib import Path
from typing import Any

from recaudit.compute.fingerprint import PACKAGE
from recaudit.config.config import USUAL_RECOMMENDERS
from recaudit.config.load import parse
from recaudit.config.text import Assignment, apply, read_assignment, read_yaml
from recaudit.data.reader.paths import files_in
from recaudit.errors import AuditError


def pipeline() -> Path:
    """The folder with the Snakefile: the checkout if we run from one, else the copy in the wheel."""
    checkout = PACKAGE.parents[1]
    return checkout if PACKAGE.parent.name == "workflow" and (checkout / "Snakefile").exists() else PACKAGE / "pipeline"


def is_config(file: str) -> bool:
    return file.lower().endswith((".yaml", ".yml"))


def config_of(options: argparse.Namespace) -> dict[str, Any]:
    def path(file: str) -> str:
        """Files on the command line are named from where the user stands."""
        return file if options.directory is None else str(Path(file).absolute())

    assignments: list[Assignment] = []
    config: dict[str, Any]
    if options.lists and not options.file:
        config = {"name": _name_of(options.lists[0]), "dataset": {"source": "files"}, "paradox": {"worlds": 0}}
    elif not options.file or is_config(options.file):
        config = read_config(options.file)
    else:
        files_in([options.file])
        config = {"name": _name_of(options.file), "dataset": {}, "paradox": {"worlds": 0}}
        assignments += [("dataset.source", "files"), ("dataset.interactions.path", path(options.file))]
    for part in ("items", "tags", "users"):
        if files := [path(file) for file in dict.fromkeys(getattr(options, part))]:
            assignments.append((f"dataset.{part}.path", files if len(files) > 1 else files[0]))
    if served := _named_lists(options.lists):
        usual = config.get("recommenders") or (deepcopy(USUAL_RECOMMENDERS) if options.file else {})
        config["recommenders"] = {name: {} for name in served} | usual
        for name, file in served.items():
            assignments += [(f"recommenders.{name}.kind", "lists"), (f"recommenders.{name}.path", path(file))]
    if options.name:
        assignments.append(("name", options.name))
    assignments += map(read_assignment, options.set)
    _spell_out_defaults(config, assignments)
    for correction in apply(config, assignments):
        print(f"recaudit: {correction}", file=sys.stderr)
    return config


def _name_of(file: str) -> str:
    """From the file or, for a pattern such as `plays/*.csv`, from its folder."""
    stems = (re.sub(r"[^\w-]+", "-", name.split(".")[0]).strip("-_")[:60] for name in reversed(Path(file).parts[-2:]))
    return next(filter(None, stems), "audit")


def _named_lists(given: list[str]) -> dict[str, str]:
    """One file is `served`. Several are named after their files or, if those are alike, numbered."""
    files = list(dict.fromkeys(given))
    if len(files) == 1:
        return {"served": files[0]}
    names = [_name_of(file)[:50] for file in files]
    if len(set(names)) < len(names):
        names = [str(number) for number in range(1, len(files) + 1)]
    return {f"served-{name}": file for name, file in zip(names, files, strict=True)}


def _spell_out_defaults(config: dict[str, Any], assignments: list[Assignment]) -> None:
    """So that one key of a default scenario can be changed, and its other keys and scenarios stay."""
    for study in ("feedback", "paradox"):
        prefix = f"{study}.scenarios."
        keys = [key.removeprefix(prefix).split(".") for key, _ in assignments if key.startswith(prefix)]
        names = {name for name, *inner in keys if inner}
        if names and isinstance(group := config.get(study) or {}, dict) and not group.get("scenarios"):
            apply(rest := deepcopy(config), [pair for pair in assignments if pair[0].startswith(("dataset", "recomm"))])
            defaults = getattr(parse({key: rest[key] for key in rest.keys() & {"dataset", "recommenders"}}), study)
            if names & defaults.scenarios.keys():
                config[study] = group | defaults.model_dump(mode="json", include={"scenarios"})


def read_config(name: str) -> dict[str, Any]:
    """The user's file or, failing that, the shipped config of that name."""
    shipped = pipeline() / "config" / (name or "config.yaml")
    file = Path(name) if Path(name).is_file() or not shipped.is_file() else shipped
    config = read_yaml(file.read_bytes(), str(file))
    if not isinstance(config, dict):
        raise AuditError(f"{file} holds no settings. `recaudit init` writes a config to start from.")
    return config
