from pathlib import Path

from recaudit.data.log import Log
from recaudit.jobs.job import job
from recaudit.storage.bundle import part, restore

with job() as (audit, rule):
    audit.save_model(part(rule.input.fits[0], "1"), restore(rule.input.plays, Log), Path(rule.output[0]))
