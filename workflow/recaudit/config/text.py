"""Settings as people write them: in YAML, and on the command line."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import yaml

from recaudit.errors import AuditError, assign

Assignment = tuple[str, Any]  # a dotted key and its value
Keys = tuple[Any, ...]
_TABLE = re.compile(r"dataset\.(interactions|items|tags|users)|recommenders\.[^.]+\.outcomes")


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
    """From `KEY=VALUE`. Marks such as `::` are text, and so are the values to keep: YAML would make `010` an 8."""
    key, equals, value = setting.partition("=")
    if not equals:
        raise AuditError(f"--set {setting}: write it as KEY=VALUE.")
    if re.fullmatch(r"""[^\w"'\[{]*|\D""", value):
        return key, value
    typed = read_yaml(value, f"--set {key}")
    return key, yaml.load(value, yaml.BaseLoader) if "keep" in key.split(".")[2:] else typed


def apply(config: dict[str, Any], assignments: list[Assignment]) -> list[str]:
    """Each replaces what the config has at its key, and they add to each other.

    A later value corrects an earlier one, as a pasted answer must; the sentences that are returned say so. It never
    takes the place of a file.
    """
    given: dict[Keys, Any] = {}
    corrections = []
    leaves = [leaf for key, whole in assignments for leaf in _leaves(tuple(key.split(".")), whole)]
    for keys, value in leaves:
        keys = (*keys, "path") if _TABLE.fullmatch(_dotted(keys)) and isinstance(value, str | list) else keys
        rivals = [other for other in given if other[: len(keys)] == keys or keys[: len(other)] == other]
        if value == {} and rivals:
            continue
        for other in rivals:
            if (earlier := given.pop(other)) not in (value, {}):
                twice = f"{_dotted(min(keys, other, key=len))} is given twice, as {earlier!r} and as {value!r}."
                if other[-1] == "path":
                    raise AuditError(f"{twice} Keep one.")
                corrections.append(f"{twice} The second holds.")
        given[keys] = value
    for key, value in assignments:
        if isinstance(value, Mapping):
            assign(config, key.split("."), {})
    for keys, value in given.items():
        assign(config, keys, value)
    return corrections


def _dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))


def _leaves(keys: Keys, value: Any) -> Iterator[tuple[Keys, Any]]:
    if isinstance(value, Mapping) and value:
        for key, inner in value.items():
            yield from _leaves((*keys, key), inner)
    else:
        yield keys, value
