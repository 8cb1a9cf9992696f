from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.storage.bundle import save

with job() as (audit, rule):
    alike = [inputs.system(rule, described) for described in rule.params.systems]
    rows, fit = audit.test_accuracy(alike, inputs.dataset(rule), inputs.rivals(rule))
    save(rule.output[0], {"rows": rows, "fit": fit})
