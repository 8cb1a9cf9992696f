"""The whole product from Python."""

import pickle
import re
import shutil
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest
import recaudit
from recaudit.errors import AuditError, AuditWarning

from tests import logs, runs
from tests.plugin import Recommender
from tests.test_recommenders import ALS, EXAMPLES

QUICK = {"recommenders": {"als": ALS}, "fits": 1}
FRAMES = logs.frames(120, 60)
STUDIES = {"feedback": "feedback_rounds", "walks": "walks", "remedies": "remedies", "paradox": "paradox_shares"}


@pytest.fixture(scope="module")
def result():
    return recaudit.audit(**FRAMES, **QUICK)


def assert_same(ours, theirs):
    assert ours.keys() == theirs.keys()
    for name in ours.keys() - {"inputs"}:
        pd.testing.assert_frame_equal(ours[name], theirs[name], check_exact=True, obj=name)


@pytest.mark.parametrize(
    ("keywords", "studies"),
    [
        ({}, set()),
        ({"feedback": {"rounds": 1}, "walks": False}, {"feedback"}),
        ({"remedies": True, "walks": {"steps": 1, "fits": 2}}, {"remedies", "walks"}),
        ({"remedies": {}, "feedback": None}, {"remedies"}),
        ({"paradox": {"worlds": 1, "als_worlds": 0, "scenarios": {"tiny": runs.TINY_WORLD}}}, {"paradox"}),
        ({"sweep": {"settings": {"k": [3]}}, "recommenders": {"knn": {"kind": "knn"}}, "k": 1}, {"feedback"}),
    ],
)
def test_a_study_runs_if_it_is_asked_for(keywords, studies):
    tables = recaudit.audit(**FRAMES, **QUICK | keywords)
    assert {study for study, table in STUDIES.items() if table in tables} == studies


@pytest.mark.parametrize("study", ["feedback", "walks", "remedies"])
def test_a_study_that_cannot_be_done_is_not_passed_over_in_silence(study):
    with pytest.warns(AuditWarning, match=r"w(as|ere) (not run|tried)\. (It|They) need"):
        recaudit.audit(logs.pairs(u="ab"), logs.served(u="a"), **{study: True})


class Stream:
    """Any library's frame, which can be read only once."""

    def __init__(self, frame):
        table = pa.Table.from_pandas(frame)
        views = [
            field.with_type(pa.string_view()) if field.type == pa.large_string() else field for field in table.schema
        ]
        self.reader = pa.RecordBatchReader.from_batches(pa.schema(views), table.cast(pa.schema(views)).to_batches(500))

    def __arrow_c_stream__(self, schema=None):
        return self.reader.__arrow_c_stream__(schema)


def test_paths_and_arrow_give_the_tables_of_pandas(result, tmp_path):
    logs.write(tmp_path, FRAMES)
    paths = {"plays": tmp_path / "plays.csv", "items": str(tmp_path / "items.csv"), "tags": [tmp_path / "tags.csv"]}
    assert_same(from_paths := recaudit.audit(**paths, **QUICK), result)
    assert from_paths["inputs"]["file"].tolist() == ["plays.csv", "items.csv", "tags.csv"]
    for kind in (pa.Table.from_pandas, Stream):
        assert_same(recaudit.audit(**{name: kind(frame) for name, frame in FRAMES.items()}, **QUICK), result)


def test_arrow_ids_keep_every_digit_beside_a_gap_and_arrays_are_split():
    plays = pa.table({"user": [2**60 + 1, 2**60 + 2, None], "items": [["a", "b"], ["b"], ["c"]]})
    found = recaudit.audit(
        plays, recommenders={"p": {"kind": "popular"}}, dataset={"interactions": {"bad_rows": "skip"}}
    )
    assert found.data.users["user"].tolist() == [str(2**60 + 1), str(2**60 + 2)] and found.data.plays.nnz == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Give the plays"),
        ({"plays": [{"user": 1, "item": 2}]}, "is a list. It must be a path"),
        ({"plays": "none.csv"}, "none.csv: there is no such file"),
        (FRAMES | {"measures": [len]}, "takes a dict by name"),
        (FRAMES | {"feedback": 10}, "feedback takes True, False or its settings"),
        (FRAMES | {"feedback": {"round": 3}}, "Did you mean 'rounds'"),
        (FRAMES | {"recommenders": {"mine": len}}, r"len needs the methods fit\(plays, seed\) and scores"),
        (FRAMES | {"remedies": {"methods": ["neutral.py"]}}, "is the name of a control"),
        (FRAMES | {"remedies": {"methods": ["populr"]}}, "Did you mean 'popularity'"),
        (FRAMES | {"remedies": {"methods": [{"path": "a.py", "option": {}}]}}, "Did you mean 'options'"),
    ],
)
def test_faults_are_worded(arguments, message):
    with pytest.raises(AuditError, match=message):
        recaudit.audit(**arguments)


def test_the_result_is_still_a_dict_of_tables(result):
    assert isinstance(result, dict) and all(isinstance(table, pd.DataFrame) for table in result.values())
    assert_same(pickle.loads(pickled := pickle.dumps(result)), dict(result))
    assert b"listener-0" not in pickled
    assert len(repr([result, result.data, result.slates])) < 800 and result.get("walks") is None
    with pytest.raises(KeyError, match="as in feedback=True"):
        result["feedback_rounds"]


def test_it_draws_its_figures_shows_itself_and_writes_the_report(result, tmp_path):
    page = result.write_report(tmp_path / "new" / "mine.html").read_text()
    assert list(result.figures) == re.findall(r'<figure id="figure-(\w+)"', page)
    assert result.figures["lorenz"]._repr_png_().startswith(b"\x89PNG")
    finding = f"their audiences is {result['exposure_summary']['artist_gini'][0]:.2f}"
    assert finding in page and finding in result._repr_html_()
    assert "without a checksum: the interactions DataFrame" in page and "Beside this page" not in page
    assert [file.name for file in tmp_path.rglob("*.*")] == ["mine.html"]
    with pytest.raises(AuditError, match=r"must end in \.html"):
        result.write_report(tmp_path / "plays.csv")


def test_synthetic_data_is_marked_wherever_it_shows():
    found = recaudit.audit(dataset={"source": "synthetic", "users": 1500}, **QUICK)
    assert "synthetic" in repr(found) and "Synthetic data." in found._repr_html_()
    assert {figure.get_suptitle() for figure in found.figures.values()} == {"Made from synthetic data"}


@pytest.mark.parametrize("progress", [True, False])
def test_progress_goes_to_stderr(capsys, progress):
    recaudit.audit(**FRAMES, **QUICK, feedback={"rounds": 1}, progress=progress)
    out, err = capsys.readouterr()
    assert not out and ("recaudit: loop 0 of" in err if progress else not err)


def test_a_class_an_object_and_a_file_are_the_same_recommender_and_two_objects_are_two():
    class Shifted(Recommender):
        def __init__(self, by):
            self.by = by

        def scores(self, users):
            return super().scores(users) * self.by

    mine = Shifted(1)
    recommenders = {"file": runs.ROOT / "tests" / "plugin.py", "class": Recommender, "one": mine, "two": Shifted(-1)}
    found = recaudit.audit(**FRAMES, recommenders=recommenders, fits=2)
    lists = [found.recommendations(name) for name in recommenders]
    assert [its.equals(lists[0]) for its in lists] == [True, True, True, False] and vars(mine) == {"by": 1}


def test_the_function_keeps_its_name_beside_the_module_of_that_name():
    script = "import recaudit.audit, sys; from recaudit.audit import Audit; from recaudit import audit as call\n"
    script += "print(call.__name__, recaudit.audit is call, {'numpy', 'pandas', 'numba'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "audit True set()\n"


@pytest.mark.slow
def test_the_examples_of_all_four_joints_run_and_python_gives_the_commands_tables(put, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    logs.write(tmp_path, logs.described_frames(80, 60))
    command = [sys.executable, "-c", "from recaudit.cli import main; main()", "run", "plugins.yaml"]
    runs.call(command, tmp_path)
    runs.assert_as_written(recaudit.audit("plugins.yaml"), tmp_path / "results" / "plugins")
    page = (tmp_path / "results" / "plugins" / "report.html").read_text()
    assert all(words in page for words in ("Local share", "users tire of what", "varied_artists at 0.5"))
    with (tmp_path / "local_share.py").open("a") as file:
        file.write("\n")
    rules = runs.rules_in(runs.call([*command, "--dry-run"], tmp_path))
    assert {"measure_exposure", "try_remedies", "run_rounds"} <= rules and not rules & {"train", "test_accuracy"}


@pytest.mark.slow
def test_the_manuals_code_runs_and_quotes_the_examples_as_they_are(put, tmp_path):
    frames = logs.described_frames(80, 60)
    logs.write(tmp_path, frames | {"songs": frames["items"], "served": logs.served(**{"listener-0000": ["s001"]})})
    examples, names = [file.read_text() for file in EXAMPLES.glob("*.py")], {}
    for page in ("python.md", "plugins.md"):
        for code in re.findall(r"```python\n(.*?)```", (runs.ROOT / "docs" / page).read_text(), re.DOTALL):
            if not any(code in example for example in examples):
                exec(code, names)
    assert (tmp_path / "report.html").exists() and "feedback_measures" in names["result"]
