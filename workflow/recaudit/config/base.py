"""What all groups of settings share."""

from itertools import product
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

# Names become file names. The dot is kept for generated ones, such as `paper.replay`.
NAME = r"^[^\W_][\w-]*$"
Name = Annotated[str, Field(pattern=NAME, max_length=60)]
MAX_SWEEP_POINTS = 1000


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    def key(self, *without: str) -> str:
        """Equal only for equal settings. JSON would not tell a plug-in's options inf and -inf apart."""
        return repr(self.model_dump(exclude=set(without)))


class Sweep(Settings):
    """Reruns scenarios under other settings. Each point becomes a scenario of its own."""

    scenarios: list[str] = []
    """The scenarios to vary. Empty: the first one."""
    settings: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    """Values to try, by setting name."""
    grid: bool = False
    """Try every combination, instead of one setting at a time."""

    def points(self) -> dict[str, dict[str, Any]]:
        """The changes at each point, by the suffix that the point adds to a scenario's name."""
        axes = [[(key, value) for value in values] for key, values in self.settings.items()]
        choices = product(*axes) if self.grid and axes else ([change] for axis in axes for change in axis)
        points = {}
        for number, changes in enumerate(choices, start=1):
            if number > MAX_SWEEP_POINTS:
                raise ValueError(f"a sweep may have at most {MAX_SWEEP_POINTS} points; list fewer values")
            points[".".join(f"{key}-{word(value)}" for key, value in changes)] = dict(changes)
        return points


def word(value: Any) -> str:
    """A setting as a part of a name."""
    if isinstance(value, list | dict):
        return "_".join(map(word, value.values() if isinstance(value, dict) else value))
    return "".join(c if c.isascii() and (c.isalnum() or c in ".-") else "_" for c in str(value).lower())
