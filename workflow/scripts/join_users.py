from recaudit.data.catalogue import Catalogue
from recaudit.data.log import Filtering
from recaudit.data.poor_joins import poor_joins
from recaudit.jobs import inputs
from recaudit.jobs.job import job, warn
from recaudit.storage.bundle import part, restore, save
from recaudit.storage.tables import write_tables

with job() as (audit, rule):
    log, filtering = inputs.log(rule), restore(rule.input.plays, Filtering)
    catalogue, funnel = restore(rule.input.catalogue, Catalogue), part(rule.input.catalogue, "funnel")
    attributes, funnel = audit.join_users(log, filtering, catalogue, funnel)
    save(rule.output.users, {"attributes": attributes})
    write_tables(rule.output.tables, {"data_funnel": funnel})
    warn(rule, poor_joins({"data_funnel": funnel}))
