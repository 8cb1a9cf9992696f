from recaudit.config.feedback import Run
from recaudit.feedback.loop import nothing_taken, plays_per_pick, run_rounds
from recaudit.jobs import inputs
from recaudit.jobs.job import job, progress
from recaudit.storage.bundle import part, save

with job() as rule:
    run, plays, at = (
        Run(model=inputs.recommender(rule), **rule.params.run),
        part(rule.input.log, "plays"),
        rule.wildcards,
    )
    run.plays_added = plays_per_pick(run, plays)
    label = f"{at.scenario}, replicate {at.replicate}, from round {at.first}"
    measures, taken = run_rounds(
        run,
        plays,
        inputs.context(rule),
        rule.params.seed,
        int(at.replicate),
        progress(range(int(at.first), int(at.last) + 1), label, "rounds"),
        part(rule.input.previous[0], "taken") if rule.input.previous else nothing_taken(plays),
    )
    settled = inputs.settled(rule) | {"plays_added": run.plays_added}
    save(rule.output[0], measures | {"taken": taken, "settled": settled})
