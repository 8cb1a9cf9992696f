from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.storage.bundle import save
from recaudit.storage.recommendations import write_lists

with job() as (audit, rule):
    data = inputs.dataset(rule)
    slates, funnel = audit.recommend(inputs.system(rule), data)
    write_lists(rule.output.lists, slates, data.log)
    save(rule.output.funnel, {"funnel": funnel, "outside": slates.outside})
