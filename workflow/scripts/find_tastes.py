from recaudit.data.catalogue import Catalogue
from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.storage.bundle import fields, restore, save
from recaudit.storage.tables import write_tables

with job() as (audit, rule):
    tastes = audit.find_tastes(inputs.log(rule), restore(rule.input.catalogue, Catalogue))
    save(rule.output.tastes, fields(tastes))
    write_tables(rule.output.tables, {"styles": tastes.table()})
