from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.storage.bundle import part
from recaudit.storage.tables import write_tables

with job() as (audit, rule):
    tables = audit.try_remedies(inputs.system(rule), inputs.dataset(rule), part(rule.input.held_out, "fit"))
    write_tables(rule.output, tables)
