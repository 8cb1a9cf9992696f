"""One contract for every recommender, and then what is particular to each."""

import numpy as np
import pandas as pd
import pytest
from recaudit import audit
from recaudit.compute.seeds import round_seed
from recaudit.errors import AuditError
from recaudit.recommenders.kinds import KINDS
from recaudit.storage import bundle
from scipy.sparse import csr_array

from tests import logs
from tests.runs import ROOT

ALS = {"kind": "als", "factors": 8, "iterations": 4} | logs.PAPER
EXAMPLES = ROOT / "docs" / "examples"
SYSTEMS = {name: {"kind": name} for name, kind in KINDS.items() if not kind.is_served} | {
    "als": ALS,
    "relative": ALS | {"confidence": "relative", "typical_plays": 2},
    "stock": ALS | {"solver": "implicit"},
    "bpr": {"kind": "bpr", "factors": 8, "iterations": 5},
    "python": {"kind": "python", "path": str(ROOT / "tests" / "plugin.py")},
    "irspack": {"kind": "python", "path": str(EXAMPLES / "irspack_model.py")},
    "next": {"kind": "python", "path": str(EXAMPLES / "next_item.py")},
}


def lists_of(system, data, k=10, repeats=True, seed=0):
    system = logs.system(system | {"repeats": repeats})
    return logs.rows(system.serve(system.settings.fit(data, seed), data, k, seed))


@pytest.fixture(params=SYSTEMS)
def system(request):
    if request.param == "irspack":
        pytest.importorskip("irspack")
    return SYSTEMS[request.param]


@pytest.mark.parametrize("repeats", [True, False])
def test_lists_hold_k_distinct_items_and_unheard_ones_if_asked(system, small, repeats):
    before = small.log.plays.copy()
    found, heard = lists_of(system, small, repeats=repeats), before.toarray() > 0
    assert [len(set(row)) for row in found] == [10] * len(heard)
    assert any(heard[user, row].any() for user, row in enumerate(found)) == repeats
    assert (small.log.plays != before).nnz == 0


def test_a_nearly_exhausted_catalogue_is_not_padded(system):
    data = logs.dataset(logs.pairs(u1="abc", u2="cd", u3="abcd"), time="none")
    first, _, third = lists_of(system, data, k=6, repeats=False)
    assert (first, third) == ([3], [])


def test_a_user_with_no_history_gets_no_list(system, small):
    plays = small.log.plays.toarray()
    plays[5] = 0
    found = lists_of(system, small.cut_to(csr_array(plays)))
    assert [user for user, row in enumerate(found) if not row] == [5]


def test_a_second_fit_starts_afresh_whatever_the_threads(system, small, monkeypatch):
    expected = lists_of(system, small)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    lists_of(system, small.cut_to(small.plays.sign()), seed=99)
    assert lists_of(system, small) == expected


def test_a_model_is_a_value_that_can_be_saved_and_used_again(system, small, tmp_path):
    system = logs.system(system)
    model = system.settings.fit(small, 3)
    bundle.save(tmp_path / "fit.zip", {"fit": model.save()})
    saved = bundle.part(tmp_path / "fit.zip", "fit")
    assert saved or not system.settings.is_saved
    made = [
        logs.rows(its.recommend(small.plays, 10, False, 0))
        for its in (model, model, system.load_or_fit(saved, small, 3))
    ]
    assert made[0] == made[1] == made[2]


def test_what_is_left_out_changes_no_score(system, small):
    if not KINDS[system["kind"]].learns:
        pytest.skip("its lists are no ranking by fixed scores")
    model, plays = logs.system(system).settings.fit(small, 0), small.plays
    ranking = model.recommend(plays, 10, False, 0)
    more_heard = plays + ranking.where(ranking.ranks <= 4).matrix(plays.shape[1]).sorted_indices()
    assert logs.rows(model.recommend(more_heard, 6, False, 0)) == [row[4:] for row in logs.rows(ranking)]


def test_popular_ranks_by_listeners_and_not_by_plays():
    plays = logs.pairs(u1="abc", u2="bc", u3="c").assign(plays=[99, 1, 1, 1, 1, 1])
    assert lists_of({"kind": "popular"}, logs.dataset(plays), k=3) == [[2, 1, 0]] * 3


def test_knn_sums_cosines_and_lists_nothing_unrelated():
    data = logs.dataset(logs.pairs(u1="a", u2="ab", u3="ab", u4="ac", u5="z"))
    found = lists_of({"kind": "knn"}, data, k=4, repeats=False)
    assert (found[0], found[4]) == ([1, 2], [])


def test_svd_scores_are_those_of_a_dense_decomposition(small):
    heard, model = small.plays.toarray() > 0, logs.system({"kind": "svd", "factors": 5}).nth_fit(small, 0)
    top = np.linalg.svd(heard.astype(float), full_matrices=False)[2][:5]
    assert model.user_factors @ model.item_factors.T == pytest.approx(heard @ top.T @ top, abs=1e-5)
    assert lists_of({"kind": "svd"}, logs.dataset(logs.pairs(u="a", v="a"))) == [[0], [0]]


def test_neutral_slates_without_repeats_draw_the_rest_by_utility():
    """Item a holds nearly all utility and is heard, so the draw must fall back to a full pass."""
    plays = logs.pairs(**{f"u{n}": "a" for n in range(2000)}, v="bc").assign(plays=[10_000] * 2000 + [3, 1])
    found = lists_of({"kind": "neutral"}, logs.dataset(plays), k=1, repeats=False)
    assert np.mean([row == [1] for row in found[:2000]]) == pytest.approx(0.75, abs=0.03)


PLAYS = logs.pairs(u1="ab", u2="bc", u3="cd")


def slots(lists, **config):
    tables = audit(PLAYS, lists, accuracy={"held_out": 0}, **config)
    return tables, tables["artist_exposure"].set_index("artist")["users_reached"].sort_index().tolist()


def test_served_lists_are_cut_to_k_and_new_users_and_items_count():
    tables, reached = slots(logs.served(u1="xab", u2="cda", stranger="a"), k=2)
    assert reached == [2, 0, 1, 1, 1]
    assert tables["list_funnel"]["rows"].tolist() == [7, 5, 4, 4, 5]
    assert tables["exposure_summary"]["users_without_list"].item() == 1


def test_served_lists_keep_the_contract_and_give_the_tables_of_the_model_that_made_them(small):
    frames, made = logs.frames(), logs.lists(*lists_of(ALS, small, seed=round_seed(0)))
    served = pd.DataFrame(
        {"user": small.log.users[made.users], "item": small.log.items[made.items], "rank": made.ranks}
    )
    shuffled = served.sample(frac=1, random_state=0)
    config = {"recommenders": {"als": ALS}, "accuracy": {"held_out": 0}, "fits": 1}
    for name, table in audit(**frames, lists=shuffled, **config).items():
        if "recommender" in table and name != "list_funnel":
            ours, theirs = (
                table[table["recommender"] == who].iloc[:, 1:].reset_index(drop=True) for who in ("served", "als")
            )
            pd.testing.assert_frame_equal(ours, theirs)


def test_served_ranks_keep_their_gaps_and_may_count_from_zero():
    assert slots(logs.pairs(u1="abc").assign(rank=[0, 2, 40]), k=3)[1] == [1, 1, 0, 0]


def test_served_scores_go_highest_first_and_ties_ignore_row_order():
    assert slots(logs.pairs(u1="abc").assign(score=[-3.5, 0.2, -1]), k=2)[1] == [0, 1, 1, 0]
    tied = logs.pairs(u1="abcd", u2="abcd").assign(score=1.0)
    assert slots(tied, k=1)[1] == slots(tied[::-1], k=1)[1]


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        (logs.served(U1="AB"), "no row has both"),
        (logs.served(u1="aa"), "row 2: this user has this item already"),
        (logs.pairs(u1="ab").assign(rank=1), "has this rank already"),
        (logs.pairs(u1="ab", u2="a", u3="a").assign(rank=[1, 0, 1, 1]), "row 2: this rank is 0, but most"),
        (logs.pairs(u1="a", u2="a", u3="a").assign(rank=[1, 11, 21]), "most users have no rank within k = 10"),
        (logs.pairs(u1="ab"), "no rank or score"),
    ],
)
def test_unusable_served_lists_are_refused(lists, message):
    with pytest.raises(AuditError, match=message):
        audit(PLAYS, lists)


def test_a_headerless_score_is_not_taken_for_a_rank(tmp_path):
    (path := tmp_path / "served.csv").write_text("u1,a,97\nu1,b,1\n")
    with pytest.raises(AuditError, match="a rank or a score"):
        audit(PLAYS, recommenders={"live": {"kind": "lists", "path": str(path)}})


def test_served_lists_are_tested_against_outcomes_beside_their_own_baselines(tmp_path):
    logs.pairs(u1="cx", u2="a").to_csv(path := tmp_path / "later.csv", index=False)
    table = audit(PLAYS, logs.served(u1="c"), recommenders={"served": {"outcomes": str(path)}})["accuracy"]
    table = table[table["test"] == "outcomes of served"].set_index("recommender")
    assert table.loc["served", ["recall", "users", "users_without_list"]].tolist() == [0.25, 2, 1]
    assert table.loc["served.popular", "recall"] == 0.25
    assert table.loc["served", "unmatched"] == pytest.approx(1 / 3)


def test_a_served_item_from_outside_the_log_can_be_a_hit(tmp_path):
    logs.pairs(u1="xy").to_csv(path := tmp_path / "later.csv", index=False)
    row = audit(PLAYS, logs.served(u1="xc"), recommenders={"served": {"outcomes": str(path)}})["accuracy"].iloc[0]
    assert (row["recall"], row["ndcg"]) == pytest.approx((0.5, 1 / (1 + 1 / np.log2(3))))


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    """Audits served lists against a fifth of each user's items, as their later plays, and one new release."""
    frames, later = logs.frames(300, 80), tmp_path_factory.mktemp("live") / "later.csv"
    future = frames["plays"].groupby("user").sample(frac=0.2, random_state=0)
    frames["plays"] = frames["plays"].drop(future.index)
    pd.concat([future, future.drop_duplicates("user").assign(item="new")]).to_csv(later, index=False)
    return frames, str(later)


def most_popular(plays, repeats, length=10):
    order = plays["item"].value_counts().index
    heard = plays.groupby("user")["item"].agg(set)
    return logs.served(**{u: [i for i in order if repeats or i not in its][:length] for u, its in heard.items()})


@pytest.mark.parametrize(("repeats", "length", "leaks"), [(False, 10, 0), (True, 10, 0), (False, 3, 0), (False, 10, 5)])
def test_served_lists_that_are_the_most_popular_items_do_not_beat_popular(live, repeats, length, leaks):
    frames, later = live
    lists = most_popular(frames["plays"], repeats, length)
    lists = pd.concat([most_popular(frames["plays"], True, length)[: leaks * length], lists[leaks * length :]])
    table = audit(**frames, lists=lists, recommenders={"served": {"outcomes": later}})["accuracy"].set_index(
        "recommender"
    )
    assert table.loc["served.popular", "ndcg"] == pytest.approx(table.loc["served", "ndcg"], abs=0.005)
    assert (table.loc[["served.popular", "served.knn", "served.random"], "heard_pct"] > 0).tolist() == [repeats] * 3


def test_remedies_at_strength_zero_are_the_served_lists_with_their_new_releases_and_gaps(live):
    frames, later = live
    lists = most_popular(frames["plays"], False, 20).query("rank != 4")
    lists.loc[lists["rank"] == 1, "item"] = "new"
    remedies = {"recommender": "served", "strengths": [0.9]}
    tables = audit(**frames, lists=lists, recommenders={"served": {"outcomes": later}}, remedies=remedies)
    table = tables["remedies"]
    untouched = table[table["strength"] == 0]
    assert untouched["ndcg"].tolist() == [tables["accuracy"]["ndcg"][0]] * 3 and tables["accuracy"]["ndcg"][0] > 0.4
    assert untouched["artist_gini"].tolist() == [tables["exposure_summary"]["artist_gini"][0]] * 3
    assert table["artist_gini"].nunique() == 4


def test_both_sides_of_a_models_remedies_are_of_lists_without_heard_items():
    recommenders = {"als": ALS, "unheard": ALS | {"repeats": False}}
    tables = audit(**logs.frames(), recommenders=recommenders, remedies={"strengths": []})
    table = tables["remedies"]
    assert table["artist_gini"][0] == tables["exposure_summary"]["artist_gini"][1]
    assert table["ndcg"][0] == tables["accuracy"]["ndcg"][1]


def test_the_share_of_heard_items_by_hand():
    assert slots(logs.served(u1="acd", u2="bx", stranger="a"))[0]["exposure_summary"]["heard_pct"].item() == 100 / 3


def test_it_counts_the_slots_of_a_re_ranked_list_and_not_its_candidates():
    rerank = {"served": {"rerank": {"method": "popularity", "strength": 0}}}
    assert slots(logs.served(u1="axyz"), k=2, recommenders=rerank)[0]["exposure_summary"]["heard_pct"].item() == 50


def test_lists_that_are_their_users_histories_equal_their_matched_lists():
    row = slots(logs.served(u1="ba", u2="bc"))[0]["exposure_summary"].iloc[0]
    assert (row["matched_artist_gini"], row["matched_artist_coverage"]) == (row["artist_gini"], 0.75)


def test_matched_lists_are_as_short_as_the_lists():
    plays = logs.pairs(u1="abcdefghij")
    assert audit(plays, logs.served(u1="abc"))["exposure_summary"]["matched_item_coverage"].item() == 0.3


def test_a_recommender_with_no_list_at_all_is_refused():
    with pytest.raises(AuditError, match="'als-unheard' gives no user a list"):
        audit(logs.pairs(u1="ab", u2="ab"))
