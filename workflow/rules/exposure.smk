# The audit of one round: train, recommend, measure.

from recaudit.config.scenarios import RIVALS
from recaudit.jobs.plan import EXPOSURE

REMEDIED = audit.recommenders.get(audit.remedies.recommender)
TUNINGS = {name: plan.tuning(model)["tuning"] for name, model in audit.recommenders.items() if name in plan.to_tune}


rule exposure:
    input:
        TARGETS["exposure"],


rule tune:
    """Choose the settings that an ALS leaves open."""
    input:
        log=plan.log,
    output:
        plan.work("tuning/{recommender}.zip"),
    log:
        plan.log_file("tune-{recommender}"),
    benchmark:
        plan.timing("tune-{recommender}")
    conda:
        ENVIRONMENT
    threads: sizing.threads
    resources:
        **sizing.fitting(lambda w: (plan.to_tune[w.recommender], 20, 0)),
    params:
        system=lambda w: plan.system("tune", plan.to_tune[w.recommender], fit_only=True),
        test=audit.accuracy.model_dump(),
        seed=audit.seed,
    script:
        "../scripts/tune.py"


rule train:
    """Fit a factor model to the log."""
    input:
        unpack(lambda w: plan.tuning(plan.recommenders[w.recommender])),
        log=plan.log,
    output:
        plan.factors("{recommender}"),
    log:
        plan.log_file("train-{recommender}"),
    benchmark:
        plan.timing("train-{recommender}")
    conda:
        ENVIRONMENT
    threads: sizing.threads
    resources:
        **sizing.fitting(lambda w: (plan.recommenders[w.recommender], 1, 0)),
    params:
        system=lambda w: plan.system("train", plan.recommenders[w.recommender], fit_only=True),
        seed=audit.seed,
    script:
        "../scripts/train.py"


rule recommend:
    """Make every user's list, or read the lists that were served."""
    input:
        unpack(plan.recommend_inputs),
    output:
        lists=plan.lists("{recommender}"),
        funnel=plan.work("list-funnels/{recommender}.zip"),
    log:
        plan.log_file("recommend-{recommender}"),
    benchmark:
        plan.timing("recommend-{recommender}")
    conda:
        ENVIRONMENT
    threads: sizing.threads
    resources:
        **sizing.fitting(lambda w: (plan.recommenders[w.recommender], 1, 0)),
    params:
        system=lambda w: plan.system("recommend", plan.recommenders[w.recommender]),
        k=audit.k,
        seed=audit.seed,
    script:
        "../scripts/recommend.py"


rule refit:
    """Fit again from other seeds, to see which findings are those of one fit only."""
    input:
        unpack(lambda w: plan.needed_by(plan.recommenders[w.recommender])),
    output:
        plan.work("refits/{recommender}.zip"),
    log:
        plan.log_file("refit-{recommender}"),
    benchmark:
        plan.timing("refit-{recommender}")
    conda:
        ENVIRONMENT
    threads: sizing.threads
    resources:
        **sizing.fitting(lambda w: (plan.recommenders[w.recommender], audit.fits, 0)),
    params:
        system=lambda w: plan.system("refit", plan.recommenders[w.recommender]),
        fits=audit.fits,
        k=audit.k,
        seed=audit.seed,
    script:
        "../scripts/refit.py"


rule measure_exposure:
    """Who is shown how much, and who bears it."""
    input:
        log=plan.log,
        catalogue=plan.catalogue,
        tastes=plan.tastes,
        users=plan.work("users.zip"),
        lists=[plan.lists(name) for name in audit.recommenders],
        funnels=[plan.work(f"list-funnels/{name}.zip") for name in audit.recommenders],
        refits=[plan.work(f"refits/{name}.zip") for name in plan.refitted],
        tunings=list(TUNINGS.values()),
    output:
        plan.tables(EXPOSURE),
    log:
        plan.log_file("measure_exposure"),
    benchmark:
        plan.timing("measure_exposure")
    conda:
        ENVIRONMENT
    threads: sizing.threads
    resources:
        **sizing.fitting(lambda w: (None, len(audit.recommenders), audit.k * len(audit.recommenders))),
    params:
        names=list(audit.recommenders),
        refitted=plan.refitted,
        tuned=list(TUNINGS),
        tag_counting=audit.tag_counting.model_dump(),
        findings=audit.findings.model_dump(),
        seed=audit.seed,
        code=plan.code("measure_exposure"),
    script:
        "../scripts/measure_exposure.py"


rule test_accuracy:
    """Fit again without some of each user's items, and look for them in the lists."""
    input:
        unpack(lambda w: plan.needed_by(plan.recommenders[w.recommender])),
    output:
        plan.work("accuracy/{recommender}.zip"),
    log:
        plan.log_file("test_accuracy-{recommender}"),
    benchmark:
        plan.timing("test_accuracy-{recommender}")
    conda:
        ENVIRONMENT
    threads: sizing.threads
    resources:
        **sizing.fitting(lambda w: (plan.recommenders[w.recommender], 1, 0)),
    params:
        system=lambda w: plan.system("test_accuracy", plan.recommenders[w.recommender]),
        rivals=[plan.system("test_accuracy", rival) for rival in RIVALS.values()],  # served lists fit their own
        test=audit.accuracy.model_dump(),
        k=audit.k,
        seed=audit.seed,
    script:
        "../scripts/test_accuracy.py"


rule gather_accuracy:
    """One row per recommender."""
    input:
        [plan.work(f"accuracy/{name}.zip") for name in plan.tested],
    output:
        plan.tables("accuracy"),
    log:
        plan.log_file("gather_accuracy"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=plan.code("gather_accuracy"),
    script:
        "../scripts/gather_accuracy.py"


rule try_remedies:
    """Exposure against accuracy, for each re-ranker and strength."""
    input:
        unpack(lambda w: plan.needed_by(REMEDIED, always_catalogue=True)),
    output:
        plan.tables("remedies"),
    log:
        plan.log_file("try_remedies"),
    benchmark:
        plan.timing("try_remedies")
    conda:
        ENVIRONMENT
    threads: sizing.threads
    resources:
        **sizing.fitting(lambda w: (REMEDIED, 8, audit.remedies.candidates)),
    params:
        system=lambda w: plan.system("try_remedies", REMEDIED),
        remedies=audit.remedies.model_dump(exclude={"loop_strength"}),
        test=audit.accuracy.model_dump(),
        k=audit.k,
        seed=audit.seed,
    script:
        "../scripts/try_remedies.py"
