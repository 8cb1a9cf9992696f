from recaudit.config.paradox import Population
from recaudit.config.recommenders import PaperAls
from recaudit.jobs.job import job, progress
from recaudit.paradox.with_als import simulate_with_als
from recaudit.storage.bundle import save

with job() as rule:
    at, population, als = rule.wildcards, Population(**rule.params.population), PaperAls(**rule.params.als)
    worlds = progress(range(int(at.first), int(at.last) + 1), f"{at.scenario} with ALS", "worlds")
    save(rule.output[0], {"worlds": simulate_with_als(population, als, rule.params.seed, worlds)})
