from recaudit.data.log import Log
from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.recommenders.kinds import build, serve
from recaudit.seeds import round_seed
from recaudit.storage.bundle import restore, save
from recaudit.storage.factors import read_factors
from recaudit.storage.lists import write_lists

with job() as rule:
    log, settings, seed = restore(rule.input.log, Log), inputs.recommender(rule), round_seed(rule.params.seed)
    context = inputs.context(rule, log)
    model = build(settings, context)
    if rule.input.get("factors"):
        model.keep(*read_factors(rule.input.factors))
    else:
        model.fit(log.plays, seed)
    lists = serve(model, settings, context, log.plays, rule.params.k, seed)
    write_lists(rule.output.lists, known := lists.among(len(log.items)), log)
    save(rule.output.funnel, {"funnel": getattr(model, "funnel", None), "outside": len(lists.items) - len(known.items)})
