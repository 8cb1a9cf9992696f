# From the source's files to a Dataset: the filtered log, its catalogue, and the users' tastes.

NOT_DATA = ["dataset.mirror", "dataset.checksums"]


rule download:
    """Fetch and check one file."""
    output:
        results("work/downloads/{file}.checked"),
    log:
        results("logs/download-{file}.log"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        url=lambda w: sources.downloads[w.file].url,
        checksum=lambda w: sources.downloads[w.file].checksum,
        folder=lambda w: str(sources.folder),
    script:
        "../scripts/download.py"


if audit.dataset.source == "synthetic":

    rule synthesize:
        """Invent a log in the Million Song Dataset's file formats."""
        output:
            source_files(sources.plays + sources.metadata),
        log:
            results("logs/synthesize.log"),
        benchmark:
            results("benchmarks/synthesize.tsv")
        conda:
            ENVIRONMENT
        resources:
            mem_mb=memory(lambda w: size.to_read(per_row=45)),
            runtime=minutes(lambda w: size.to_read(per_row=1)),
        params:
            settings=uses.settings("dataset", "seed"),
            code=uses.code("synthesize"),
        script:
            "../scripts/synthesize.py"


rule filter_plays:
    """Read the plays and filter them."""
    input:
        source_files(sources.plays),
    output:
        results("work/log.zip"),
    log:
        results("logs/filter_plays.log"),
    benchmark:
        results("benchmarks/filter_plays.tsv")
    conda:
        ENVIRONMENT
    threads: 1 if size.is_small else 2
    resources:
        mem_mb=memory(lambda w: size.to_read(per_row=55)),
        runtime=minutes(lambda w: size.to_read(per_row=0.5)),
    params:
        settings=uses.settings("dataset.source", "dataset.interactions", "filter"),
        folder=lambda w: str(sources.folder),
        stamps=uses.stamps(sources.plays),
        code=uses.code("filter_plays", uses.source_module),
    script:
        "../scripts/filter_plays.py"


rule read_lists:
    """Read what a live system served."""
    input:
        plays=results("work/log.zip"),
        files=lambda w: list(map(str, sources.of(recommender(w)))),
    output:
        results("work/served/{recommender}/1-1.zip"),
    log:
        results("logs/read_lists-{recommender}.log"),
    benchmark:
        results("benchmarks/read_lists-{recommender}.tsv")
    conda:
        ENVIRONMENT
    threads: lambda w: min(2, size.threads(w))
    resources:
        mem_mb=memory(lambda w: size.megabytes() + size.of_slots(per_slot=60)),
        runtime=minutes(lambda w: size.of_slots(per_slot=1)),
    params:
        system=lambda w: uses.system(w.recommender, recommender(w)),
        settings=uses.settings("k", "seed"),
        code=uses.code("read_lists"),
    script:
        "../scripts/read_lists.py"


rule join_catalogue:
    """Join artists, titles, tags and attributes to what was heard or served, and count what each step lost."""
    input:
        plays=results("work/log.zip"),
        served=[results(f"work/served/{name}/1-1.zip") for name in plan.read],
        files=source_files(sources.metadata),
    output:
        results("work/catalogue.zip"),
    log:
        results("logs/join_catalogue.log"),
    benchmark:
        results("benchmarks/join_catalogue.tsv")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda w: size.to_read(per_row=50)),
        runtime=minutes(lambda w: size.to_read(per_row=0.5)),
    params:
        settings=uses.settings("dataset", without=[*NOT_DATA, "dataset.users"]),
        folder=lambda w: str(sources.folder),
        stamps=uses.stamps(sources.metadata),
        code=uses.code("join_catalogue", uses.source_module),
    script:
        "../scripts/join_catalogue.py"


rule join_users:
    """Join the users' attributes, if there are any, which completes the funnel."""
    input:
        plays=results("work/log.zip"),
        catalogue=results("work/catalogue.zip"),
        files=source_files(sources.users),
    output:
        users=results("work/users.zip"),
        tables=tables("data_funnel"),
    log:
        results("logs/join_users.log"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda w: size.megabytes()),
        runtime=minutes(lambda w: size.seconds()),
    params:
        settings=uses.settings("dataset", without=NOT_DATA),
        stamps=uses.stamps(sources.users),
        code=uses.code("join_users"),
    script:
        "../scripts/join_users.py"


rule find_tastes:
    """Choose the styles, and measure each user's taste for them."""
    input:
        plays=results("work/log.zip"),
        catalogue=results("work/catalogue.zip"),
    output:
        tastes=results("work/tastes.zip"),
        tables=tables("styles"),
    log:
        results("logs/find_tastes.log"),
    benchmark:
        results("benchmarks/find_tastes.tsv")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda w: size.megabytes()),
        runtime=minutes(lambda w: size.seconds()),
    params:
        settings=uses.settings("styles"),
        code=uses.code("find_tastes"),
    script:
        "../scripts/find_tastes.py"


rule checksum_inputs:
    """Record exactly which files were audited."""
    input:
        source_files(sources.plays + sources.metadata),
    output:
        tables("inputs"),
    log:
        results("logs/checksum_inputs.log"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        files=lambda w: sources.by_table(),
        stamps=uses.stamps(),
        code=uses.code("checksum_inputs"),
    script:
        "../scripts/checksum_inputs.py"


DATA = tables("data_funnel", "inputs", "styles")


rule data:
    input:
        DATA,
