from pathlib import Path

import pandas as pd
from recaudit.jobs.job import job
from recaudit.storage.results.folder import ResultsFolder

with job() as (audit, rule):
    page, figures = Path(rule.output.page), Path(rule.output.figures)
    audit.write_report({Path(file).stem: pd.read_parquet(file) for file in rule.input}, page, figures)
    ResultsFolder(page.parent).publish_figures(figures)
