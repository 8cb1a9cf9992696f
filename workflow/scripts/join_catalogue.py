from pathlib import Path

from recaudit.data.log import Filtering, Log
from recaudit.jobs.job import job
from recaudit.storage.bundle import fields, restore, save

with job() as (audit, rule):
    log, filtering = restore(rule.input.plays, Log), restore(rule.input.plays, Filtering)
    catalogue, funnel = audit.join_catalogue(Path(rule.params.folder), log, filtering)
    save(rule.output[0], fields(catalogue) | {"funnel": funnel})
