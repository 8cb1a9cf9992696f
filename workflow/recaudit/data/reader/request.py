"""What one kind of table holds, and what the user said about theirs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from recaudit.config.tables import Key, TableFile
from recaudit.errors import Answer, AuditError

NONE = "none"  # as a setting: the table has no such column
MOST_ANSWERS = 8
Finder = Callable[[list[str], Mapping[str, str]], list[int]]  # the header and the roles so far → the candidates


@dataclass(frozen=True)
class Schema:
    setting: str  # its place in the config
    usual: Mapping[str, str | Finder]  # role → its usual names
    required: tuple[str, ...]
    order: tuple[str, ...]  # the roles of the columns in a file with no header
    # From the name and the first cells of a column with no role: whether it might change what the rows mean.
    watch: Callable[[str, list[str]], bool] = lambda name, sample: False
    # From a Table before its rows are read: the columns of further roles, for which a name alone is not enough.
    find: Callable[[Any], dict[str, int]] = lambda table: {}
    optional: tuple[str, ...] = ()  # the required roles that can be set to `none`


@dataclass(frozen=True)
class Known:
    """The plays that a table is to be joined to, by role."""

    ids: Mapping[str, pd.Index] = field(default_factory=dict)
    columns: Mapping[str, list[str]] = field(default_factory=dict)  # the names that the ids had there


@dataclass(frozen=True)
class Request:
    schema: Schema
    file: TableFile
    name: str
    setting: str  # empty for a published file, which has no settings
    known: Known = Known()

    @cached_property
    def given(self) -> dict[str, Key]:
        """The columns that the user chose."""
        given = {role: getattr(self.file, role, None) for role in self.schema.usual}
        if self.items_from is not None:
            given["item"] = self.items_from
        return {role: column for role, column in given.items() if column is not None}

    @property
    def items_from(self) -> int | str | None:
        return getattr(self.file, "items_from", None)

    def key(self, name: str) -> str:
        return f"{self.setting}.{name}"

    def answer(self, when: str = "", /, **settings: Any) -> Answer:
        return Answer({self.key(name): value for name, value in settings.items()}, when)

    def skipping(self) -> Answer:
        return self.answer("to leave out and count such rows", bad_rows="skip")

    def fail(self, problem: str, *answers: Answer, place: str = "") -> AuditError:
        problem = f"{self.name}{', ' + place if place else ''}: {problem}"
        if not self.setting:
            return AuditError(f"{problem} This is not the file as it was published; fetch it again.")
        return AuditError(problem, *answers)
