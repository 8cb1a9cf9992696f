from collections import defaultdict
from pathlib import Path

import pandas as pd
from recaudit.config.paradox import Population
from recaudit.jobs.job import job
from recaudit.storage.bundle import part
from recaudit.storage.tables import write_tables

with job() as (audit, rule):
    batches = defaultdict(list)
    for path in map(Path, rule.input):
        recommender, scenario = path.parts[-3:-1]
        name, batch = scenario if recommender == "neighbours" else f"{scenario}.als", part(path, "worlds")
        batches[name].append(batch[batch["world"] <= rule.params.totals[name]])
    populations = {name: Population(**settings) for name, settings in rule.params.populations.items()}
    worlds = {name: pd.concat(parts) for name, parts in batches.items()}
    write_tables(rule.output, audit.gather_worlds(worlds, populations))
