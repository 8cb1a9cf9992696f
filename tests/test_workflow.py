"""The workflow as users run it: results, reruns and refusals."""

import os
import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import recaudit
import yaml
from filelock import FileLock
from recaudit.config.load import parse
from recaudit.jobs.stretches import stretches

from tests import logs, runs
from tests.runs import ROOT, rules_in, snakemake

LOOP, REPORT = {"run_rounds", "gather_rounds"}, {"write_report"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder with spaces")
    config = runs.small_config(folder)
    snakemake(folder, config, cores=8)
    return folder, config


@pytest.fixture
def done(finished, tmp_path):
    """A copy of the finished run, to change."""
    folder, config = finished
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    return tmp_path, config


def read(folder, name):
    return pd.read_parquet(folder / "results" / "t" / "tables" / f"{name}.parquet")


def test_results_have_their_public_shape(finished):
    folder, config = finished
    results = folder / "results" / "t"
    for name, columns in {
        "data_funnel": "step users items artists rows",
        "artist_exposure": "recommender artist_id artist rank listened_pct recommended_pct users_reached",
        "tag_exposure": "recommender tag rank listened_pct recommended_pct",
        "exposure_bands": "recommender kind band entities listened_mean_pct recommended_mean_pct",
        "scenarios": "scenario recommender users picks k repeats factors",
        "feedback_rounds": "scenario replicate round artist_gini artist_coverage item_coverage consumed_artist_gini",
        "tracked_items": "scenario replicate round item users_reached original_listeners",
        "style_amplification": "scenario replicate round group style recommended_pct consumed_pct relative_utility_pct",
        "paradox_shares": "scenario simulation start_topic step topic recommended_pct chosen_pct relative_utility_pct",
    }.items():
        assert set(columns.split()) <= set(read(folder, name))
    lists, model = (
        pd.read_parquet(results / "recommendations" / "als.parquet"),
        np.load(results / "models" / "als.npz"),
    )
    best = model["item_ids"][(model["user_factors"] @ model["item_factors"].T).argmax(axis=1)]
    assert (
        lists.query("rank == 1")[["user", "item"]].to_numpy().tolist()
        == np.column_stack([model["user_ids"], best]).astype(str).tolist()
    )
    assert parse(yaml.safe_load((results / "config.yaml").read_text())).model_dump() == parse(config).model_dump()
    assert read(folder, "feedback_rounds")["artist_gini"][0] == read(folder, "exposure_summary")["artist_gini"][0]
    outputs = (ROOT / "docs" / "outputs.md").read_text()
    assert [file.stem for file in (results / "tables").glob("*.csv") if f"`{file.stem}`" not in outputs] == []


def test_the_loop_holds_the_tuned_settings_and_adds_the_median_count(finished):
    folder, _ = finished
    chosen, scenario = read(folder, "tuning").query("chosen").iloc[0], read(folder, "scenarios").iloc[0]
    assert scenario[["alpha", "regularization"]].tolist() == chosen[["alpha", "regularization"]].tolist()
    assert scenario["plays_added"] == scenario["typical_plays"] == pd.read_csv(folder / "plays.csv")["plays"].median()


@pytest.mark.slow
def test_counts_times_1024_give_the_same_tables_but_for_the_counts(finished, tmp_path):
    config = runs.small_config(tmp_path)
    plays = pd.read_csv(tmp_path / "plays.csv")
    plays.assign(plays=1024 * plays["plays"]).to_csv(tmp_path / "plays.csv", index=False)
    snakemake(tmp_path, config, "data", "exposure", "feedback", "paradox")
    ours, theirs = runs.tables(tmp_path), runs.tables(finished[0])
    assert {name for name in theirs if ours[name] != theirs[name]} == {"inputs.csv", "scenarios.csv"}
    scenarios = read(finished[0], "scenarios")
    scenarios[["plays_added", "typical_plays"]] *= 1024
    pd.testing.assert_frame_equal(read(tmp_path, "scenarios"), scenarios)


def test_models_that_are_fitted_alike_are_tuned_once_and_a_sweep_point_by_itself(tmp_path):
    sweep = {"settings": {"factors": [8], "k": [5]}}
    output = snakemake(tmp_path, {"dataset": {"source": "synthetic"}, "sweep": sweep}, "--dry-run")
    assert set(re.findall(r"work/tuning/(\S+)\.zip", output)) == {"als", "paper.factors-8"}


@pytest.mark.slow
def test_no_interval_leaves_its_range(tmp_path):
    """Two replicates, fits and worlds make Student's intervals very wide."""
    config = runs.small_config(tmp_path, walks={"steps": 2, "fits": 2})
    config["feedback"] |= {"replicates": 2, "rounds": 2, "controls": False}
    snakemake(tmp_path, config, "feedback", "paradox")
    shares = pd.concat(
        read(tmp_path, name).filter(regex="_pct_(low|high)") for name in ("walks", "style_curves", "paradox_shares")
    )
    assert (shares.min().min(), shares.max().max()) == (0, 100)
    assert read(tmp_path, "feedback_curves")[["value_low", "value_high"]].stack().between(0, 1).all()


def test_a_notebook_gets_the_same_tables(finished):
    folder, config = finished
    result = recaudit.audit(**logs.frames(300, 120), **config | {"dataset": {}})
    runs.assert_as_written(result, folder / "results" / "t", but="inputs")
    lists = pd.read_parquet(folder / "results" / "t" / "recommendations" / "als.parquet")
    pd.testing.assert_frame_equal(result.recommendations("als"), lists)


def test_a_second_run_does_nothing_and_any_rule_can_be_rerun(done):
    folder, config = done
    before = runs.tables(folder)
    assert "Nothing to be done" in snakemake(folder, config)
    assert rules_in(snakemake(folder, config, "--force", "measure_exposure")) == {"measure_exposure"}
    assert runs.tables(folder) == before


@pytest.mark.slow
def test_one_core_and_another_split_into_jobs_give_the_same_tables(finished, tmp_path):
    config = runs.small_config(tmp_path)
    config["feedback"]["rounds_per_job"], config["paradox"]["worlds_per_job"] = 2, 1
    snakemake(tmp_path, config, "data", "exposure", "feedback", "paradox", cores=1)
    assert runs.tables(tmp_path) == runs.tables(finished[0])


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"walks": {"steps": 4}}, {"walk_new_users"}),
        (
            {"k": 9},
            {"recommend", "refit", "measure_exposure", "test_accuracy", "gather_accuracy", "try_remedies"}
            | {"walk_new_users"}
            | LOOP,
        ),
        ({"fits": 3}, {"refit", "measure_exposure"}),
        ({"findings": {"min_points": 1}}, {"measure_exposure", "gather_rounds", "walk_new_users", "gather_worlds"}),
    ],
)
def test_a_changed_setting_reruns_what_depends_on_it_and_no_more(done, change, expected):
    folder, config = done
    assert rules_in(snakemake(folder, config | change, "--dry-run")) == expected | REPORT


def test_a_changed_input_does_so_even_if_it_looks_older(done):
    folder, config = done
    with (folder / "tags.csv").open("a") as file:
        file.write("s001,folk\n")
    os.utime(folder / "tags.csv", (0, 0))
    found = rules_in(snakemake(folder, config, "--dry-run"))
    assert {"join_catalogue", "measure_exposure", "checksum_inputs"} <= found
    assert not found & {"filter_plays", "tune", "train", "refit", "recommend", "test_accuracy", "simulate_worlds"}


def test_a_user_table_reruns_no_model(done):
    folder, config = done
    (folder / "users.csv").write_text("user,plan\nlistener-0001,free\n")
    config = config | {"dataset": config["dataset"] | {"users": "users.csv"}}
    assert (
        rules_in(snakemake(folder, config, "--dry-run"))
        == {"join_users", "measure_exposure", "checksum_inputs"} | REPORT
    )


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("studies/paradox/largest.py", {"simulate_worlds", "gather_worlds"}),
        ("studies/exposure/shares.py", {"measure_exposure"}),
        ("users/models/utility.py", LOOP),
        ("measures/length.py", {"measure_exposure", "try_remedies"} | LOOP),
        ("report/templates/page.css", set()),
    ],
)
def test_changed_code_does_so_too(done, module, expected):
    folder, config = done
    shutil.copytree(ROOT / "workflow" / "recaudit", folder / "edited" / "recaudit")
    with (folder / "edited" / "recaudit" / module).open("a") as file:
        file.write("\n")
    output = snakemake(folder, config, "--dry-run", env=os.environ | {"PYTHONPATH": str(folder / "edited")})
    assert rules_in(output) == expected | REPORT


@pytest.mark.slow
def test_more_rounds_compute_only_the_new_ones_and_fewer_leave_nothing_stale(done):
    folder, config = done
    before, loop = read(folder, "feedback_rounds"), config["feedback"] | {"controls": False}
    output = snakemake(folder, config | {"feedback": loop | {"rounds": 5}}, "feedback")
    assert output.count("rule run_rounds") == 1 and "first=4, last=5" in output
    pd.testing.assert_frame_equal(read(folder, "feedback_rounds")[:3], before[:3])
    output = snakemake(folder, config | {"feedback": loop | {"rounds": 2}, "paradox": {"worlds": 0}})
    assert rules_in(output) == {"gather_rounds"} | REPORT
    pd.testing.assert_frame_equal(read(folder, "feedback_rounds"), before[:2])
    assert not [*folder.glob("results/t/tables/paradox*"), *folder.glob("results/t/figures/paradox*")]
    assert 'id="paradox"' not in (folder / "results" / "t" / "report.html").read_text()


@pytest.mark.slow
def test_a_change_is_not_forgotten_if_its_first_job_was_cut_short(done):
    """Snakemake records the new settings even for a job that failed, so the old tables would look current."""
    folder, config = done
    config = config | {"filter": {"min_item_users": 999}}
    snakemake(folder, config, "data", fails=True)
    table = "results/t/tables/exposure_summary.csv"
    assert "The filter leaves nothing" in snakemake(folder, config, table, fails=True)
    assert not (folder / table).exists()


def test_stretches_keep_what_is_there(tmp_path):
    for name in ("1-5", "9-12"):
        (tmp_path / f"{name}.zip").touch()
    assert [file.rsplit("/")[-1] for file in stretches(str(tmp_path), 25, 10)] == [
        "1-5.zip",
        "6-8.zip",
        "9-12.zip",
        "13-22.zip",
        "23-25.zip",
    ]


def test_a_damaged_result_is_set_aside_and_made_again(done):
    folder, config = done
    before, file = runs.tables(folder), folder / "results" / "t" / "tables" / "exposure_summary.csv"
    times = file.stat()
    file.write_bytes(damaged := file.read_bytes().replace(b"0.", b"1.", 1))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert rules_in(snakemake(folder, config, "exposure")) == {"measure_exposure"}
    assert runs.tables(folder) == before
    assert next(folder.glob("results/t/set-aside/*/tables/exposure_summary.csv")).read_bytes() == damaged


def test_results_copied_to_another_name_are_not_trusted_under_other_settings(done):
    folder, config = done
    before, config = runs.tables(folder), config | {"name": "copy", "seed": 1}
    shutil.copytree(folder / "results" / "t", folder / "results" / "copy")
    assert "a real run would also make these again" in snakemake(folder, config, "--dry-run")
    assert runs.tables(folder, "copy") == before
    assert "filter_plays" in rules_in(snakemake(folder, config, "results/copy/work/log.zip"))
    assert not list(folder.glob("results/copy/tables/*")) and runs.tables(folder) == before


def test_a_second_run_on_the_same_results_is_refused_but_a_dry_run_is_not(done):
    folder, config = done
    with FileLock(folder / ".snakemake" / "recaudit" / "t.lock"):
        assert "Another run is working on results/t" in snakemake(folder, config, fails=True)
        assert "Nothing to be done" in snakemake(folder, config, "--dry-run")


def test_a_failed_job_ends_with_its_cause(tmp_path):
    (tmp_path / "plays.csv").write_text("user,item,plays\nu,a,-1\n")
    output = snakemake(tmp_path, {"dataset": {"source": "files", "interactions": "plays.csv"}}, "data", fails=True)
    assert "recaudit: plays.csv, line 2: the plays value '-1' is negative" in "".join(output.splitlines()[-6:])


def test_the_command_audits_files_with_no_config(tmp_path):
    frames = logs.frames(60, 40)
    logs.write(tmp_path, frames)
    logs.served(**{user: ["s000", "s001"] for user in frames["plays"]["user"].unique()}).to_csv(
        tmp_path / "served.csv", index=False
    )
    command = [sys.executable, "-c", "from recaudit.cli.command import main; main()"]
    options = (
        "run plays.csv --items items.csv --lists served.csv --set feedback.rounds=0 --set accuracy.held_out=0 --cores 2"
    )
    runs.call([*command, *options.split()], tmp_path)
    page = (tmp_path / "results" / "plays" / "report.html").read_text()
    assert "No tags were given" in page and 'id="styles"' not in page and "ynthetic data" not in page
    summary = pd.read_csv(tmp_path / "results" / "plays" / "tables" / "exposure_summary.csv")
    assert summary.iloc[0][["recommender", "item_coverage"]].tolist() == ["served", 0.05]
    assert "recommend" in rules_in(runs.call([*command, *options.split(), "--set", "k=3", "-n"], tmp_path))
    assert "Nothing to be done" in runs.call([*command, "run", "results/plays/command.yaml"], tmp_path)
    shutil.copy(tmp_path / "plays.csv", tmp_path / "plays.2024.csv")
    assert "holds the audit of plays.csv" in runs.call([*command, "run", "plays.2024.csv"], tmp_path, fails=True)
    assert "Did you mean --items?" in runs.call([*command, "run", "plays.csv", "--item", "x"], tmp_path, fails=True)
    runs.call([*command, "init"], tmp_path)
    assert "exists, and was left as it is" in runs.call([*command, "init"], tmp_path, fails=True)
    assert "filter_plays" in runs.call([*command, "run", "audit.yaml", "--dry-run"], tmp_path)


@pytest.mark.parametrize("saved", [b"", b"name: plays\ndataset:", b"dataset: {sou", b"\xff\x00"])
def test_results_whose_config_is_damaged_are_not_replaced_unasked(tmp_path, saved):
    (tmp_path / "plays.csv").write_text("user,item\na,b\n")
    (tables := tmp_path / "results" / "plays" / "tables").mkdir(parents=True)
    (tables / "exposure_summary.csv").touch()
    (tables.parent / "config.yaml").write_bytes(saved)
    command = [sys.executable, "-c", "from recaudit.cli.command import main; main()", "run", "plays.csv"]
    assert "config.yaml is damaged. Give another --name" in runs.call(command, tmp_path, fails=True)


def test_the_demo_is_the_default_and_a_users_config_inherits_nothing_from_it(tmp_path):
    plain = [sys.executable, "-m", "snakemake", "-s", str(ROOT / "Snakefile")]
    assert "results/demo/work/feedback/choosing/3/1-30.zip" in runs.call(
        [*plain, "--dry-run", "--config", "seed=2"], tmp_path
    )
    assert "choosing" not in snakemake(tmp_path, {"dataset": {"source": "synthetic"}}, "--dry-run")
    assert "Congratulations" in runs.call([*plain, "--lint"], tmp_path)
