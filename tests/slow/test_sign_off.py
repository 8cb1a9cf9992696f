"""A log of impressions through the command, to its exit status."""

import subprocess
import sys

import pytest
import recaudit
import yaml
from recaudit.errors import AuditWarning

from tests import logs, runs
from tests.impressions import impressions, in_arms, planted

pytestmark = pytest.mark.slow
RUN = [sys.executable, "-c", "from recaudit.cli import main; main()", "run"]
ARM = "=<b>v2.1/x"


def run(*arguments):
    done = subprocess.run([*RUN, *arguments], capture_output=True, text=True, timeout=900, check=False)
    assert "Traceback" not in done.stderr, done.stderr[-5000:]
    return done.returncode, done.stderr


def test_a_failed_check_gives_3_with_all_outputs_and_again_when_nothing_is_left_to_do(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log, frames = in_arms(impressions(340, 1500)), logs.described_frames(300, 200)
    for arm, rows in planted(log, log["arm"] == "new").groupby("arm"):
        (part := tmp_path / "shown" / f"policy={arm}").mkdir(parents=True)
        rows.drop(columns="arm").assign(arm=ARM if arm == "new" else arm).to_parquet(part / "0.parquet")
    frames["plays"]["source"] = ["search", "radio", "library"] * (len(frames["plays"]) // 3) + ["search"] * (
        len(frames["plays"]) % 3
    )
    dataset = logs.write(tmp_path, frames)
    check = {"table": "comparisons", "where": {"measure": "item_gini"}, "column": "difference", "at_most": 0}
    config = {
        "name": "t",
        "dataset": dataset | {"interactions": {"path": "plays.csv", "origin": "source"}},
        "recommenders": {
            "live": {"kind": "lists", "path": "shown", "time": "time", "by": "arm", "keep": {"policy": "all"}},
            "als": {"kind": "als", "factors": 4} | logs.PAPER,
        },
        "period": "week",
        "checks": [check],
        "feedback": {"rounds": 2, "controls": False},
        "paradox": {"worlds": 0},
    }
    (tmp_path / "t.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    status, output = run("t.yaml")
    assert status == 3 and "A check failed: difference in comparisons" in output
    page = (tmp_path / "results/t/report.html").read_text()
    assert page.index("1 of 1 checks failed") < page.index("There is a clear difference") and ARM not in page
    assert "listener-" not in page
    with pytest.warns(AuditWarning):
        runs.assert_as_written(recaudit.audit("t.yaml"), tmp_path / "results/t")
    assert run("t.yaml")[0] == run("t.yaml", "exposure")[0] == 3 and run("t.yaml", "--dry-run")[0] == 0

    check["at_most"] = 0.5
    (tmp_path / "t.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    assert run("t.yaml", "data")[0] == 3
    status, output = run("t.yaml")
    assert status == 0 and runs.rules_in(output) == {"run_checks", "write_report"}


def test_impressions_alone_need_no_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    impressions(50, 200).drop(columns="user").to_csv("shown.csv", index=False)
    assert run("--lists", "shown.csv")[0] == 0
    assert "No plays were given" in (tmp_path / "results/shown/report.html").read_text()
