"""What the released version saved, under today's code."""

import os
import subprocess

import numpy as np
import pandas as pd
import pytest
import yaml

from tests import logs, runs

pytestmark = pytest.mark.slow
RELEASED = "ce9966a"


@pytest.fixture
def released(tmp_path):
    """Runs a config with the released code."""
    archive = subprocess.run(["git", "archive", RELEASED], cwd=runs.ROOT, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("needs a clone with its history")
    (old := tmp_path / "released").mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=old, check=True)
    return lambda config: runs.snakemake(
        tmp_path, config, root=old, env=os.environ | {"PYTHONPATH": str(old / "workflow")}
    )


def test_released_results_run_on_under_their_saved_config_and_keep_their_numbers(tmp_path, released):
    recommenders = {
        "als": {"kind": "als"},
        "log": {"kind": "als", "confidence": "log", "repeats": False, "rerank": {"method": "providers"}},
        "knn": {"kind": "knn"},
        "mine": {"kind": "python", "path": str(runs.ROOT / "tests" / "plugin.py")},
        "live": {"kind": "lists", "path": "served.csv", "outcomes": "plays.csv"},
    }
    config = runs.small_config(tmp_path, recommenders=recommenders, feedback={"rounds": 3, "controls": False})
    logs.unbiased(pd.read_csv(tmp_path / "plays.csv"), np.random.default_rng(0)).to_csv(
        tmp_path / "served.csv", index=False
    )
    config["paradox"]["als_worlds"] = 1
    released(config)
    results = tmp_path / "results" / "t"
    files = [
        *results.glob("recommendations/*"),
        *(results / f"tables/{n}.parquet" for n in ("feedback_rounds", "tracked_items", "paradox_shares")),
    ]
    before = {file: pd.read_parquet(file).filter(regex="^(?!.*_(low|high)$)") for file in files}
    models = {file: dict(np.load(file)) for file in results.glob("models/*")}
    columns = {file: set(pd.read_parquet(file)) for file in results.glob("tables/*.parquet")}
    assert (len(files), len(models)) == (8, 2) and not (results / "tables" / "tuning.csv").exists()

    (theirs := results / "figures" / "drafts" / "lorenz.svg").parent.mkdir()
    theirs.write_text("mine")
    saved = yaml.safe_load((results / "config.yaml").read_text())
    output = runs.snakemake(tmp_path, saved)
    assert {"train", "recommend", "run_rounds"} <= runs.rules_in(output) and "tune" not in runs.rules_in(output)
    assert theirs.read_text() == "mine" and (results / "figures" / "lorenz.svg").exists()
    for file, table in before.items():
        pd.testing.assert_frame_equal(pd.read_parquet(file)[table.columns], table, check_exact=True)
    for file, arrays in models.items():
        np.testing.assert_equal(dict(np.load(file)), arrays)
    assert {file.stem: lost for file, its in columns.items() if (lost := its - set(pd.read_parquet(file)))} == {}

    assert "Nothing to be done" in runs.snakemake(tmp_path, saved)
    runs.snakemake(tmp_path, saved | {"feedback": saved["feedback"] | {"rounds": 4}}, "feedback")
    longer = pd.read_parquet(file := results / "tables" / "feedback_rounds.parquet")
    assert longer["round"].max() == 4 and longer.query("round < 4").reset_index(drop=True).equals(before[file])
