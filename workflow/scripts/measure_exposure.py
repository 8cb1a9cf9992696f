from recaudit.config.audit import Findings, TagCounting
from recaudit.data.catalogue import Catalogue
from recaudit.data.dataset import Dataset
from recaudit.data.log import Log
from recaudit.data.poor_joins import poor_joins
from recaudit.data.tastes import Tastes
from recaudit.jobs.job import job, warn
from recaudit.metrics.tables import exposure_tables
from recaudit.storage.bundle import part, restore
from recaudit.storage.lists import read_lists
from recaudit.storage.tables import write_tables
from recaudit.tabular import stacked

with job() as rule:
    log, params = restore(rule.input.log, Log), rule.params
    catalogue, tastes = restore(rule.input.catalogue, Catalogue), restore(rule.input.tastes, Tastes)
    dataset = Dataset(log, catalogue, tastes, part(rule.input.users, "attributes"))
    lists, funnels, outside = {}, {}, {}
    for name, served, funnel in zip(params.names, rule.input.lists, rule.input.funnels, strict=True):
        lists[name], outside[name] = read_lists(served, log), part(funnel, "outside")
        if (steps := part(funnel, "funnel")) is not None:
            funnels[name] = steps
    refits = {name: part(file, "slots") for name, file in zip(params.refitted, rule.input.refits, strict=True)}
    trials = {name: part(file, "trials") for name, file in zip(params.tuned, rule.input.tunings, strict=True)}
    limits, counting = Findings(**params.findings), TagCounting(**params.tag_counting)
    tables = exposure_tables(dataset, lists, limits, params.seed, refits, counting, outside)
    tables |= {"list_funnel": stacked(funnels, "recommender"), "tuning": stacked(trials, "recommender")}
    write_tables(rule.output, tables)
    warn(rule, poor_joins(tables))
