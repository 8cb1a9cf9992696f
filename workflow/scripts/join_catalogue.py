from pathlib import Path

from recaudit.data.impressions import widened
from recaudit.data.log import Filtering, Log
from recaudit.jobs.job import job
from recaudit.storage.bundle import fields, part, restore, save

with job() as (audit, rule):
    heard, filtering = restore(rule.input.plays, Log), restore(rule.input.plays, Filtering)
    new = [{ids: part(file, f"1/{ids}") for ids in ("shown_users", "shown_items")} for file in rule.input.served]
    log = widened(heard, new)
    catalogue, funnel = audit.join_catalogue(Path(rule.params.folder), log, filtering)
    ids = {"new_users": log.users[len(heard.users) :], "new_items": log.items[len(heard.items) :]}
    save(rule.output[0], fields(catalogue) | ids | {"funnel": funnel})
