"""The table `inputs`: exactly which files were audited."""

import hashlib
from pathlib import Path

import pandas as pd


def checksums(files: list[tuple[str, list[str]]]) -> pd.DataFrame:
    """For each table's name, the sum of its parts one after the other."""
    rows = []
    for name, paths in files:
        whole = hashlib.sha256()
        for path in paths:
            with Path(path).open("rb") as file:
                while block := file.read(1 << 20):
                    whole.update(block)
        rows.append((name, sum(Path(path).stat().st_size for path in paths), whole.hexdigest()))
    return pd.DataFrame(rows, columns=["file", "bytes", "sha256"])
