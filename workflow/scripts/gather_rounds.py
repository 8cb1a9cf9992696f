from pathlib import Path

from recaudit.config.audit import Findings
from recaudit.feedback.tables import feedback_tables
from recaudit.jobs.job import job
from recaudit.storage.bundle import part
from recaudit.storage.tables import write_tables
from recaudit.tabular import stacked

with job() as rule:
    files = {(path.parts[-3], int(path.parts[-2]), path.name): path for path in map(Path, rule.input.rounds)}
    measures = {}
    for name in ("rounds", "tracked", "styles"):
        table = stacked({key: part(path, name) for key, path in files.items()}, "scenario", "replicate", "file")
        measures[name] = table[table["round"] <= rule.params.rounds].drop(columns="file")
    settled = {scenario: part(path, "settled") for (scenario, *_), path in files.items()}
    scenarios = [row | settled[row["scenario"]] for row in rule.params.scenarios]
    items, limits = part(rule.input.catalogue, "items"), Findings(**rule.params.findings)
    write_tables(rule.output, feedback_tables(measures, scenarios, items, limits))
