"""What the released version saved, under today's code."""

import os
import subprocess

import pandas as pd
import pytest
import yaml

from tests import runs

pytestmark = pytest.mark.slow
RELEASED = "ce9966a"


def test_a_saved_config_gives_the_lists_and_the_loop_that_it_gave(tmp_path):
    archive = subprocess.run(["git", "archive", RELEASED], cwd=runs.ROOT, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("needs a clone with its history")
    (old := tmp_path / "released").mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=old, check=True)
    recommenders = {
        "als": {"kind": "als"},
        "log": {"kind": "als", "confidence": "log", "repeats": False, "rerank": {"method": "providers"}},
        "knn": {"kind": "knn"},
    }
    config = runs.small_config(tmp_path, recommenders=recommenders, feedback={"rounds": 3, "controls": False})
    config["paradox"]["als_worlds"] = 1
    runs.snakemake(tmp_path, config, root=old, env=os.environ | {"PYTHONPATH": str(old / "workflow")})
    results = tmp_path / "results" / "t"
    files = [
        *results.glob("recommendations/*"),
        *(results / f"tables/{n}.parquet" for n in ("feedback_rounds", "paradox_shares")),
    ]
    before = {file: pd.read_parquet(file).filter(regex="^(?!.*_(low|high)$)") for file in files}
    assert len(files) == 5 and not (results / "tables" / "tuning.csv").exists()

    (theirs := results / "figures" / "drafts" / "lorenz.svg").parent.mkdir()
    theirs.write_text("mine")
    output = runs.snakemake(tmp_path, yaml.safe_load((results / "config.yaml").read_text()))
    assert {"train", "recommend", "run_rounds"} <= runs.rules_in(output) and "tune" not in runs.rules_in(output)
    assert theirs.read_text() == "mine" and (results / "figures" / "lorenz.svg").exists()
    for file, table in before.items():
        pd.testing.assert_frame_equal(pd.read_parquet(file)[table.columns], table, check_exact=True)
