from recaudit.config.paradox import Population
from recaudit.jobs.job import job
from recaudit.jobs.stretches import span_of
from recaudit.storage.bundle import save

with job() as (audit, rule):
    worlds = audit.simulate_worlds_with_als(Population(**rule.params.population), span_of(rule.output[0]))
    save(rule.output[0], {"worlds": worlds})
