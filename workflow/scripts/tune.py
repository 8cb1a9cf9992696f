from recaudit.config.audit import Accuracy
from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.recommenders.tuning import tune
from recaudit.storage.bundle import fields, part, save

with job() as rule:
    plays, test = part(rule.input.log, "plays"), Accuracy(**rule.params.test)
    save(rule.output[0], fields(tune(inputs.recommender(rule), plays, test, rule.params.seed)))
