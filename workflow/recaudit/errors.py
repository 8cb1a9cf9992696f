"""The one exception that users are meant to see, and the settings that it offers them."""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

_SAME_IN_YAML = re.compile(r"(?!(?i:yes|no|on|off|true|false|null)$)[A-Za-z][\w./-]*")


@dataclass(frozen=True)
class Answer:
    """Settings that get past a fault, by dotted key, and when they are the right ones."""

    settings: Mapping[str, Any]
    when: str = ""

    def as_flags(self) -> str:
        """For `recaudit run`."""
        flags = []
        for key, value in self.settings.items():
            is_word = isinstance(value, str) and _SAME_IN_YAML.fullmatch(value)
            flags.append("--set " + shlex.quote(f"{key}={value if is_word else json.dumps(value, ensure_ascii=False)}"))
        return " ".join(flags)

    def as_keywords(self) -> str:
        """For `recaudit.audit`."""
        config: dict[str, Any] = {}
        for key, value in self.settings.items():
            assign(config, key.split("."), value)
        return ", ".join(f"{key}={value!r}" for key, value in config.items())


class AuditError(Exception):
    """A fault in the input or the settings. Its message gives the cause and the remedy."""

    def __init__(self, problem: str, *answers: Answer) -> None:
        self.problem, self.answers = problem, answers
        super().__init__(self.worded(Answer.as_flags))

    def worded(self, spell: Callable[[Answer], str]) -> str:
        """No full stop or comma touches a setting, or it would be copied with it."""
        if not self.answers:
            return self.problem
        offers = [f"{spell(answer)} ({answer.when})" if answer.when else spell(answer) for answer in self.answers]
        return f"{self.problem} Use {' or '.join(offers)}"


class AuditWarning(UserWarning):
    """The audit ran, but its figures describe much less of the data than was given."""


def assign(config: dict[str, Any], keys: Sequence[Any], value: Any) -> None:
    """Put a value at these keys. A table's bare path on the way there stands for `{path: ...}`."""
    *parents, last = keys
    for key in parents:
        if not isinstance(inner := config.get(key), dict):
            is_table = key in ("interactions", "items", "tags", "users", "outcomes") and inner is not None
            config[key] = {"path": inner} if is_table else {}
        config = config[key]
    config[last] = value


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that points from a misspelt name to the valid ones."""
    names = list(known)
    close = get_close_matches(word, names, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Valid names: {', '.join(names)}."
