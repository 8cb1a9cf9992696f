from recaudit.config.feedback import Run
from recaudit.jobs import inputs
from recaudit.jobs.job import job
from recaudit.jobs.stretches import span_of
from recaudit.storage.bundle import part, save

with job() as (audit, rule):
    runs = {name: Run(**described["settings"]) for name, described in rule.params.runs.items()}
    replicate, rounds = int(rule.wildcards.replicate), span_of(rule.output[0])
    before = part(rule.input.previous[0], "taken") if rule.input.previous else {}
    recorded, taken = audit.run_rounds(runs, inputs.system(rule), inputs.dataset(rule), replicate, rounds, before)
    save(rule.output[0], {"recorded": recorded, "taken": taken})
