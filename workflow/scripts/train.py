from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.jobs.stretches import span_of
from recaudit.storage.bundle import save

with job() as (audit, rule):
    save(rule.output[0], audit.train(inputs.system(rule), inputs.dataset(rule), span_of(rule.output[0])))
