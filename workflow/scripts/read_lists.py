from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.storage.bundle import save

with job() as (audit, rule):
    save(rule.output[0], {"1": audit.read_lists(inputs.system(rule), inputs.log(rule))})
