from pathlib import Path

from recaudit.jobs.job import job
from recaudit.storage.bundle import part
from recaudit.storage.tables import write_tables

with job() as (audit, rule):
    stretches = [(int(Path(file).parent.name), part(file, "recorded")) for file in rule.input.rounds]
    write_tables(
        rule.output, audit.gather_rounds(stretches, rule.params.scenarios, part(rule.input.catalogue, "items"))
    )
