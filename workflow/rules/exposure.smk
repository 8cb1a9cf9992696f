# From one round of lists to tables: exposure, accuracy and remedies.

MEASURES = audit.measures.values()
REMEDIED = plan.remedied and audit.recommenders[plan.remedied].model_copy(update={"rerank": None})
TUNED = [name for name, model in audit.recommenders.items() if model.needs_tuning]
LISTS = {name: results(f"recommendations/{name}.parquet") for name in audit.recommenders}
SHOWN = [fits(audit.served[name], 1, 1)[0] if name in audit.served else file for name, file in LISTS.items()]
SERVED = {name: uses.system(name, model) if model.is_served else None for name, model in audit.recommenders.items()}


rule measure_exposure:
    """Who is shown how much, and who bears it."""
    input:
        plays=results("work/log.zip"),
        catalogue=results("work/catalogue.zip"),
        tastes=results("work/tastes.zip"),
        users=results("work/users.zip"),
        shown=SHOWN,
        refits=[results(f"work/refits/{name}.zip") for name in plan.refitted],
        tunings=[tuning(audit.recommenders[name])[0] for name in TUNED],
    output:
        tables("exposure_summary", "exposure_measures", "measures", "concentration", "lorenz"),
        tables("artist_exposure", "tag_exposure", "exposure_bands", "tag_countings"),
        tables("popularity_bands", "style_exposure", "attribute_exposure", "user_groups"),
        tables("list_funnel", "tuning"),
    log:
        results("logs/measure_exposure.log"),
    benchmark:
        results("benchmarks/measure_exposure.tsv")
    conda:
        ENVIRONMENT
    threads: size.threads
    resources:
        mem_mb=memory(lambda w: size.megabytes(gained=audit.k * len(LISTS)) + size.of_slots(per_slot=50)),
        runtime=minutes(lambda w: size.seconds(fits=len(LISTS) * (1 + 20 * len(MEASURES))) + size.of_slots(per_slot=2)),
    params:
        tuned=TUNED,
        served=SERVED,
        settings=uses.settings("measures", "tag_counting", "findings", "k", "seed"),
        measures=uses.measures,
        code=uses.code("measure_exposure"),
    script:
        "../scripts/measure_exposure.py"


rule observe:
    """Systems against each other, each period, and what was shown beside what people chose."""
    input:
        plays=results("work/log.zip"),
        catalogue=results("work/catalogue.zip"),
        tastes=results("work/tastes.zip"),
        users=results("work/users.zip"),
        shown=SHOWN,
    output:
        tables("comparisons", "observed", "listening_origins"),
        tables("exposure_periods", "exposure_trends", "period_comparisons"),
    log:
        results("logs/observe.log"),
    benchmark:
        results("benchmarks/observe.tsv")
    conda:
        ENVIRONMENT
    threads: size.threads
    resources:
        mem_mb=memory(lambda w: size.megabytes(gained=audit.k * len(LISTS)) + size.of_slots(per_slot=50)),
        runtime=minutes(lambda w: size.seconds(fits=len(LISTS) * (1 + 20 * len(MEASURES))) + size.of_slots(per_slot=2)),
    params:
        served=SERVED,
        settings=uses.settings("measures", "period", "compare", "findings", "k", "seed"),
        measures=uses.measures,
        code=uses.code("observe"),
    script:
        "../scripts/observe.py"


rule test_accuracy:
    """Fit without some of each user's items, and look for them in the lists of all that are fitted alike."""
    input:
        unpack(lambda w: catalogue_for(*tested_together(w).values()) | own_files(*tested_together(w).values())),
        unpack(lambda w: {f"fits_of_{kind}": fits(rival, 1, 1) for kind, rival in rivals(w).items()}),
        plays=results("work/log.zip"),
        tuning=lambda w: tuning(recommender(w)),
        fits=lambda w: fits(recommender(w), 1, 1) if recommender(w).is_served else [],
    output:
        results("work/accuracy/{recommender}.zip"),
    log:
        results("logs/test_accuracy-{recommender}.log"),
    benchmark:
        results("benchmarks/test_accuracy-{recommender}.tsv")
    conda:
        ENVIRONMENT
    threads: size.threads
    resources:
        mem_mb=memory(lambda w: size.megabytes(recommender(w))),
        runtime=minutes(lambda w: size.seconds(recommender(w), fits=len(tested_together(w)))),
    params:
        systems=lambda w: [uses.system(name, model) for name, model in tested_together(w).items()],
        rivals=lambda w: {kind: uses.system(kind, rival) for kind, rival in rivals(w).items()},
        settings=uses.settings("accuracy", "k", "seed"),
        code=uses.code("test_accuracy"),
    script:
        "../scripts/test_accuracy.py"


rule gather_accuracy:
    """One row per recommender."""
    input:
        [results(f"work/accuracy/{name}.zip") for name in plan.tested_together],
    output:
        tables("accuracy"),
    log:
        results("logs/gather_accuracy.log"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        order=list(plan.tested),
        code=uses.code("gather_accuracy"),
    script:
        "../scripts/gather_accuracy.py"


rule try_remedies:
    """Exposure against accuracy, for each re-ranker and strength."""
    input:
        unpack(lambda w: own_files(REMEDIED, plugins=[*audit.remedies.methods, *MEASURES])),
        plays=results("work/log.zip"),
        catalogue=results("work/catalogue.zip"),
        tastes=results("work/tastes.zip"),
        tuning=lambda w: tuning(REMEDIED),
        fits=lambda w: fits(REMEDIED, 1, 1),
        held_out=lambda w: results(f"work/accuracy/{plan.tested_as(plan.remedied)}.zip"),
    output:
        tables("remedies", "remedy_measures"),
    log:
        results("logs/try_remedies.log"),
    benchmark:
        results("benchmarks/try_remedies.tsv")
    conda:
        ENVIRONMENT
    threads: size.threads
    resources:
        mem_mb=memory(lambda w: size.megabytes(REMEDIED, gained=audit.remedies.candidates)),
        runtime=minutes(lambda w: size.seconds(REMEDIED, fits=8, gained=audit.remedies.candidates)),
    params:
        system=lambda w: uses.system(plan.remedied, REMEDIED),
        settings=uses.settings("remedies", "measures", "accuracy", "k", "seed", without=["remedies.loop_strength"]),
        plugins=lambda w: uses.plugins(audit.remedies.methods),
        measures=uses.measures,
        code=uses.code("try_remedies"),
    script:
        "../scripts/try_remedies.py"


CHECKS = tables("checks") if audit.checks else []
EXPOSURE = [
    *rules.measure_exposure.output,
    *(rules.observe.output if plan.observes else []),
    *(rules.gather_accuracy.output if plan.tested else []),
    *(rules.try_remedies.output if plan.remedied else []),
    *(results(f"models/{name}.npz") for name, model in audit.recommenders.items() if model.has_factors),
    *(file for name, file in LISTS.items() if name not in audit.served or audit.served[name].may_be_plain),
]


rule exposure:
    input:
        EXPOSURE,
        CHECKS,
