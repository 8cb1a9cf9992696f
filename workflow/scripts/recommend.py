from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.storage.recommendations import write_lists

with job() as (audit, rule):
    data = inputs.dataset(rule)
    (slates,) = audit.recommend(inputs.system(rule), data).values()
    write_lists(rule.output[0], slates, data.log)
