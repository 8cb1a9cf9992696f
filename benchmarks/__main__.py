import argparse
import os
import sys
from pathlib import Path

from recaudit.data.synthetic.music import REAL_USERS

from benchmarks import live, reading, rounds, scale, stages
from benchmarks.bench import Bench

SECTIONS = {
    "paper": rounds.paper,
    "training": rounds.training,
    "unprunable": rounds.unprunable,
    **{f"factors-{count}": rounds.with_factors(count) for count in (32, 100, 128, 300)},
    "no-singles": rounds.no_singles,
    "late-round": rounds.late_round,
    "real": rounds.real,
    "loading": stages.loading,
    "shapes": reading.shapes,
    "impressions": live.impressions,
    "paradox": stages.paradox,
    "additions": stages.additions,
    "workflow": scale.workflow,
    "growth": scale.growth,
    "limits": scale.limits,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Run it on an otherwise idle machine.")
parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"default: all of {', '.join(SECTIONS)}")
parser.add_argument("--users", type=int, default=REAL_USERS, help="size of the synthetic log")
parser.add_argument("--folder", type=Path, default=Path("resources/benchmarks"), help="for data and results")
options = parser.parse_args()
if unknown := set(options.sections) - set(SECTIONS):
    parser.error(f"no such section: {', '.join(unknown)}")
real_data = os.environ.get("RECAUDIT_TEST_DATA")
bench = Bench(options.folder.resolve(), options.users, real_data and Path(real_data).resolve())
print("| work | recaudit | peer | ratio | agreement |")
for section in options.sections or SECTIONS:
    SECTIONS[section](bench)
sys.exit(f"The answers disagree in: {', '.join(bench.disagreements)}" if bench.disagreements else 0)
