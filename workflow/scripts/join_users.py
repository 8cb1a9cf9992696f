from recaudit.config.tables import UsersFile
from recaudit.data.log import Filtering, Log
from recaudit.data.poor_joins import poor_joins
from recaudit.data.users import join_users
from recaudit.jobs.job import job, warn
from recaudit.storage.bundle import load, restore, save
from recaudit.storage.tables import write_tables

with job() as rule:
    file = UsersFile(**rule.params.file) if rule.params.file else None
    items, funnel = load(rule.input.catalogue, "items", "funnel").values()
    log, filtering = restore(rule.input.log, Log), restore(rule.input.log, Filtering)
    attributes, funnel = join_users(file, log, filtering, items["artist"].to_numpy(), funnel)
    save(rule.output.users, {"attributes": attributes})
    write_tables(rule.output.tables, {"data_funnel": funnel})
    warn(rule, poor_joins({"data_funnel": funnel}))
