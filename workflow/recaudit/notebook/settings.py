"""The config that the arguments of `recaudit.audit` stand for."""

import os
from collections.abc import Mapping
from itertools import count
from typing import Any

import pandas as pd
import pyarrow as pa

from recaudit.cli.options import is_config, read_config
from recaudit.config.config import Config
from recaudit.config.given import Given
from recaudit.config.load import parse
from recaudit.errors import AuditError

OFF: dict[str, Any] = {
    "feedback": {"rounds": 0},
    "walks": {"per_style": 0},
    "remedies": {"methods": []},
    "paradox": {"worlds": 0},
}
PLUGIN_METHODS = ("fit", "scores", "rerank", "choose", "measure")


def config_of(tables: dict[str, Any], lists: Any, keywords: dict[str, Any]) -> tuple[Config, set[str]]:
    """Also the studies that the keywords ask for."""
    if slips := keywords.keys() & {"item", "tag", "user", "list"}:
        raise AuditError(f"Did you mean {slips.pop()}s?")
    if "time" in keywords:
        raise AuditError(
            "The times are a setting of the plays or of the lists: dataset={'interactions': {'time': 'timestamp'}} or "
            "recommenders={'served': {'time': 'timestamp'}}"
        )
    plain = _Plain()
    settings = {key: plain(value, key) for key, value in keywords.items()}
    for key in ("recommenders", "measures"):
        if not isinstance(settings.get(key, {}), dict):
            raise AuditError(f"{key} takes a dict by name, as in {key}={{'mine': ...}}.")
    asked = _studies_in(settings)
    switches = {study: settings.pop(study) for study in OFF if not isinstance(settings.get(study, {}), dict)}
    if wrong := [study for study, switch in switches.items() if switch not in (True, False, None)]:
        raise AuditError(f"{wrong[0]} takes True, False or its settings, as in feedback={{'rounds': 10}}.")
    if isinstance(file := tables["interactions"], str | os.PathLike) and is_config(os.fspath(file)):
        base, tables = read_config(os.fspath(file)), tables | {"interactions": None}
        off = [study for study, switch in switches.items() if switch is False]
    else:
        base, off = {}, [study for study in OFF if study not in asked]
    settings = _merged(_merged(base, settings), {study: OFF[study] for study in off})

    given = {part: {"path": plain.table(table, part)} for part, table in tables.items() if table is not None}
    if given or not settings.get("dataset"):
        if (
            "interactions" not in given
            and lists is None
            and not (settings.get("dataset") or settings.get("recommenders"))
        ):
            raise AuditError("Give the plays or the lists: a DataFrame, a path, or a .yaml config.")
        settings["dataset"] = _merged(settings.get("dataset") or {}, given)
    if isinstance(settings["dataset"], dict):
        settings["dataset"].setdefault("source", "files")
    served = dict(lists) if isinstance(lists, Mapping) else {} if lists is None else {"served": lists}
    for name, table in served.items():
        lists_of = {name: {"kind": "lists", "path": plain.table(table, name)}}
        settings["recommenders"] = _merged(settings.get("recommenders", {}), lists_of)
    return parse(settings), asked


def _studies_in(settings: dict[str, Any]) -> set[str]:
    asked = {study for study in OFF if settings.get(study) not in (None, False)}
    remedies = settings.get("remedies")
    needs_loop = settings.get("sweep") or (isinstance(remedies, dict) and remedies.get("loop_strength") is not None)
    return asked | {"feedback"} if needs_loop and settings.get("feedback") is not False else asked


def _merged(base: Any, changes: Any) -> Any:
    if isinstance(changes, dict) and isinstance(base, str):  # a bare path
        base = {"path": base}
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


class _Plain:
    """Turns paths into text. Each frame and each object gets a name of its own, as fits are shared by name."""

    def __init__(self) -> None:
        self.named: dict[tuple[int, str], Given] = {}
        self.streams: dict[int, pa.Table] = {}  # one can be read only once, and several stages may need it

    def __call__(self, value: Any, key: str) -> Any:
        if key == "options" and isinstance(value, Mapping):
            return {name: its if _is_plain(its) else self._name(its, type(its).__name__) for name, its in value.items()}
        if isinstance(value, Mapping):
            return {name: self(inner, key if name == "path" else name) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self(inner, key) for inner in value]
        if isinstance(value, os.PathLike) or _is_frame(value):
            return self.table(value, key)
        has_method = any(hasattr(value, method) for method in PLUGIN_METHODS) and not hasattr(value, "dtype")
        if has_method or callable(value):
            return self._name(value, getattr(value, "__name__", type(value).__name__).strip("<>"))
        return value

    def table(self, table: Any, key: str) -> Any:
        paths = table if isinstance(table, list | tuple) else [table]
        if all(isinstance(path, str | os.PathLike) for path in paths):
            return list(map(os.fspath, paths)) if paths is table else os.fspath(table)
        if not _is_frame(table):
            raise AuditError(
                f"The table '{key}' is a {type(table).__name__}. It must be a path, or a frame of pandas, Polars or "
                "Arrow with a column of users or items."
            )
        if not isinstance(table, pd.DataFrame):
            if id(table) not in self.streams:
                self.streams[id(table)] = pa.table(table)
            table = self.streams[id(table)]
        return self._name(table, f"the {key} DataFrame")

    def _name(self, thing: Any, stem: str) -> Given:
        if (key := (id(thing), stem)) not in self.named:
            names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            self.named[key] = Given(next(name for name in names if name not in self.named.values()), thing)
        return self.named[key]


def _is_plain(value: Any) -> bool:
    """Whether a config file could hold it."""
    if type(value) in (list, dict):
        return all(map(_is_plain, [*value, *value.values()] if isinstance(value, dict) else value))
    return type(value) in (str, int, float, bool, type(None))


def _is_frame(value: Any) -> bool:
    is_tabular = hasattr(value, "__arrow_c_stream__") and not isinstance(value, pd.Series | type)
    return is_tabular or isinstance(value, pd.DataFrame)
