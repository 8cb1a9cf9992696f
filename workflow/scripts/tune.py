from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.storage.bundle import save

with job() as (audit, rule):
    save(rule.output[0], audit.tune(inputs.system(rule), inputs.dataset(rule))._asdict())
