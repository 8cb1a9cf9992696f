from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.recommenders.refits import refit_slots
from recaudit.storage.bundle import part, save

with job() as rule:
    plays, params = part(rule.input.log, "plays"), rule.params
    slots = refit_slots(inputs.recommender(rule), inputs.context(rule), plays, params.k, params.fits, params.seed)
    save(rule.output[0], {"slots": slots})
