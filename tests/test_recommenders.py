"""One contract for every recommender, and then what is particular to each."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter
from recaudit import audit
from recaudit.config.audit import Accuracy
from recaudit.config.recommenders import Als, Recommender, Remedies, Rerank, Served
from recaudit.errors import AuditError
from recaudit.metrics.calibration import kl_miscalibration
from recaudit.metrics.concentration import summary
from recaudit.recommenders.kinds import KINDS, build, serve
from recaudit.recommenders.protocol import Context
from recaudit.recommenders.rerank import rerank
from recaudit.remedies import remedy_table
from recaudit.seeds import round_seed
from scipy.sparse import csr_array

from tests import logs
from tests.runs import ROOT

ALS = {"kind": "als", "factors": 8, "iterations": 4} | logs.PAPER
SYSTEMS = {
    "als": ALS,
    "relative": ALS | {"confidence": "relative", "typical_plays": 2},
    "stock": ALS | {"solver": "implicit"},
    "bpr": {"kind": "bpr", "factors": 8, "iterations": 5},
    "knn": {"kind": "knn"},
    "popular": {"kind": "popular"},
    "random": {"kind": "random"},
    "neutral": {"kind": "neutral"},
    "python": {"kind": "python", "path": str(ROOT / "tests" / "plugin.py")},
    "irspack": {"kind": "python", "path": str(ROOT / "docs" / "examples" / "irspack_model.py")},
    **{
        method: ALS | {"rerank": {"method": method, "candidates": 30}}
        for method in ("popularity", "calibration", "providers")
    },
}


def lists_of(system, data, k=10, repeats=True, seed=0, plays=None, first=None):
    settings, context = (TypeAdapter(Recommender).validate_python(system | {"repeats": repeats}), logs.context(data))
    plays, model = data.log.plays if plays is None else plays, build(settings, context)
    if first is not None:
        model.fit(first, 99)
    model.fit(plays, seed)
    return logs.rows(serve(model, settings, context, plays, k, seed))


@pytest.fixture(params=SYSTEMS)
def system(request):
    if request.param == "irspack":
        pytest.importorskip("irspack")
    return SYSTEMS[request.param]


def test_the_contract_covers_every_kind_that_can_be_fitted():
    assert {system["kind"] for system in SYSTEMS.values()} == set(KINDS) - {"lists"}


@pytest.mark.parametrize("repeats", [True, False])
def test_lists_hold_k_distinct_items_and_unheard_ones_if_asked(system, small, repeats):
    before = small.log.plays.copy()
    found, heard = lists_of(system, small, repeats=repeats), before.toarray() > 0
    assert [len(set(row)) for row in found] == [10] * len(heard)
    assert any(heard[user, row].any() for user, row in enumerate(found)) == repeats
    assert (small.log.plays != before).nnz == 0


def test_a_nearly_exhausted_catalogue_is_not_padded(system):
    data = logs.dataset(logs.pairs(u1="abc", u2="cd", u3="abcd"))
    first, _, third = lists_of(system, data, k=6, repeats=False)
    assert (first, third) == ([3], [])


def test_a_user_with_no_history_gets_no_list(system, small):
    plays = small.log.plays.toarray()
    plays[5] = 0
    found = lists_of(system, small, plays=csr_array(plays))
    assert [user for user, row in enumerate(found) if not row] == [5]


def test_a_second_fit_starts_afresh_whatever_the_threads(system, small, monkeypatch):
    expected = lists_of(system, small)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert lists_of(system, small, first=small.log.plays.sign()) == expected


def test_what_is_left_out_changes_no_score(system, small):
    if "rerank" in system or system["kind"] in ("random", "neutral"):
        pytest.skip("its lists are no ranking by fixed scores")
    model, plays = build(TypeAdapter(Recommender).validate_python(system), logs.context(small)), small.log.plays
    model.fit(plays, 0)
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


def test_neutral_slates_without_repeats_draw_the_rest_by_utility():
    """Item a holds nearly all utility and is heard, so the draw must fall back to a full pass."""
    plays = logs.pairs(**{f"u{n}": "a" for n in range(2000)}, v="bc").assign(plays=[10_000] * 2000 + [3, 1])
    found = lists_of({"kind": "neutral"}, logs.dataset(plays), k=1, repeats=False)
    assert np.mean([row == [1] for row in found[:2000]]) == pytest.approx(0.75, abs=0.03)


PLAYS = logs.pairs(u1="ab", u2="bc", u3="cd")


def slots(lists, **config):
    tables = audit(PLAYS, lists, accuracy={"held_out": 0}, **config)
    return tables, tables["artist_exposure"].set_index("artist")["users_reached"].sort_index().tolist()


def test_served_lists_are_cut_to_k_before_unknown_items_go():
    tables, reached = slots(logs.served(u1="xab", u2="cda", stranger="a"), k=2)
    assert reached == [1, 0, 1, 1]
    assert tables["list_funnel"]["rows"].tolist() == [7, 5, 4, 3]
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
    tables, data = audit(**frames, lists=lists, recommenders={"served": {"outcomes": later}}), logs.dataset(**frames)
    context = replace(logs.context(data), frames={"lists": lists})
    settings = Served(kind="lists", path="lists", outcomes=later)
    table = remedy_table(settings, context, data.log.plays, Accuracy(), Remedies(strengths=[0.9]), 10, 0)
    untouched = table[table["strength"] == 0]
    assert untouched["ndcg"].tolist() == [tables["accuracy"]["ndcg"][0]] * 3 and tables["accuracy"]["ndcg"][0] > 0.4
    assert untouched["artist_gini"].tolist() == [tables["exposure_summary"]["artist_gini"][0]] * 3
    assert table["artist_gini"].nunique() == 4


def test_both_sides_of_a_models_remedies_are_of_lists_without_heard_items(small):
    table = remedy_table(Als(**ALS), logs.context(small), small.log.plays, Accuracy(), Remedies(strengths=[]), 10, 0)
    tables = audit(**logs.frames(), recommenders={"als": ALS, "unheard": ALS | {"repeats": False}})
    assert table["artist_gini"][0] == tables["exposure_summary"]["artist_gini"][1]
    assert table["ndcg"][0] == tables["accuracy"]["ndcg"][1]


def test_the_share_of_heard_items_by_hand():
    assert slots(logs.served(u1="acd", u2="bx", stranger="a"))[0]["exposure_summary"]["heard_pct"].item() == 40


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


@pytest.fixture(scope="module")
def candidates(small):
    return logs.lists(*lists_of(ALS, small, k=40))


def reranked(candidates, small, method, strength):
    return rerank(candidates, Rerank(method=method, strength=strength), logs.context(small), small.log.plays, 10, 0)


@pytest.mark.parametrize("method", ["popularity", "calibration", "providers"])
def test_strength_zero_changes_nothing(candidates, small, method):
    assert logs.rows(reranked(candidates, small, method, 0)) == [row[:10] for row in logs.rows(candidates)]


def test_the_popularity_penalty_by_hand():
    plays = csr_array(np.arange(15)[:, None] < np.array([15, 3, 7]), dtype=np.float32)
    # Bonuses 0, 1/2 and 1/4 against relevances 1, 2/3 and 1/3.
    found = rerank(logs.lists([0, 1, 2]), Rerank(method="popularity", strength=0.5), Context(), plays, 2, 0)
    assert logs.rows(found) == [[1, 0]]


def test_calibration_is_stecks_greedy_rule():
    frames = logs.frames(60, 80)
    frames["tags"] = pd.concat([frames["tags"], frames["tags"][::3].assign(tag="folk")]).drop_duplicates()
    data = logs.dataset(**frames)
    candidates, member = logs.lists(*lists_of(ALS, data, k=25)), data.tastes.membership.astype(float)
    found = logs.rows(reranked(candidates, data, "calibration", 0.7))
    for options, history, ours in zip(logs.rows(candidates), data.tastes.history.astype(float), found, strict=True):
        chosen = []
        for item in ours:
            values = {
                j: 0.3 * (1 - at / 25) / 10
                - 0.7 * np.log(2) * kl_miscalibration(history[None], member[[*chosen, j]].mean(axis=0)[None])[0]
                for at, j in enumerate(options)
                if j not in chosen
            }
            assert values[item] == pytest.approx(max(values.values()), abs=1e-6)
            chosen.append(item)


def test_lifting_providers_evens_out_their_reach(candidates, small):
    ginis = [
        summary(reranked(candidates, small, "providers", s), small.catalogue.artist_of)["artist_gini"]
        for s in (0, 0.5, 1)
    ]
    assert ginis[0] > ginis[1] + 0.03 > ginis[2] + 0.06
