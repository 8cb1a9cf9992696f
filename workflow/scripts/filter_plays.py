from pathlib import Path

from recaudit.jobs.job import job
from recaudit.storage.bundle import fields, save

with job() as (audit, rule):
    log, filtering = audit.filter_plays(Path(rule.params.folder))
    save(rule.output[0], fields(log) | fields(filtering) | {"size": [len(log.users), log.plays.nnz]})
