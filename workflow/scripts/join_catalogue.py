from pathlib import Path

from pydantic import TypeAdapter
from recaudit.config.dataset import Source
from recaudit.data.catalogue import build_catalogue
from recaudit.data.log import Filtering, Log
from recaudit.data.sources import reader
from recaudit.jobs.job import job
from recaudit.storage.bundle import fields, restore, save

with job() as rule:
    source: Source = TypeAdapter(Source).validate_python(rule.params.source["settings"])
    log = restore(rule.input.log, Log)
    metadata = reader(source.source).metadata(source, Path(rule.params.source["folder"]), log)
    catalogue, funnel = build_catalogue(log, restore(rule.input.log, Filtering), metadata)
    save(rule.output[0], fields(catalogue) | {"funnel": funnel})
