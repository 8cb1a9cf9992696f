"""Kills, Ctrl-C and a full disk."""

import os
import random
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from tests import runs

pytestmark = pytest.mark.slow
KILLED_WHILE_FITTING = """
import signal
class Recommender:
    def fit(self, plays, seed): signal.raise_signal(signal.SIGKILL)
    def scores(self, users): ...
"""


def finished_jobs(output):
    """The first output of each job that Snakemake has reported as finished."""
    outputs = dict(reversed(match) for match in re.findall(r"output: ([^,\n]+).*?jobid: (\d+)", output, re.DOTALL))
    return {outputs[job] for job in re.findall(r"Finished jobid: (\d+)", output) if job in outputs}


def wait_until(happened, run):
    """Tests wait for events and not for seconds, so that a busy machine changes nothing."""
    while not happened() and run.poll() is None:
        time.sleep(0.02)


def stop_at_random(folder, config, sign, moments, jobs):
    """Stop a run at a random moment after it has finished this many jobs. Returns all that it finished."""
    with (log := folder / "output.txt").open("w") as file:
        run = subprocess.Popen(runs.command(folder, config), cwd=folder, stderr=file, start_new_session=True)
    wait_until(lambda: len(finished_jobs(log.read_text())) >= jobs, run)
    time.sleep(moments.uniform(0, 1.5))
    with suppress(ProcessLookupError):
        os.killpg(run.pid, sign)
    run.wait(300)
    return finished_jobs(log.read_text())


@pytest.mark.parametrize(("sign", "seed"), [(signal.SIGKILL, 1), (signal.SIGKILL, 2), (signal.SIGINT, 3)])
def test_the_same_command_resumes_and_repeats_no_finished_job(tmp_path, undisturbed, sign, seed):
    config, moments, done = runs.small_config(tmp_path), random.Random(seed), set()
    inputs = {file: file.read_bytes() for file in tmp_path.glob("*.csv")}
    for jobs in moments.sample(range(5), 5):
        newly = stop_at_random(tmp_path, config, sign, moments, jobs)
        assert not newly & done
        done |= newly
    assert len(done) >= 10
    assert not finished_jobs(runs.snakemake(tmp_path, config)) & done
    assert runs.tables(tmp_path) == undisturbed
    assert {file: file.read_bytes() for file in inputs} == inputs
    assert not list(tmp_path.rglob("*.partial"))


def test_a_job_that_the_system_kills_is_named(tmp_path):
    (tmp_path / "greedy.py").write_text(KILLED_WHILE_FITTING)
    recommenders = {"greedy": {"kind": "python", "path": "greedy.py"}}
    config = runs.small_config(tmp_path, recommenders=recommenders, feedback={"rounds": 2, "controls": False})
    output = runs.snakemake(tmp_path, config, "gather_rounds", fails=True)
    assert "train-greedy-1-5 was stopped from outside" in output


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
@pytest.mark.parametrize("kilobytes", [150, 400, 900])
def test_a_full_disk_is_named_and_the_run_resumes(tmp_path, undisturbed, kilobytes):
    config, disk = runs.small_config(tmp_path), tmp_path / "disk"
    disk.mkdir()
    command = runs.command(tmp_path, config)
    script = f"""
        mount -t tmpfs -o size={kilobytes}k tmpfs disk && cp *.csv t.yaml disk && cd disk || exit 1
        "$@" 2>&1 | cat > ../full.txt
        mount -o remount,size=200m . && "$@" && cp -r results ..
    """
    runs.call([shutil.which("unshare"), "--mount", "bash", "-c", script, "-", *command], tmp_path)
    # The second is Snakemake's own wording, for when its records are what no longer fits.
    assert re.search("The disk is full|No space left on device", (tmp_path / "full.txt").read_text()[-1000:])
    assert runs.tables(tmp_path) == undisturbed
