from recaudit.jobs.job import job
from recaudit.storage.tables import write_tables

with job() as (audit, rule):
    write_tables(rule.output, audit.checksum_inputs(rule.params.files))
