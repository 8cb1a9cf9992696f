"""ALS against stock implicit, and top-k against brute force."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from implicit.cpu._als import calculate_loss
from implicit.nearest_neighbours import bm25_weight
from recaudit.errors import AuditError
from recaudit.recommenders.als.model import confidence, fit_als
from recaudit.recommenders.kinds.als import Als, PaperAls
from recaudit.recommenders.ranking.topk import pruned_search, top_k
from scipy.sparse import csr_array, csr_matrix, eye_array, random_array

from tests import logs


def fitted(plays, seed=1, **settings):
    return fit_als(PaperAls(**settings), plays, seed)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"factors": 7},
        {"factors": 20, "confidence": "linear", "alpha": 2},
        {"factors": 16, "confidence": "log"},
        {"factors": 16, "confidence": "relative", "typical_plays": 2, "alpha": 4, "regularization": 10},
        {"factors": 16, "confidence": "bm25"},
    ],
)
def test_from_the_same_start_we_reach_implicits_loss_and_lists(small, settings):
    plays = small.log.plays
    ours, stock = fitted(plays, **settings), fitted(plays, solver="implicit", **settings)
    weights = csr_matrix(confidence(ours.settings, plays)(plays))
    penalty = ours.settings.regularization
    losses = [calculate_loss(weights, m.user_factors.copy(), m.item_factors.copy(), penalty) for m in (ours, stock)]
    assert losses[0] == pytest.approx(losses[1], rel=1e-3)
    for repeats in (True, False):
        both = zip(*(logs.rows(m.recommend(plays, 10, repeats, 0)) for m in (ours, stock)), strict=True)
        assert np.mean([len(set(a) & set(b)) for a, b in both]) > 9.7


def test_the_stock_path_is_implicit_as_anyone_would_call_it(small):
    from implicit.cpu.als import AlternatingLeastSquares as Stock
    from threadpoolctl import threadpool_limits

    plays = csr_matrix(small.log.plays)
    with threadpool_limits(1, "blas"):
        stock = Stock(16, 0.01, alpha=3, iterations=15, random_state=1)
        stock.fit(plays, show_progress=False)
    theirs, _ = stock.recommend(np.arange(plays.shape[0]), plays, 10)
    ours = fitted(small.log.plays, factors=16, alpha=3, solver="implicit").recommend(small.log.plays, 10, False, 0)
    assert np.mean(ours.items == theirs.ravel()) > 0.995


def test_confidences_by_hand_and_against_implicits_bm25(small):
    plays = csr_array(np.array([[1, 3]], np.float32))
    for kind, expected in {"plays": [2, 6], "linear": [3, 7], "log": 1 + 2 * np.log([2, 4])}.items():
        assert confidence(Als(confidence=kind, alpha=2), plays)(plays).data == pytest.approx(expected)
    relative = confidence(Als(alpha=2, typical_plays=3), plays)(plays)
    assert relative.data == pytest.approx(1 + 2 * np.log([4 / 3, 2]))
    plays = small.log.plays
    by_item = bm25_weight(plays.T)  # implicit's tutorial weighs an items × users matrix
    assert confidence(PaperAls(confidence="bm25"), plays)(plays).data == pytest.approx(by_item.T.tocsr().data, rel=1e-5)


def test_fold_in_solves_the_normal_equations(small):
    plays, model = small.log.plays, fitted(small.log.plays, factors=16)
    items = model.item_factors.astype(float)
    for c, found in zip(plays[:20].toarray(), model.fold_in(plays)(plays[:20]).user_factors, strict=True):
        system = items.T @ (np.maximum(c, 1)[:, None] * items) + 0.01 * np.eye(16)
        assert items @ found == pytest.approx(items @ np.linalg.solve(system, items.T @ c), abs=1e-3)


@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 1400), st.integers(1, 120), st.booleans())
def test_top_k_equals_brute_force(seed, factors, n_items, k, repeats):
    rng = np.random.default_rng(seed)
    users = (rng.normal(size=(30, factors)) * rng.lognormal(0, 2, factors)).astype(np.float32)
    items = (rng.normal(size=(n_items, factors)) * rng.lognormal(0, 1.5, (n_items, 1))).astype(np.float32)
    plays = csr_array(random_array((30, n_items), density=0.2, rng=rng), dtype=np.float32)
    scores, heard = users.astype(float) @ items.T.astype(float), plays.toarray() > 0
    for user, found in enumerate(logs.rows(top_k(users, items, plays, k, repeats, seed))):
        allowed = scores[user][repeats | ~heard[user]] if heard[user].any() else []
        assert len(set(found)) == len(found)
        assert repeats or not heard[user, found].any()
        assert scores[user, found] == pytest.approx(np.sort(allowed)[::-1][:k], abs=1e-5 * abs(scores[user]).max())


def test_pruning_skips_most_of_a_skewed_catalogue():
    rng = np.random.default_rng(0)
    users, items = rng.normal(size=(200, 8)), rng.normal(size=(20_000, 8)) * rng.lognormal(0, 2, (20_000, 1))
    found, scored = pruned_search(users.astype("f"), items.astype("f"), csr_array(np.ones((200, 1))), 5, True, 0)
    assert scored < 0.05
    assert logs.rows(found) == np.argsort(-users @ items.T)[:, :5].tolist()


def test_equal_scores_favour_no_id_and_follow_the_seed():
    users, items, plays = np.ones((4000, 1), "f"), np.ones((1000, 1), "f"), csr_array(np.ones((4000, 1)))
    first, again, other = (top_k(users, items, plays, 5, True, seed).items for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert np.mean(first == other) < 0.01
    assert np.bincount(first // 100) == pytest.approx(np.full(10, 2000), rel=0.08)


def test_factors_and_lists_ignore_the_thread_count(monkeypatch):
    plays = csr_array(random_array((9000, 3000), density=0.01, rng=0) * 3, dtype=np.float32)
    results = []
    for threads in ("1", "2"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        model = fitted(plays, iterations=2)
        results.append((model.user_factors.tobytes(), model.recommend(plays, 10, False, 0).items.tobytes()))
    assert results[0] == results[1]


@pytest.mark.parametrize("regularization", [0.01, 0])
def test_more_factors_than_users_gives_finite_factors_or_names_the_setting(regularization):
    try:
        model = fitted(eye_array(10, format="csr", dtype=np.float32), factors=15, regularization=regularization)
    except AuditError as error:
        assert "regularization" in str(error)
    else:
        assert model.user_factors @ model.item_factors.T == pytest.approx(np.eye(10), abs=0.05)


def test_overflow_names_the_settings():
    with pytest.raises(AuditError, match="confidence"):
        fitted(csr_array(np.tri(6, dtype=np.float32) * 1e30), factors=4)
