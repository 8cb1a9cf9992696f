from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.storage.tables import write_tables

with job() as (audit, rule):
    data = inputs.dataset(rule)
    shown = inputs.shown(rule, audit, data)
    served = [name for name in shown if rule.params.served[name.split(".")[0]]]
    write_tables(rule.output, audit.observe(data, shown, served))
