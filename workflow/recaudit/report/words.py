"""Numbers and lists as they stand in a sentence."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd

from recaudit.compute.stats import judged_bounds

MARKS = {"above": " ▲", "below": " ▼"}


def number(value: float, form: str) -> str:
    if pd.isna(value):
        return "–"
    return format(value, form if "," in form or "#" in form else form.replace(".", "z.")).replace("-", "−")


def numbers(values: Iterable[float], form: str) -> list[str]:
    return [number(value, form) for value in values]


def estimate(row: Any, column: str, form: str, unit: str = "") -> str:
    """`0.31 (0.29 to 0.33)`, or the value alone if it has no interval. The interval is the one that is judged."""
    value, (low, high) = row[column], judged_bounds(row, column)
    interval = "" if pd.isna(low) else f" ({number(low, form)} to {number(high, form)})"
    return number(value, form) + unit + interval.replace(" ", "\u00a0").replace("\u00a0(", " (")


def estimates(table: pd.DataFrame, column: str, form: str) -> list[str]:
    return [estimate(row, column, form) for _, row in table.iterrows()]


def compared(row: Any, other: Any, column: str) -> int:
    """+1 or −1 if the 95% interval of the difference is clear of zero, else 0. The two count as independent."""
    difference = row[column] - other[column]
    # The longer arm of an interval, since the other may have been cut to the measure's range.
    arms = [max(abs(bound - side[column]) for bound in judged_bounds(side, column)) for side in (row, other)]
    margin = math.hypot(*arms)
    return int(difference > margin) - int(difference < -margin)


def quoted(name: str) -> str:
    return f"“{name}”"


def listed(names: Iterable[str], most: int = 6) -> str:
    """`a, b and c`; a long list ends with how many more there are."""
    words = list(names)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or "none"


def marks(findings: pd.Series) -> pd.Series:
    return findings.map(lambda found: MARKS.get(found, ""))
