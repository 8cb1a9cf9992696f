"""Checks a config, and words all its faults at once."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from recaudit.config.base import NAME
from recaudit.config.config import Config
from recaudit.config.scenarios import check_scenarios
from recaudit.errors import AuditError, nearest

QUOTE = "'"


def parse(settings: Mapping[str, Any]) -> Config:
    try:
        config = Config.model_validate(settings)
        check_scenarios(config)
    except ValidationError as error:
        problems = [_describe(problem, error.title) for problem in error.errors()]
    except ValueError as error:
        problems = [str(error)]
    else:
        return config
    raise AuditError("\n  ".join(["The config has faults:", *dict.fromkeys(problems)]))


def _describe(problem: Any, model: str) -> str:
    path, valid = _follow(problem["loc"], model)
    place = ".".join(path) if model == "Config" else ".".join(["sweep", *path])
    if problem["type"] == "extra_forbidden":
        return f"{place}: unknown key. {nearest(path[-1], valid)}"
    if problem["type"] == "missing":
        return f"{place}: this key is required."
    if problem["type"] == "union_tag_not_found":
        return f"{place}: the key {problem['ctx']['discriminator']} is required."
    if problem["type"] == "union_tag_invalid":
        key, given, known = (problem["ctx"][part] for part in ("discriminator", "tag", "expected_tags"))
        return (
            f"{place}: there is no {key.strip(QUOTE)} '{given}'. {nearest(given, known.replace(QUOTE, '').split(', '))}"
        )
    if problem["type"] == "string_pattern_mismatch" and problem["ctx"]["pattern"] == NAME:
        return f"{place}: a name may hold only letters, digits, - and _, and not {problem['input']!r}."
    message = problem["msg"].removeprefix("Value error, ")
    given = "" if isinstance(problem["input"], dict | list) else f" (given: {problem['input']!r})"
    return f"{place}: {message}{given}" if place else message


def _follow(location: tuple[str | int, ...], model: str) -> tuple[list[str], list[str]]:
    """The keys that lead to a fault, without Pydantic's union tags, and the keys valid beside the last."""
    node = Config.model_json_schema()
    models = node["$defs"]
    node = models.get(model, node)
    path, valid = [], []
    for step in map(str, location):
        node = next((option for option in node.get("anyOf", []) if option.get("type") != "null"), node)
        if step in (tags := node.get("discriminator", {}).get("mapping", {})):
            node = {"$ref": tags[step]}
        elif step != "[key]":
            node = models[node["$ref"].split("/")[-1]] if "$ref" in node else node
            valid = list(node.get("properties", []))
            named = next(iter(node.get("patternProperties", {}).values()), node.get("additionalProperties"))
            inner = node.get("properties", {}).get(step) or named or node.get("items")
            node = inner if isinstance(inner, dict) else {}
            path.append(step)
    return path, valid
