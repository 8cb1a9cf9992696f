from pathlib import Path

from recaudit.jobs.job import job

with job() as (audit, rule):
    audit.synthesize(Path(rule.output[0]).parent)
