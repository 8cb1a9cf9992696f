"""What all benchmarks share: the data, the clock and the printed line."""

import json
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

from recaudit.data.catalogue import Catalogue
from recaudit.data.dataset import Dataset
from recaudit.data.log import Log
from recaudit.data.tastes import Tastes
from recaudit.storage.bundle import restore

SNAKEFILE = Path(__file__).resolve().parents[1] / "Snakefile"
PAPER = {
    "recommenders": {"als": {"kind": "als", "confidence": "plays", "alpha": 1, "regularization": 0.01}},
    "feedback": {"scenarios": {"paper": {"recommender": "als", "plays_added": 1}}},
}


def timed(function, *args, **kwargs):
    start = time.perf_counter()
    result = function(*args, **kwargs)
    return time.perf_counter() - start, result


# A child's peak memory starts from its parent's, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:]).returncode
print("", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(status)
"""


def process(*command, cwd=None):
    """Seconds of a command, and the peak GB of its largest process."""
    arguments = [sys.executable, "-c", MEASURE, *map(str, command)]
    seconds, done = timed(subprocess.run, arguments, cwd=cwd, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return seconds, int(done.stderr.split()[-1]) * 1024 / 1e9


class Bench:
    def __init__(self, folder, users, real_data):
        self.folder, self.users, self.real_data, self.disagreements = folder, users, real_data, []
        folder.mkdir(parents=True, exist_ok=True)

    def snakemake(self, *arguments, name="bench", **config):
        config = {"name": name, "dataset": {"source": "synthetic", "users": self.users}} | config
        (self.folder / f"{name}.json").write_text(json.dumps(config))
        command = [sys.executable, "-m", "snakemake", "-s", SNAKEFILE, "--configfile", f"{name}.json", "--cores", 8]
        return process(*command, *arguments, cwd=self.folder)

    def load(self, name="bench", **config):
        self.snakemake("data", name=name, **config)
        work = self.folder / "results" / name / "work"
        parts = {"log": Log, "catalogue": Catalogue, "tastes": Tastes}
        return Dataset(*(restore(work / f"{part}.zip", kind) for part, kind in parts.items()))

    @cached_property
    def dataset(self):
        dataset = self.load(
            **PAPER
        )  # the config of the timed job, or each run would first ask what a change has outdated
        print("Synthetic log: {:,} × {:,}, {:,} rows".format(*dataset.log.plays.shape, dataset.log.plays.nnz))
        return dataset

    def report(self, work, ours, peer, theirs, check, agrees=True):
        print(f"| {work} | {ours:.3g} s | {peer} {theirs:.3g} s | {theirs / ours:.1f}× | {check} |", flush=True)
        if not agrees:
            self.disagreements.append(work)
