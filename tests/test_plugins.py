"""A user's class is audited as it is."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recaudit.errors import AuditError
from recaudit.plugins.imports import forget_earlier_audits
from scipy.sparse import csr_array

from tests import logs, runs

BY_PATH = "import runpy; TOP = runpy.run_path('lib/far.py')['TOP']"
HEARD = csr_array(np.float32([[1, 0, 0, 0, 0], [0, 1, 1, 0, 0]]))
DATA = logs.dataset(logs.pairs(u="ade", v="bc")).cut_to(HEARD)


def source(scores, top="", fit="pass"):
    return (
        f"import numpy as np, scipy.sparse, sys; {top}\nclass Recommender:\n"
        " def __init__(self, **options): self.options = options\n"
        f" def fit(self, plays, seed): self.plays = plays; {fit}\n"
        f" def scores(self, users): {scores}"
    )


def lists(path="mine.py", k=3, repeats=True, fits=1, **options):
    forget_earlier_audits()
    for _ in range(fits):
        model = logs.system({"kind": "python", "path": str(path), "options": options}).nth_fit(DATA, 0)
    return logs.rows(model.recommend(HEARD, k, repeats, 0))


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ("return 1 / 0", "mine.py, line 5: ZeroDivisionError"),
        ("return [[1.0]]", "must give a 2 × 5"),
        ("return [['a'] * 5] * 2", "of real numbers"),
        ("return np.full((2, 5), np.nan)", "NaN"),
        ("sys.exit(0)", r"mine.py, line 5: the plug-in called exit\(0\)"),
        ("import helper", r"helper.py, line 1: the plug-in called exit\('no licence'\)"),
    ],
)
def test_a_faulty_plugin_is_explained(put, scores, message):
    put("mine.py", source(scores))
    put("helper.py", "raise SystemExit('no licence')")
    with pytest.raises(AuditError, match=message):
        lists()


@given(
    st.permutations(range(5)),
    st.sampled_from([(1.0, 1e-12), (0.0, 1e-60), (0.0, 1e60), (-1e300, 1e290), (2**62, 1)]),
    st.integers(1, 6),
    st.booleans(),
)
def test_scores_that_float32_cannot_tell_apart_keep_their_order(tmp_path_factory, order, scale, k, repeats):
    (path := tmp_path_factory.mktemp("plugin") / "mine.py").write_text(source("return [self.options['row']] * 2"))
    best = sorted(range(5), key=lambda item: -order[item])
    expected = [[item for item in best if repeats or not heard[item]][:k] for heard in HEARD.toarray()]
    assert lists(path, k, repeats, row=[scale[0] + scale[1] * place for place in order]) == expected


@pytest.mark.parametrize(
    "scores",
    [
        "scipy.sparse.coo_array(([1e-50, -2.0, 0.0], ([0, 0, 1], [3, 1, 4])), (2, 5))",
        "np.ma.masked_equal([[9, 1, 9, 2, 9], [9] * 5], 9)",
        "[[-np.inf, 1, -np.inf, 2, -np.inf], [-np.inf] * 5]",
    ],
)
def test_a_short_result_is_not_padded(put, scores):
    put("mine.py", source(f"return {scores}"))
    assert lists() == [[3, 1], []]


def test_each_fit_gets_its_own_options(put):
    put("mine.py", source("return np.eye(5)[[self.top] * 2]", fit="self.top = self.options['stack'].pop()"))
    assert lists(k=1, fits=3, stack=[1, 2, 3]) == [[3], [3]]


def test_an_edited_module_is_seen_in_the_same_process_and_each_folder_has_its_own(put):
    for folder, top in (("a", 1), ("a", 2), ("b", 3)):
        put(f"{folder}/mine.py", source("return np.eye(5)[[TOP] * 2]", top="from tools.choice import TOP"))
        put(f"{folder}/tools/choice.py", f"TOP = {top}")
        assert lists(f"{folder}/mine.py", k=1) == [[top], [top]]


@pytest.mark.parametrize("load", ["from far import TOP", pytest.param(BY_PATH, marks=pytest.mark.slow)])
def test_the_workflow_sees_an_edit_to_a_module_that_is_imported_late_and_from_elsewhere(put, tmp_path, load):
    put("plays.csv", logs.pairs(u="ab", v="c").to_csv(index=False))
    put("model/mine.py", source(f"{load}; return np.eye(3)[[TOP] * 2]", top="sys.path.append('lib')"))
    config = {
        "dataset": {"source": "files", "interactions": "plays.csv"},
        "k": 1,
        "recommenders": {"mine": {"kind": "python", "path": "model/mine.py"}},
    }
    made = "results/audit/recommendations/mine.parquet"
    for top, item in ((0, "a"), (2, "c")):
        put("lib/far.py", f"TOP = {top}")
        assert "recommend" in runs.rules_in(runs.snakemake(tmp_path, config, made))
        assert pd.read_parquet(made)["item"].tolist() == [item, item]
    assert not (tmp_path / "results" / "audit" / "set-aside").exists()
    assert "Nothing to be done" in runs.snakemake(tmp_path, config, made)
