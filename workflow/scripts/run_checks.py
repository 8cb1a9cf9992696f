from pathlib import Path

import pandas as pd
from recaudit.jobs.job import job
from recaudit.storage.tables import write_tables

with job() as (audit, rule):
    read = {Path(file).stem: pd.read_parquet(file) for file in rule.input}
    write_tables(rule.output, audit.run_checks(dict.fromkeys(rule.params.tables, pd.DataFrame()) | read))
