from pathlib import Path

from recaudit.data.poor_joins import poor_joins
from recaudit.jobs import inputs
from recaudit.jobs.job import job, warn
from recaudit.storage.bundle import part
from recaudit.storage.tables import write_tables

with job() as (audit, rule):
    data, files = inputs.dataset(rule), dict(zip(rule.params.served, rule.input.shown, strict=True))
    refits = {Path(file).stem: part(file, "slots") for file in rule.input.refits}
    trials = {name: part(file, "trials") for name, file in zip(rule.params.tuned, rule.input.tunings, strict=True)}
    funnels = {name: part(file, "1/funnel") for name, file in files.items() if rule.params.served[name]}
    tables = audit.measure_exposure(data, inputs.shown(rule, audit, data), refits, trials, funnels)
    write_tables(rule.output, tables)
    warn(rule, poor_joins(tables))
