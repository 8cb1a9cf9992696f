"""Runs the feedback loop without Snakemake."""

from recaudit.config.feedback import Run
from recaudit.config.scenarios import describe, loop_scenarios
from recaudit.feedback import loop
from recaudit.feedback.tables import feedback_tables
from recaudit.tabular import stacked

from tests import logs

ALS = {"kind": "als", "factors": 8, "iterations": 5} | logs.PAPER


def rounds(data, numbers, taken=None, replicate=1, **changes):
    run = Run(**{"model": ALS, "users": "accept-all", "picks": 3, "plays_added": 1, "frozen": False, "k": 10} | changes)
    taken = loop.nothing_taken(data.log.plays) if taken is None else taken
    return loop.run_rounds(run, data.log.plays, logs.context(data), 0, replicate, numbers, taken)


def loop_tables(data, audit, unpaired=""):
    """The scenario named by `unpaired` gets other seeds than the rest."""
    plan, numbers = loop_scenarios(audit), range(1, audit.feedback.rounds + 1)
    measured = {
        (name, r): rounds(data, numbers, replicate=r + 100 * (name == unpaired), **dict(planned.run))[0]
        for name, planned in plan.items()
        for r in range(1, audit.feedback.replicates + 1)
    }
    measures = {
        part: stacked({key: tables[part] for key, tables in measured.items()}, "scenario", "replicate")
        for part in ("rounds", "tracked", "styles")
    }
    return feedback_tables(measures, [describe(*entry) for entry in plan.items()], data.catalogue.items, audit.findings)
