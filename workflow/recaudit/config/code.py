"""Where a plug-in is."""

import re
from collections.abc import Collection
from copy import deepcopy
from pathlib import Path
from typing import Any

from pydantic import BeforeValidator, model_validator

from recaudit.config.base import Settings, word
from recaudit.config.given import Given, PathOrGiven
from recaudit.errors import nearest


class Code(Settings):
    """Your own measure, user model or re-ranker ([plug-ins](../docs/plugins.md)). A bare path stands for
    `{path: ...}`.
    """

    path: PathOrGiven
    """The Python file. It is run as code, so use only files that you trust."""
    name: str | None = None
    """The class or function in it. Default: the usual name for its joint."""
    options: dict[str, Any] = {}
    """Keyword arguments for it."""

    @property
    def file(self) -> Path | None:
        return None if isinstance(self.path, Given) else Path(self.path).expanduser()

    def __str__(self) -> str:
        """What tables call it, and a part of file names. Options other than numbers may be long, or private."""
        options = [
            f"{word(key)}-{word(value)}" for key, value in self.options.items() if isinstance(value, int | float)
        ]
        return "-".join([re.sub(r"[^\w-]", "_", Path(self.path).stem), *([self.name] if self.name else []), *options])

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value

    def arguments(self) -> dict[str, Any]:
        """A copy of the options, for one use."""
        return deepcopy(
            {key: value.value if isinstance(value, Given) else value for key, value in self.options.items()}
        )


def is_code(value: Any) -> bool:
    return isinstance(value, Given) or (isinstance(value, str) and value.endswith(".py"))


def built_in_or_code(names: Collection[str]) -> BeforeValidator:
    """For a setting that names one of ours, or a plug-in."""

    def read(value: Any) -> Any:
        if is_code(value) or isinstance(value, dict | Code):
            return Code.model_validate(value)
        if not isinstance(value, str) or value not in names:
            raise ValueError(f"there is none of this name. {nearest(str(value), names)} Your own is {{path: mine.py}}")
        return value

    return BeforeValidator(read)
