from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.storage.bundle import fields, save

with job() as (audit, rule):
    save(rule.output[0], fields(audit.tune(inputs.system(rule), inputs.dataset(rule))))
