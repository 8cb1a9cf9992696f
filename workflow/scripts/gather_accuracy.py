from recaudit.data.poor_joins import poor_joins
from recaudit.jobs.job import job, warn
from recaudit.storage.bundle import part
from recaudit.storage.tables import write_tables

with job() as (audit, rule):
    rows = {name: its for file in rule.input for name, its in part(file, "rows").items()}
    write_tables(rule.output, tables := audit.gather_accuracy(rows, rule.params.order))
    warn(rule, poor_joins(tables))
