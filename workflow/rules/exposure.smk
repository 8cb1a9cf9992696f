# From one round of lists to tables: exposure, accuracy and remedies.

MEASURES = audit.measures.values()
REMEDIED = plan.remedied and audit.recommenders[plan.remedied].model_copy(update={"rerank": None})
TUNED = [name for name, model in audit.recommenders.items() if model.needs_tuning]


rule measure_exposure:
    """Who is shown how much, and who bears it."""
    input:
        plays=results("work/log.zip"),
        catalogue=results("work/catalogue.zip"),
        tastes=results("work/tastes.zip"),
        users=results("work/users.zip"),
        lists=[results(f"recommendations/{name}.parquet") for name in audit.recommenders],
        funnels=[results(f"work/list-funnels/{name}.zip") for name in audit.recommenders],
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
        mem_mb=memory(lambda w: size.megabytes(gained=audit.k * len(audit.recommenders))),
        runtime=minutes(lambda w: size.seconds(fits=len(audit.recommenders) * (1 + 20 * len(MEASURES)))),
    params:
        tuned=TUNED,
        settings=uses.settings("measures", "tag_counting", "findings", "seed"),
        measures=uses.measures,
        code=uses.code("measure_exposure"),
    script:
        "../scripts/measure_exposure.py"


rule test_accuracy:
    """Fit without some of each user's items, and look for them in the lists of all that are fitted alike."""
    input:
        unpack(lambda w: catalogue_for(*tested_together(w).values()) | own_files(*tested_together(w).values())),
        unpack(lambda w: {f"fits_of_{kind}": fits(rival, 1, 1) for kind, rival in rivals(w).items()}),
        plays=results("work/log.zip"),
        tuning=lambda w: tuning(recommender(w)),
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


EXPOSURE = [
    *rules.measure_exposure.output,
    *(rules.gather_accuracy.output if plan.tested else []),
    *(rules.try_remedies.output if plan.remedied else []),
    *(results(f"models/{name}.npz") for name, model in audit.recommenders.items() if model.has_factors),
    *rules.measure_exposure.input.lists,
]


rule exposure:
    input:
        EXPOSURE,
