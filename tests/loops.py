"""Runs the feedback loop's stages by themselves."""

from recaudit import Audit
from recaudit.config.feedback import Run
from recaudit.config.scenarios import describe, loop_scenarios
from recaudit.recommenders.system import System

from tests import logs

ALS = {"kind": "als", "factors": 8, "iterations": 5} | logs.PAPER
AUDIT = logs.auditor()


def rounds(data, numbers, taken=None, replicate=1, audit=AUDIT, **changes):
    """What one scenario records, and its state afterwards."""
    run = Run(**{"model": ALS, "users": "accept-all", "picks": 3, "plays_added": 1, "frozen": False, "k": 10} | changes)
    before = {"s": taken} if taken else {}
    recorded, taken = audit.run_rounds({"s": run}, System("r", run.model), data, replicate, numbers, before)
    return recorded["s"], taken["s"]


def loop_tables(data, config, unpaired=""):
    """Each scenario by itself, with fits of its own. The one named by `unpaired` gets other seeds than the rest."""
    plan, numbers = loop_scenarios(config), range(1, config.feedback.rounds + 1)
    stretches = [
        (r, {name: rounds(data, numbers, replicate=r + 100 * (name == unpaired), **dict(planned.run))[0]})
        for name, planned in plan.items()
        for r in range(1, config.feedback.replicates + 1)
    ]
    return Audit(config).gather_rounds(stretches, [describe(*entry) for entry in plan.items()], data.catalogue.items)
