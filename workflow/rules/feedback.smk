# The feedback loop and the walks.

from recaudit.config.scenarios import describe

WALKED = plan.walked and audit.recommenders[plan.walked].as_fitted()
REPLICATES = range(1, audit.feedback.replicates + 1)


rule run_rounds:
    """A stretch of rounds of one replicate, for a scenario and those that share each round's fit with it."""
    input:
        unpack(lambda w: own_files(*run_together(w).values(), plugins=MEASURES)),
        plays=results("work/log.zip"),
        catalogue=results("work/catalogue.zip"),
        tastes=results("work/tastes.zip"),
        tuning=lambda w: tuning(looped(w)),
        fits=lambda w: fits(looped(w), int(w.replicate), int(w.replicate)),
        previous=lambda w: rounds(w.scenario, w.replicate, int(w.first) - 1)[-1:],
    output:
        results("work/feedback/{scenario}/{replicate}/{first}-{last}.zip"),
    log:
        results("logs/run_rounds-{scenario}-{replicate}-{first}-{last}.log"),
    benchmark:
        results("benchmarks/run_rounds-{scenario}-{replicate}-{first}-{last}.tsv")
    conda:
        ENVIRONMENT
    threads: size.threads
    resources:
        mem_mb=memory(lambda w: size.megabytes(looped(w), gained=gained(w))),
        runtime=minutes(lambda w: size.seconds(looped(w), fits=span(w), gained=gained(w))),
    params:
        system=lambda w: uses.system(plan.fitted_as(looped(w)), looped(w).as_fitted()),
        runs=lambda w: {name: uses.run(run) for name, run in run_together(w).items()},
        settings=uses.settings("measures", "seed"),
        measures=uses.measures,
        code=uses.code("run_rounds"),
    script:
        "../scripts/run_rounds.py"


rule gather_rounds:
    """Curves, trends and amplification, with intervals over replicates."""
    input:
        rounds=lambda w: [
            file for s in plan.run_together for r in REPLICATES for file in rounds(s, r, audit.feedback.rounds)
        ],
        catalogue=results("work/catalogue.zip"),
    output:
        tables("scenarios", "feedback_measures", "feedback_rounds", "feedback_curves", "feedback_trends"),
        tables("tracked_items", "style_amplification", "style_curves", "style_findings"),
    log:
        results("logs/gather_rounds.log"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        scenarios=lambda w: [describe(name, planned) for name, planned in plan.runs.items()],
        settings=uses.settings("feedback.rounds", "findings"),
        code=uses.code("gather_rounds"),
    script:
        "../scripts/gather_rounds.py"


rule walk_new_users:
    """New users follow several fits of the model, blindly or by taste."""
    input:
        plays=results("work/log.zip"),
        catalogue=results("work/catalogue.zip"),
        tastes=results("work/tastes.zip"),
        tuning=lambda w: tuning(WALKED),
        fits=lambda w: fits(WALKED, 1, audit.walks.fits),
    output:
        tables("walks", "walk_findings"),
    log:
        results("logs/walk_new_users.log"),
    benchmark:
        results("benchmarks/walk_new_users.tsv")
    conda:
        ENVIRONMENT
    threads: size.threads
    resources:
        mem_mb=memory(lambda w: size.megabytes(WALKED)),
        runtime=minutes(lambda w: size.seconds(WALKED, fits=audit.walks.fits)),
    params:
        system=lambda w: uses.system(plan.walked, WALKED),
        settings=uses.settings("walks", "findings", "k", "seed"),
        code=uses.code("walk_new_users"),
    script:
        "../scripts/walk_new_users.py"


FEEDBACK = [*(rules.gather_rounds.output if plan.runs else []), *(rules.walk_new_users.output if plan.walked else [])]


rule feedback:
    input:
        FEEDBACK,
