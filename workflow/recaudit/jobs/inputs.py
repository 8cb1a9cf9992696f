"""Turns a job's declared inputs into the library's objects."""

from typing import Any

from pydantic import TypeAdapter

from recaudit.config.recommenders import Recommender
from recaudit.data.log import Log
from recaudit.data.tastes import Tastes
from recaudit.recommenders.protocol import Context
from recaudit.storage.bundle import part, restore


def recommender(rule: Any) -> Any:
    """The rule's recommender, with whatever its tuning has settled."""
    return TypeAdapter(Recommender).validate_python(rule.params.system["settings"] | settled(rule))


def settled(rule: Any) -> dict[str, float]:
    return part(rule.input.tuning, "settled") if rule.input.get("tuning") else {}


def context(rule: Any, log: Log | None = None) -> Context:
    """With tastes and artists only if the rule lists them, so no job can use what it has not declared."""
    inputs, name = rule.input, rule.wildcards.get("recommender") or rule.params.get("remedies", {}).get("recommender")
    if not inputs.get("tastes"):
        return Context(log, name=name)
    artist_of = part(inputs.catalogue, "items")["artist"].to_numpy()
    return Context(log, restore(inputs.tastes, Tastes), artist_of, name=name)
