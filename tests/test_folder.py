"""The results folder: users' files stay, and nothing outdated lies among what is current."""

import hashlib
import shutil
import sys

import pandas as pd
import pytest

from tests import logs, runs
from tests.runs import rules_in, snakemake

CONFIG = {
    "name": "t",
    "dataset": {"source": "files", "interactions": "plays.csv"},
    "recommenders": {"top": {"kind": "popular"}},
    "fits": 1,
    "accuracy": {"held_out": 0},
    "paradox": {"worlds": 0},
}
THEIRS = ["figures/mine.png", "figures/drafts/lorenz.svg", "tables/mine.csv", "notes.txt", ".mine.partial"]


def listing(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    logs.frames(40, 40)["plays"].to_csv(folder / "plays.csv", index=False)
    for name in THEIRS:
        (file := folder / "results" / "t" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(name)
    snakemake(folder, CONFIG)
    return folder


@pytest.fixture
def results(finished, tmp_path):
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    yield tmp_path / "results" / "t"
    assert [(tmp_path / "results" / "t" / name).read_text() for name in THEIRS] == THEIRS


@pytest.mark.parametrize("name", ["config.yaml", "command.yaml", "tables/styles.csv", "logs/filter_plays.log"])
def test_a_users_file_at_one_of_our_paths_stops_the_run(put, tmp_path, name):
    put("plays.csv", "user,item", "u,a")
    put(f"results/plays/{name}", "mine: 1")
    command = [sys.executable, "-c", "from recaudit.cli.command import main; main()", "run", "plays.csv"]
    assert f"{name} would be replaced, and recaudit did not write it" in runs.call(command, tmp_path, fails=True)
    assert (tmp_path / "results" / "plays" / name).read_text() == "mine: 1\n"


@pytest.mark.slow
def test_after_a_new_log_a_partial_run_leaves_nothing_of_the_old(results, tmp_path):
    before = listing(results)
    logs.frames(50, 40, seed=1)["plays"].to_csv(tmp_path / "plays.csv", index=False)
    assert "did not make again are in results/t/set-aside/" in snakemake(tmp_path, CONFIG, "exposure")
    (aside,) = (results / "set-aside").iterdir()
    old = {"report.html", "figures/lorenz.png", "figures/lorenz.svg", "tables/inputs.csv", "tables/inputs.parquet"}
    assert not old & listing(results).keys() and old | {"config.yaml"} <= listing(aside).keys()
    assert all(before[name] == content for name, content in listing(aside).items())
    assert "tables/data_funnel.csv" not in listing(aside)
    assert pd.read_csv(results / "tables" / "data_funnel.csv")["users"][0] == 50
    assert rules_in(snakemake(tmp_path, CONFIG)) == {"checksum_inputs", "write_report"}
    sha = hashlib.sha256((tmp_path / "plays.csv").read_bytes()).hexdigest()
    assert sha in (results / "report.html").read_text() and (results / "figures" / "lorenz.png").exists()


def test_a_run_that_fails_loses_no_earlier_result(results, tmp_path):
    before = {name: content for name, content in listing(results).items() if name.startswith(("tables", "report"))}
    snakemake(tmp_path, CONFIG | {"filter": {"min_item_users": 999}}, fails=True)
    (aside,) = (results / "set-aside").iterdir()
    assert before.items() <= (listing(results) | listing(aside)).items()
    assert not (results / "tables" / "exposure_summary.csv").exists()


@pytest.mark.slow
def test_what_the_user_edited_is_kept_and_a_plain_change_keeps_nothing(results, tmp_path):
    for name in ("config.yaml", "figures/lorenz.svg"):
        with (results / name).open("a") as file:
            file.write("# mine\n")
    snakemake(tmp_path, CONFIG | {"k": 5})
    (aside,) = (results / "set-aside").iterdir()
    assert all((aside / name).read_text().endswith("# mine\n") for name in ("config.yaml", "figures/lorenz.svg"))
    snakemake(tmp_path, CONFIG | {"k": 6})
    assert list((results / "set-aside").iterdir()) == [aside]


@pytest.mark.slow
def test_results_whose_work_folder_was_deleted_can_be_run_again(results, tmp_path):
    shutil.rmtree(results / "work")
    shutil.rmtree(tmp_path / ".snakemake")
    before = listing(results)
    snakemake(tmp_path, CONFIG | {"k": 5}, "--list-rules")
    assert "would pass off" in snakemake(tmp_path, CONFIG | {"k": 5}, "--touch", fails=True)
    assert listing(results) == before
    snakemake(tmp_path, CONFIG | {"k": 5})
    assert "list holds up to 5 items" in (results / "report.html").read_text()


@pytest.mark.slow
def test_a_figure_that_is_gone_is_drawn_again_but_never_over_a_users(results, tmp_path):
    (results / "figures" / "lorenz.png").unlink()
    assert rules_in(snakemake(tmp_path, CONFIG)) == {"write_report"} and (results / "figures" / "lorenz.png").exists()
    (results / "figures" / "feedback.png").write_text("mine")
    loop = {"rounds": 2, "controls": False, "scenarios": {"s": {"recommender": "top"}}}
    assert "figures/feedback.png would be replaced" in snakemake(tmp_path, CONFIG | {"feedback": loop}, fails=True)
    assert (results / "figures" / "feedback.png").read_text() == "mine"


@pytest.mark.slow
def test_a_forced_rule_outdates_what_was_made_from_it_and_a_users_log_is_kept(results, tmp_path):
    (results / "logs" / "recommend-top.log").write_text("mine")
    snakemake(tmp_path, CONFIG, "results/t/recommendations/top.parquet", "--force")
    (aside,) = (results / "set-aside").iterdir()
    assert {"report.html", "tables/lorenz.csv"} <= listing(aside).keys() - listing(results).keys()
    assert (aside / "logs" / "recommend-top.log").read_text() == "mine" and (results / "tables" / "inputs.csv").exists()


@pytest.mark.slow
def test_a_renamed_partition_is_a_new_log_and_no_part_is_named_in_the_page(put, tmp_path):
    for at, (user, rows) in enumerate(logs.frames(40, 40)["plays"].groupby("user")):
        put(f"plays/day={'ab'[at % 2]}/{user}.csv", rows.to_csv(index=False))
    config = CONFIG | {"dataset": {"source": "files", "interactions": {"path": "plays", "keep": {"day": ["a", "c"]}}}}
    snakemake(tmp_path, config)
    page = (tmp_path / "results" / "t" / "report.html").read_text()
    assert "plays (40 files)" in page and "listener-0" not in page
    (tmp_path / "plays" / "day=b").rename(tmp_path / "plays" / "day=c")
    snakemake(tmp_path, config, "data")
    assert not list(tmp_path.glob("results/t/tables/exposure*"))
