"""Compiled code is shared safely between jobs."""

import os
import subprocess
import sys

SCRIPT = """
import numpy as np
from recaudit.data.grouping import Grouping
from recaudit.measures import concentration
from recaudit import Slates
groups = Grouping.of("ab", np.array([0, 0, 1]))
reach = concentration.users_reached(Slates(np.arange(4), np.arange(3)), groups.membership)
print(reach, len(concentration._users_reached.stats.cache_misses))
"""


def start(cache):
    return subprocess.Popen(
        [sys.executable, "-c", SCRIPT],
        env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
        stdout=subprocess.PIPE,
        text=True,
    )


def test_jobs_that_start_together_compile_once(tmp_path):
    jobs = [start(tmp_path) for _ in range(3)]
    assert sorted(job.communicate()[0] for job in jobs) == ["[2 1] 0\n", "[2 1] 0\n", "[2 1] 1\n"]


def test_with_nowhere_to_write_a_job_compiles_for_itself(tmp_path):
    (tmp_path / "a file").touch()
    assert start(tmp_path / "a file" / "cache").communicate()[0] == "[2 1] 1\n"
