"""Re-rankers: one round a recommender, and those that are tried as remedies."""

from typing import Annotated, Any

from pydantic import Field, field_validator, model_validator

from recaudit.config.base import Settings
from recaudit.config.code import Code, built_in_or_code
from recaudit.users.model import CONTROLS

METHODS = ("popularity", "calibration", "providers")
Method = Annotated[Code | str, built_in_or_code(METHODS)]
Strength = Annotated[float, Field(ge=0, le=1)]


class Rerank(Settings):
    """Re-ranks a longer list of candidates down to k. A bare method stands for `{method: ...}`."""

    method: Method
    """`popularity` penalises popular items, `calibration` matches the user's styles, and `providers` lifts those who
    have had little exposure. `{path: ...}` is your own."""
    strength: Strength = 0.5
    """0 keeps the recommender's order, and 1 ignores it."""
    candidates: int = Field(default=100, ge=2, le=2000)
    """The length of the list to choose from."""

    @model_validator(mode="before")
    @classmethod
    def _from_method(cls, value: Any) -> Any:
        return {"method": value} if isinstance(value, str) else value


class Remedies(Settings):
    """The trade-off between exposure and accuracy, over the strength of each re-ranker."""

    recommender: str | None = None
    """Default: the first one other than `lists` and the baselines."""
    methods: list[Method] = list(METHODS)
    """Each as in `rerank.method`. Empty: no remedies. `calibration` is left out without tags."""
    strengths: list[Strength] = [0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0]
    """Strength 0 is always added."""
    candidates: int = Field(default=100, ge=2, le=2000)
    """The length of the list to choose from. Default: 100, or twice k if that is more."""
    loop_strength: Strength | None = None
    """Also run each method at this strength in the loop, beside the recommender's first scenario."""

    @field_validator("methods")
    @classmethod
    def _named_apart(cls, methods: list[Method]) -> list[Method]:
        by_name: dict[str, Method] = {}
        for method in methods:
            if str(method) in CONTROLS:
                raise ValueError(f"'{method}' is the name of a control in the loop; rename the re-ranker")
            if by_name.setdefault(str(method), method) != method:
                raise ValueError(
                    f"two re-rankers would both be called '{method}'; give one another file, `name` or numeric option"
                )
        return methods
