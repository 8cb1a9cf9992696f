from pathlib import Path

import pandas as pd
from recaudit.config.load import parse
from recaudit.jobs.folder import ResultsFolder
from recaudit.jobs.job import job
from recaudit.report.page import write_report

with job() as rule:
    tables = {Path(file).stem: pd.read_parquet(file) for file in rule.input}
    page, figures = Path(rule.output.page), Path(rule.output.figures)
    write_report(parse(rule.params.audit), tables, page, figures)
    ResultsFolder(page.parent).publish_figures(figures)
