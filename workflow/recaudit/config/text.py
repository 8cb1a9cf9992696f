"""Settings as people write them: in YAML, and on the command line."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import yaml

from recaudit.config.dataset import Files
from recaudit.errors import AuditError, assign

Assignment = tuple[str, Any]  # a dotted key and its value


def read_yaml(text: str | bytes, origin: str) -> Any:
    refuse_repeated_keys(text, origin)
    try:
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise AuditError(f"{origin}{line}: this is not valid YAML ({error.problem}).") from None
    except yaml.YAMLError:
        raise AuditError(f"{origin} is not UTF-8 text. Save it as UTF-8.") from None


def refuse_repeated_keys(text: str | bytes, origin: str) -> None:
    """YAML's readers keep the last of them without a word. Other faults are left to those readers."""
    waiting, seen = [], set()
    with suppress(yaml.YAMLError):
        waiting.append(yaml.compose(text, yaml.SafeLoader))
    while waiting:
        if isinstance(node := waiting.pop(), yaml.MappingNode) and node not in seen:
            seen.add(node)
            lines: dict[str, int] = {}
            for key, value in node.value:
                name, line = str(key.value), key.start_mark.line + 1
                if name in lines:
                    raise AuditError(
                        f"{origin}, line {line}: '{name}' is also on line {lines[name]}. Keep one, or merge them."
                    )
                lines[name] = line
                waiting.append(value)


def read_assignment(setting: str) -> Assignment:
    """From `KEY=VALUE`. A single mark, such as `|`, is text."""
    key, equals, value = setting.partition("=")
    if not equals:
        raise AuditError(f"--set {setting}: write it as KEY=VALUE.")
    return key, read_yaml(value, f"--set {key}") if len(value) > 1 or value.isdigit() else value


def apply(config: dict[str, Any], assignments: list[Assignment]) -> list[str]:
    """Each replaces what the config has at its key, and they add to each other.

    A later value corrects an earlier one, as a pasted answer must; the sentences that are returned say so. It never
    takes the place of a file.
    """
    leaves = [leaf for key, value in assignments for leaf in _leaves(tuple(key.split(".")), value)]
    parents = {keys[:depth] for keys, _ in leaves for depth in range(len(keys))}
    given: dict[tuple[Any, ...], Any] = {}
    corrections = []
    for keys, value in leaves:
        if keys in parents and value == {}:
            continue
        keys = (*keys, "path") if keys in parents else keys
        if given.get(keys, value) != value:
            twice = f"{'.'.join(map(str, keys))} is given twice, as {given[keys]!r} and as {value!r}."
            if keys[-1] in ("path", "outcomes") or (keys[0] == "dataset" and keys[-1] in Files.model_fields):
                raise AuditError(f"{twice} Keep one.")
            corrections.append(f"{twice} The second holds.")
        given[keys] = value
    for key, value in assignments:
        if isinstance(value, Mapping):
            assign(config, key.split("."), {})
    for keys, value in given.items():
        assign(config, keys, value)
    return corrections


def _leaves(keys: tuple[Any, ...], value: Any) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(value, Mapping) and value:
        for key, inner in value.items():
            yield from _leaves((*keys, key), inner)
    else:
        yield keys, value
