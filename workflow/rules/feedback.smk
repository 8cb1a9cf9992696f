# The feedback loop and the walks.

from recaudit.config.scenarios import describe
from recaudit.jobs.plan import LOOP, WALKS

WALKED = audit.recommenders.get(audit.walks.recommender)


rule feedback:
    input:
        TARGETS["feedback"],


rule run_rounds:
    """A stretch of rounds of one scenario and replicate."""
    input:
        unpack(plan.round_inputs),
    output:
        plan.work("feedback/{scenario}/{replicate}/{first}-{last}.zip"),
    log:
        plan.log_file("run_rounds-{scenario}-{replicate}-{first}-{last}"),
    benchmark:
        plan.timing("run_rounds-{scenario}-{replicate}-{first}-{last}")
    conda:
        ENVIRONMENT
    threads: sizing.threads
    resources:
        **sizing.fitting(plan.round_work),
    params:
        system=lambda w: plan.system("run_rounds", plan.runs[w.scenario].run.model),
        run=lambda w: plan.runs[w.scenario].run.model_dump(exclude={"model"}),
        seed=audit.seed,
    script:
        "../scripts/run_rounds.py"


rule gather_rounds:
    """Curves, trends and amplification, with intervals over replicates."""
    input:
        rounds=lambda w: plan.all_rounds(),
        catalogue=plan.catalogue,
    output:
        plan.tables(LOOP),
    log:
        plan.log_file("gather_rounds"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        scenarios=lambda w: [describe(name, planned) for name, planned in plan.runs.items()],
        rounds=audit.feedback.rounds,
        findings=audit.findings.model_dump(),
        code=plan.code("gather_rounds"),
    script:
        "../scripts/gather_rounds.py"


rule walk_new_users:
    """New users follow several fits of the model, blindly or by taste."""
    input:
        unpack(lambda w: plan.tuning(WALKED)),
        log=plan.log,
        tastes=plan.tastes,
    output:
        plan.tables(WALKS),
    log:
        plan.log_file("walk_new_users"),
    benchmark:
        plan.timing("walk_new_users")
    conda:
        ENVIRONMENT
    threads: sizing.threads
    resources:
        **sizing.fitting(lambda w: (WALKED, 2 * audit.walks.fits, 0)),
    params:
        system=lambda w: plan.system("walk_new_users", WALKED, fit_only=True),
        walks=audit.walks.model_dump(),
        findings=audit.findings.model_dump(),
        k=audit.k,
        seed=audit.seed,
    script:
        "../scripts/walk_new_users.py"
