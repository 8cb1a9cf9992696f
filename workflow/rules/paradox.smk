# The agent-based model. It needs no dataset.

from recaudit.jobs.resources import world_megabytes, world_seconds


rule simulate_worlds:
    """A batch of worlds: burn-in and both simulations."""
    output:
        results("work/paradox/neighbours/{scenario}/{first}-{last}.zip"),
    log:
        results("logs/simulate_worlds-{scenario}-{first}-{last}.log"),
    benchmark:
        results("benchmarks/simulate_worlds-{scenario}-{first}-{last}.tsv")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda w: world_megabytes(plan.populations[w.scenario])),
        runtime=minutes(lambda w: span(w) * world_seconds(plan.populations[w.scenario])),
    params:
        population=lambda w: plan.populations[w.scenario].model_dump(),
        settings=uses.settings("seed"),
        code=uses.code("simulate_worlds"),
    script:
        "../scripts/simulate_worlds.py"


rule simulate_worlds_with_als:
    """The same worlds, with ALS serving the walks."""
    output:
        results("work/paradox/als/{scenario}/{first}-{last}.zip"),
    log:
        results("logs/simulate_worlds_with_als-{scenario}-{first}-{last}.log"),
    benchmark:
        results("benchmarks/simulate_worlds_with_als-{scenario}-{first}-{last}.tsv")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda w: world_megabytes(plan.populations[w.scenario])),
        runtime=minutes(lambda w: span(w) * world_seconds(plan.populations[w.scenario])),
    params:
        population=lambda w: plan.populations[w.scenario].model_dump(),
        settings=uses.settings("paradox.als", "seed"),
        code=uses.code("simulate_worlds_with_als"),
    script:
        "../scripts/simulate_worlds_with_als.py"


rule gather_worlds:
    """Means and intervals over worlds, and whether the paradox holds."""
    input:
        lambda w: [file for batch in plan.worlds.values() for file in worlds(batch)],
    output:
        tables("paradox_scenarios", "paradox_shares", "paradox_verdicts", "paradox_utility"),
    log:
        results("logs/gather_worlds.log"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        populations={name: plan.populations[batch.scenario].model_dump() for name, batch in plan.worlds.items()},
        totals={name: batch.total for name, batch in plan.worlds.items()},
        settings=uses.settings("findings"),
        code=uses.code("gather_worlds"),
    script:
        "../scripts/gather_worlds.py"


PARADOX = list(rules.gather_worlds.output) if plan.worlds else []


rule paradox:
    input:
        PARADOX,
