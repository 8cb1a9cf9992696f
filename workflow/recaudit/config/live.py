"""Holding systems and periods against each other, and figures against limits."""

from datetime import date
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from recaudit.config.base import Settings
from recaudit.config.tables import Day

IsoDay = Annotated[Day, AfterValidator(lambda day: date.fromisoformat(day).isoformat())]
Span = Annotated[list[IsoDay], Field(min_length=2, max_length=2)] | IsoDay


class Compare(Settings):
    """Differences, with intervals over people."""

    against: str | None = None
    """The recommender that all others are held against, such as `live.control`. Unasked, served systems are held
    against one of them: that named like a control, or else the first."""
    period: Span | None = None
    """A day, which stands for its period, or a first and a last such day. Default: the last whole period."""
    against_period: Span | None = None
    """What that is held against. Default: the first whole period."""

    @property
    def has_spans(self) -> bool:
        return bool(self.period or self.against_period)


class Check(Settings):
    """A rule for a figure of any table. It passes if it matches a row, and all that it matches are within limits."""

    name: str | None = None
    """What the report calls it."""
    table: str
    """One of the tables in docs/outputs.md."""
    where: dict[str, Annotated[list[str], Field(min_length=1)]] = {}
    """The rows to check, as in `{recommender: live.new}`. Each value of a list must have a row."""
    column: str
    """The figure."""
    at_least: float | None = None
    """The lowest value that passes."""
    at_most: float | None = None
    """The highest value that passes."""

    @field_validator("where", mode="before")
    @classmethod
    def _values_as_text(cls, where: Any) -> Any:
        if not isinstance(where, dict):
            return where
        return {column: list(map(str, v if isinstance(v, list) else [v])) for column, v in where.items()}

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("give at_least, at_most or both")
        return self
