"""In Python, a table or an object can stand where a config has a path."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import WrapValidator


class Given(str):
    """To the config and to messages it is a name, so that settings stay plain text. `value` is the thing itself."""

    value: Any

    def __new__(cls, name: str, value: Any) -> "Given":
        given = super().__new__(cls, name)
        given.value = value
        return given

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """A pickled config keeps only the name."""
        return str, (str(self),)


def _keep_given(path: Any, as_text: Callable[[Any], str]) -> str:
    return path if isinstance(path, Given) else as_text(path)


PathOrGiven = Annotated[str, WrapValidator(_keep_given)]
