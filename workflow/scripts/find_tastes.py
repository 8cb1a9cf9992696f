from recaudit.data.catalogue import Catalogue
from recaudit.data.log import Log
from recaudit.jobs.job import job
from recaudit.storage.bundle import fields, restore, save
from recaudit.storage.tables import write_tables

with job() as (audit, rule):
    tastes = audit.find_tastes(restore(rule.input.plays, Log), restore(rule.input.catalogue, Catalogue))
    save(rule.output.tastes, fields(tastes))
    write_tables(rule.output.tables, {"styles": tastes.table()})
