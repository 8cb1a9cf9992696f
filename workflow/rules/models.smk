# From the Dataset to models, and from those to lists. Recommenders that are fitted alike share the first one's fits.


rule tune:
    """Choose the settings that a model leaves open."""
    input:
        unpack(lambda w: catalogue_for(recommender(w).as_fitted()) | own_files(recommender(w).as_fitted())),
        plays=results("work/log.zip"),
    output:
        results("work/tuning/{recommender}.zip"),
    log:
        results("logs/tune-{recommender}.log"),
    benchmark:
        results("benchmarks/tune-{recommender}.tsv")
    conda:
        ENVIRONMENT
    threads: size.threads
    resources:
        mem_mb=memory(lambda w: size.megabytes(recommender(w))),
        runtime=minutes(lambda w: size.seconds(recommender(w), fits=20)),
    params:
        system=lambda w: uses.system(w.recommender, recommender(w).as_fitted()),
        settings=uses.settings("accuracy", "seed"),
        code=uses.code("tune"),
    script:
        "../scripts/tune.py"


rule train:
    """Fit a model to the log, from some of the seeds."""
    input:
        unpack(lambda w: catalogue_for(recommender(w).as_fitted()) | own_files(recommender(w).as_fitted())),
        plays=results("work/log.zip"),
        tuning=lambda w: tuning(recommender(w)),
    output:
        results("work/fits/{recommender}/{first}-{last}.zip"),
    log:
        results("logs/train-{recommender}-{first}-{last}.log"),
    benchmark:
        results("benchmarks/train-{recommender}-{first}-{last}.tsv")
    conda:
        ENVIRONMENT
    threads: size.threads
    resources:
        mem_mb=memory(lambda w: size.megabytes(recommender(w))),
        runtime=minutes(lambda w: size.seconds(recommender(w), fits=span(w))),
    params:
        system=lambda w: uses.system(w.recommender, recommender(w).as_fitted()),
        settings=uses.settings("seed"),
        code=uses.code("train"),
    script:
        "../scripts/train.py"


rule save_model:
    """Write the first fit's factors with their ids."""
    input:
        plays=results("work/log.zip"),
        fits=lambda w: fits(recommender(w), 1, 1),
    output:
        results("models/{recommender}.npz"),
    log:
        results("logs/save_model-{recommender}.log"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=uses.code("save_model"),
    script:
        "../scripts/save_model.py"


rule recommend:
    """Make every user's list, or cut the one that was served to k."""
    input:
        unpack(lambda w: catalogue_for(recommender(w)) | own_files(recommender(w))),
        plays=results("work/log.zip"),
        tuning=lambda w: tuning(recommender(w)),
        fits=lambda w: fits(recommender(w), 1, 1),
    output:
        results("recommendations/{recommender}.parquet"),
    log:
        results("logs/recommend-{recommender}.log"),
    benchmark:
        results("benchmarks/recommend-{recommender}.tsv")
    conda:
        ENVIRONMENT
    threads: size.threads
    resources:
        mem_mb=memory(lambda w: size.megabytes(recommender(w))),
        runtime=minutes(lambda w: size.seconds(recommender(w))),
    params:
        system=lambda w: uses.system(w.recommender, recommender(w)),
        settings=uses.settings("k", "seed"),
        code=uses.code("recommend"),
    script:
        "../scripts/recommend.py"


rule refit:
    """Make the lists of the other fits, to see which findings are those of one fit only."""
    input:
        unpack(lambda w: catalogue_for(recommender(w)) | own_files(recommender(w))),
        plays=results("work/log.zip"),
        tuning=lambda w: tuning(recommender(w)),
        fits=lambda w: fits(recommender(w), 2, audit.fits),
    output:
        results("work/refits/{recommender}.zip"),
    log:
        results("logs/refit-{recommender}.log"),
    benchmark:
        results("benchmarks/refit-{recommender}.tsv")
    conda:
        ENVIRONMENT
    threads: size.threads
    resources:
        mem_mb=memory(lambda w: size.megabytes(recommender(w))),
        runtime=minutes(lambda w: size.seconds(recommender(w), fits=audit.fits)),
    params:
        system=lambda w: uses.system(w.recommender, recommender(w)),
        settings=uses.settings("fits", "k", "seed"),
        code=uses.code("refit"),
    script:
        "../scripts/refit.py"
