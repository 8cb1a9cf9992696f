"""What a run asks of other machines."""

import os
import subprocess
import sys

import pytest
from recaudit.config.load import parse
from recaudit.config.plan import Plan
from recaudit.data.sources.located import SourceFiles
from recaudit.errors import AuditError
from recaudit.jobs import host


@pytest.mark.parametrize(
    ("python", "expected"), [(r"C:\py\python.exe", "{}"), (r"C:\Program Files\python.exe", '"{}"')]
)
def test_on_windows_the_interpreter_stays_itself(put, monkeypatch, python, expected):
    monkeypatch.setattr(host, "ON_WINDOWS", True)
    monkeypatch.setattr(host, "PYTHON", python)
    monkeypatch.setattr(sys, "executable", python)
    host.quote_interpreter("t")
    assert sys.executable == expected.format(python)


def test_slurms_commands_get_its_config_though_their_caller_drops_it(put, monkeypatch, tmp_path):
    put("bin/srun", "#!/bin/sh", 'echo "$SLURM_CONF" "$@"')
    (tmp_path / "bin" / "srun").chmod(0o755)
    for name, value in {"PATH": str(tmp_path / "bin"), "SLURM_CONF": "/a site/slurm.conf", "SLURM_JOB_ID": "1"}.items():
        monkeypatch.setenv(name, value)
    host.keep_slurm_conf()
    said = subprocess.check_output("srun -n1", shell=True, env={"PATH": os.environ["PATH"]}, text=True)
    assert said == "/a site/slurm.conf -n1\n"


def test_a_file_of_the_taste_profiles_size_is_taken_for_that_many_rows_wherever_it_lies(put, tmp_path):
    for name in ("track_metadata.db", "lastfm_tags.db", "sid_mismatches.txt"):
        put(name)
    put("train_triplets.txt", *[f"{'0' * 40}\tSO{'A' * 16}\t1"] * 2000)
    os.truncate("train_triplets.txt", 62 * 48_373_586)
    datasets = [
        {"source": "taste-profile"},
        {"source": "taste-profile", "folder": "."},
        {"source": "files", "interactions": "train_triplets.txt"},
    ]
    rows = [SourceFiles(Plan(parse({"dataset": dataset})), tmp_path).rows() for dataset in datasets]
    assert rows == pytest.approx([48_373_586] * 3, rel=0.01)


@pytest.mark.parametrize(
    "config",
    [
        {"feedback": {"rounds": 1000, "replicates": 1000}},
        {"feedback": {"replicates": 100}, "sweep": {"settings": {"factors": list(range(1, 301))}}},
        {"paradox": {"worlds": 100_000, "worlds_per_job": 1}},
    ],
)
def test_an_absurd_number_of_jobs_is_refused(config):
    with pytest.raises(AuditError, match=r"it plans [\d,]+ jobs or more, and the limit is 20,000"):
        parse({"dataset": {"source": "synthetic"}} | config)
