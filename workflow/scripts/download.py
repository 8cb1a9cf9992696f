from pathlib import Path

from recaudit.data.published import Download
from recaudit.jobs.job import job
from recaudit.storage.results.seals import stamp

with job() as (audit, rule):
    file = audit.download(Download(rule.params.url, rule.params.checksum, ()), Path(rule.params.folder))
    Path(rule.output[0]).write_text(stamp(file))
