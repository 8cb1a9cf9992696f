import hashlib
from pathlib import Path

import pandas as pd
from recaudit.jobs.job import job
from recaudit.storage.tables import write_tables

with job() as rule:
    rows = []
    for name, paths in rule.params.files:
        whole = hashlib.sha256()  # of the parts one after the other, in the order of their paths
        for path in paths:
            with Path(path).open("rb") as file:
                while block := file.read(1 << 20):
                    whole.update(block)
        rows.append((name, sum(Path(path).stat().st_size for path in paths), whole.hexdigest()))
    write_tables(rule.output, {"inputs": pd.DataFrame(rows, columns=["file", "bytes", "sha256"])})
