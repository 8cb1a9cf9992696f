from dataclasses import replace
from pathlib import Path

from recaudit.data.poor_joins import poor_joins
from recaudit.jobs import inputs
from recaudit.jobs.job import job, warn
from recaudit.storage.bundle import part
from recaudit.storage.recommendations import read_lists
from recaudit.storage.tables import write_tables

with job() as (audit, rule):
    data, shown = inputs.dataset(rule), {}
    for lists, funnel in zip(rule.input.lists, rule.input.funnels, strict=True):
        slates = replace(read_lists(lists, data.log), outside=part(funnel, "outside"))
        shown[Path(lists).stem] = slates, part(funnel, "funnel")
    refits = {Path(file).stem: part(file, "slots") for file in rule.input.refits}
    trials = {name: part(file, "trials") for name, file in zip(rule.params.tuned, rule.input.tunings, strict=True)}
    write_tables(rule.output, tables := audit.measure_exposure(data, shown, refits, trials))
    warn(rule, poor_joins(tables))
