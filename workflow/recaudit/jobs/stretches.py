"""Splits a run of fits, rounds or worlds into jobs, and keeps what is there.

No result depends on the split, so 30 rounds grow to 40 with one job, and shrink to 20 with none.
"""

import re
from pathlib import Path


def span_of(file: str) -> range:
    first, last = map(int, Path(file).stem.split("-"))
    return range(first, last + 1)


def stretches(folder: str, total: int, length: int) -> list[str]:
    """Files `<first>-<last>.zip` that cover 1..total with no gap. The last may reach further."""
    found = (re.fullmatch(r"(\d+)-(\d+)\.zip", path.name) for path in Path(folder).glob("*.zip"))
    ends = dict(sorted((int(match[1]), int(match[2])) for match in found if match))
    files, first = [], 1
    while first <= total:
        next_kept = min((start for start in ends if start > first), default=total + 1)
        last = ends.get(first) or min(first + length - 1, total, next_kept - 1)
        files.append(f"{folder}/{first}-{last}.zip")
        first = last + 1
    return files
