import pandas as pd
from recaudit.data.poor_joins import poor_joins
from recaudit.jobs.job import job, warn
from recaudit.storage.bundle import part
from recaudit.storage.tables import write_tables

with job() as rule:
    tables = {"accuracy": pd.concat(part(file, "accuracy") for file in rule.input)}
    write_tables(rule.output, tables)
    warn(rule, poor_joins(tables))
