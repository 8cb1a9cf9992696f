from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.storage.tables import write_tables

with job() as (audit, rule):
    write_tables(rule.output, audit.walk_new_users(inputs.system(rule), inputs.dataset(rule)))
