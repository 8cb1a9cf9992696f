"""User models, the loop, its controls, and the walks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from recaudit.compute.seeds import round_seed
from recaudit.compute.stats import crossed_interval
from recaudit.config.config import Findings
from recaudit.config.feedback import Walks
from recaudit.config.load import parse
from recaudit.measures.concentration import spread
from recaudit.recommenders.als import model as als
from recaudit.recommenders.kinds.als import Als
from recaudit.recommenders.kinds.random import Random
from recaudit.recommenders.model import Drawn
from recaudit.studies.loop import trends
from recaudit.studies.walks import tables as walk_tables
from recaudit.studies.walks import walk as walks

from tests import logs
from tests.loops import ALS, loop_tables, rounds
from tests.runs import ROOT


def study(data, recommender, users, replicates=4, count=4, unpaired=""):
    """One scenario, with the controls that it gets unasked."""
    feedback = {"rounds": count, "replicates": replicates, "scenarios": {"s": {"recommender": "r", "users": users}}}
    audit = parse({"dataset": {"source": "synthetic"}, "recommenders": {"r": recommender}, "feedback": feedback})
    return loop_tables(data, audit, unpaired)


def test_the_loop_is_a_plain_loop_and_round_1_is_the_audit(small):
    measures, taken = rounds(small, [1, 2, 3], plays_added=2)
    plays = small.log.plays
    top = np.argsort(-plays.sum(axis=0))[:4]
    for number in (1, 2, 3):
        seed = round_seed(0) if number == 1 else round_seed(0, 1, number)
        shown = als.fit_als(Als(**ALS), plays, seed).recommend(plays, 10, True, seed)
        row = measures["rounds"].iloc[number - 1]
        assert (
            row[["artist_gini", "artist_coverage", "item_coverage"]].to_dict().items() <= spread(small, shown).items()
        )
        tracked = measures["tracked"].query("round == @number")
        assert tracked["users_reached"].tolist() == [np.sum(shown.items == item) for item in top]
        added = np.zeros(plays.shape, np.float32)
        np.add.at(added, (shown.users, shown.items), 2)
        plays = type(plays)(plays + added)
    assert (small.log.plays + 2 * taken["counts"] != plays).nnz == 0


@pytest.mark.parametrize(
    "changes",
    [
        {"users": "utility", "plays_added": 0.1},
        {"frozen": True},
        {"stale": True, "model": ALS | {"repeats": False}},
        {"model": {"kind": "neutral", "repeats": False}},
    ],
)
def test_the_split_into_jobs_changes_nothing(small, changes):
    whole, _ = rounds(small, [1, 2, 3, 4], **changes)
    first, taken = rounds(small, [1, 2], **changes)
    second, _ = rounds(small, [3, 4], taken, **changes)
    for name in whole.keys() - {"settled"}:
        pd.testing.assert_frame_equal(
            whole[name], pd.concat([first[name], second[name]], ignore_index=True), check_exact=True
        )


def test_a_frozen_model_is_fitted_once_and_still_follows_its_users(small, monkeypatch):
    fits, fit = [], als.fit_als
    monkeypatch.setattr(als, "fit_als", lambda *args: fits.append(args) or fit(*args))
    measures, _ = rounds(small, [1, 2, 3], frozen=True)
    assert len(fits) == 1 and measures["rounds"]["artist_gini"].nunique() == 3


def test_a_frozen_model_stays_flat_if_its_users_add_next_to_nothing(small):
    measures, _ = rounds(small, [1, 2, 3], frozen=True, users="replay", plays_added=1e-9)
    assert measures["rounds"]["artist_gini"].nunique() == 1


def test_with_no_feedback_each_round_is_fitted_afresh_to_the_original_log(small):
    measures, _ = rounds(small, [1, 2, 3], model=ALS | {"repeats": False}, stale=True)
    barred = small.log.plays.toarray() > 0
    for number, gini in enumerate(measures["rounds"]["artist_gini"], start=1):
        model = Als(**ALS).fit(small, round_seed(0, 1, number))
        best = np.argsort(np.where(barred, np.inf, -model.user_factors @ model.item_factors.T), axis=1)[:, :10]
        np.put_along_axis(barred, best, True, axis=1)
        assert gini == pytest.approx(spread(small, logs.lists(*best))["artist_gini"], abs=1e-4)


@pytest.mark.parametrize("rerank", [None, {"method": "popularity", "candidates": 20}])
def test_one_knn_gives_the_same_control_built_in_and_as_a_plugin(small, rerank):
    kinds = [
        {"kind": "knn", "neighbours": 240},
        {"kind": "python", "path": str(ROOT / "tests" / "plugin.py"), "name": "Knn"},
    ]
    built_in, plugin, learning = (
        rounds(small, range(1, 7), model=kind | {"repeats": False, "rerank": rerank}, stale=stale)[0]["rounds"][
            "artist_gini"
        ]
        for kind, stale in [(kinds[0], True), (kinds[1], True), (kinds[0], False)]
    )
    assert built_in.to_numpy() == pytest.approx(plugin.to_numpy(), abs=1e-3)
    assert abs(learning - built_in).max() > 0.02


def test_a_re_ranker_gets_no_feedback_either(small):
    rerank = {"method": "popularity", "strength": 1, "candidates": 240}
    _, taken = rounds(small, [1, 2, 3], model={"kind": "popular", "repeats": False, "rerank": rerank}, stale=True)
    audience, heard, taken = (
        (small.log.plays > 0).sum(axis=0),
        small.log.plays.toarray() > 0,
        taken["counts"].toarray() > 0,
    )
    assert all(audience[ours].max() <= audience[~ours & ~old].min() for ours, old in zip(taken, heard, strict=True))


@pytest.mark.parametrize(
    ("changes", "length", "verdict"),
    [
        ([0.02, 0.021, 0.022], 10, "rises"),
        ([-0.02, -0.021, -0.022], 10, "falls"),
        ([0.004, 0.0041, 0.0042], 10, "too small to count"),
        ([0.1, -0.02, 0.05], 10, "no clear trend"),
        ([0.02], 10, "no interval"),
        ([0.02, 0.021, 0.022], 9, "lists ran short"),
    ],
)
def test_a_trend_is_called_only_if_the_numbers_support_it(changes, length, verdict):
    table = pd.DataFrame(
        {"scenario": "s", "replicate": at, "round": number, "list_length": size} | dict.fromkeys(trends.METRICS, value)
        for at, change in enumerate(changes)
        for number, value, size in ((1, 0.5, 10), (2, 0.5 + change, length))
    )
    scenarios = pd.DataFrame({"scenario": ["s"]} | dict.fromkeys(trends.PARTNERS.values()))
    assert set(trends.trends(table, scenarios, Findings())["trend"]) == {verdict}


def test_an_item_taken_several_times_in_a_round_counts_each_time():
    _, taken = rounds(logs.dataset(logs.pairs(u1="a", u2="b")), [1], users="replay", picks=5)
    assert taken["counts"].toarray().tolist() == [[5, 0], [0, 5]]


def test_the_loop_outlasts_a_catalogue_that_runs_out():
    measures, taken = rounds(logs.dataset(logs.pairs(u1="ab", u2="bc")), [1, 2, 3], model=ALS | {"repeats": False})
    assert taken["counts"].nnz == 2 and measures["rounds"]["item_coverage"].tolist() == [2 / 3, 0, 0]


def test_organic_users_consume_their_relative_utility_even_where_styles_tie():
    frames = logs.frames()
    frames["tags"] = pd.concat([frames["tags"], frames["tags"][::3].assign(tag="folk")]).drop_duplicates()
    measures, _ = rounds(logs.dataset(**frames), range(1, 9), model={"kind": "neutral"}, users="organic", picks=50)
    means = measures["styles"].groupby(["group", "style"]).mean()
    assert means["consumed_pct"].to_numpy() == pytest.approx(means["relative_utility_pct"].to_numpy(), abs=0.8)
    assert (means["consumed_pct"] - means["taste_pct"]).abs().max() > 3


@pytest.mark.parametrize("users", ["accept-all", "random", "position", "utility"])
def test_auditing_the_neutral_recommender_finds_nothing(small, monkeypatch, users):
    """It poses as another kind and gets other seeds, or it would be its own control."""
    monkeypatch.setattr(Random, "fit", lambda self, data, seed: Drawn(data.tastes.utility))
    found = study(small, {"kind": "random"}, users, count=10, unpaired="s")["style_findings"].query("scenario == 's'")
    assert set(found["against_neutral"]) == {"none"} and found["consumed_minus_neutral"].abs().min() > 0
    if users == "utility":  # the false finding that the control is there to prevent
        assert "above" in set(found["against_utility"])


def test_a_rigged_recommender_is_caught_at_the_planted_size(small, monkeypatch):
    jazz = np.flatnonzero(small.tastes.membership[:, small.tastes.names.index("jazz")])

    class Rigged(Drawn):
        def recommend(self, plays, k, repeats, seed):
            lists = super().recommend(plays, k, repeats, seed)
            lists.items.reshape(-1, k)[:, -2:] = jazz[-2:]
            return lists

    monkeypatch.setattr(Random, "fit", lambda self, data, seed: Rigged(data.tastes.utility))
    found = (
        study(small, {"kind": "random"}, "random")["style_findings"]
        .query("scenario == 's' and group == 'all'")
        .set_index("style")
    )
    assert found["against_neutral"].to_dict() == {"jazz": "above", "rock": "below", "pop": "below", "folk": "below"}
    planted = 0.2 * (100 - found.loc["jazz", "relative_utility_pct"])
    assert found.loc["jazz", "consumed_minus_neutral"] == pytest.approx(planted, abs=1.5)


def test_one_replicate_claims_no_interval_and_no_trend(small):
    tables = study(small, ALS | {"repeats": False}, "accept-all", replicates=1)
    assert (
        set(tables["feedback_trends"]["trend"]) == set(tables["style_findings"]["against_utility"]) == {"no interval"}
    )
    assert tables["feedback_curves"]["value_low"].isna().all()


def test_differences_from_the_control_are_paired_by_replicate(small):
    tables = study(small, ALS | {"repeats": False}, "accept-all", replicates=3)
    last = (
        tables["feedback_rounds"].query("round == 4").pivot(index="replicate", columns="scenario", values="artist_gini")
    )
    differences, row = last["s"] - last["s.replay"], tables["feedback_trends"].iloc[0]
    assert row["minus_stale"] == pytest.approx((last["s"] - last["s.stale"]).mean())
    assert row["minus_replay"] == pytest.approx(differences.mean())
    assert row["minus_replay_high"] - row["minus_replay"] == pytest.approx(4.302653 * differences.sem())
    assert (
        tables["feedback_curves"].query("scenario == 's' and round == 1 and metric == 'artist_gini'")["minus_replay"]
        == 0
    ).all()


@pytest.fixture(scope="module")
def model(small):
    return Als(**ALS).fit(small, 0)


def test_a_walk_starts_in_its_style_and_grows_by_one_new_item(small, model):
    histories, slates = [], walks.folded(model, small.log.plays, 10, 1)
    start = small.tastes.favourite
    list(
        walks.walk(
            lambda h, seed: histories.append(h) or slates(h, seed), small.tastes.utility, start, "choosing", 5, 0
        )
    )
    assert (histories[0] @ small.tastes.membership).argmax(axis=1).tolist() == start.tolist()
    assert [set(np.diff(history.indptr)) for history in histories] == [{1}, {2}, {3}, {4}, {5}]


def walked(small, **settings):
    return logs.auditor(walks=settings).walk_new_users(logs.system(ALS), small)


def test_walk_tables_agree_with_each_other_and_choosers_take_more_of_their_style(small):
    tables = walked(small, steps=6, fits=3)
    found = tables["walk_findings"].set_index("style")
    own = tables["walks"].query("style == start_style and slates == 'als' and users == 'blind'")
    means = own.groupby("style")[["chosen_pct", "relative_utility_pct"]].mean().loc[found.index]
    assert means.to_numpy() == pytest.approx(found[["blind_als_pct", "relative_utility_pct"]].to_numpy())
    assert (found["choosing_neutral_pct"] > found["blind_neutral_pct"] + 5).all()
    assert found["fans"].min() >= 30


@pytest.mark.parametrize("swing", [0, 3])
def test_walks_find_nothing_in_neutral_slates_even_if_each_fit_favours_a_style_by_chance(small, monkeypatch, swing):
    fits = iter(walk_tables.sample_walkers(small.tastes, Walks(), 0).groupby("fit"))

    def slates(*_):
        fit, its = next(fits)
        tastes = small.tastes.utility.of_user[its["fan"]]
        tastes[:, 0] *= (1 + swing) ** (1 if fit % 2 else -1.5)
        utility = replace(small.tastes.utility, of_user=tastes)
        return lambda history, seed: utility.draw(10, seed + 1, True, history)

    monkeypatch.setattr(walk_tables, "folded", slates)
    found = walked(small)["walk_findings"]
    assert {*found["blind_against_neutral"], *found["choosing_against_neutral"]} == {"none"}


def test_a_crossed_interval_by_hand():
    """Fans average 2 and 4, and fits 1 and 5: standard errors of 1 and 2, each with t(0.975, 1) = 12.706."""
    mean, half = crossed_interval(np.array([[0], [4], [2], [6]]), *np.array([[0] * 4, [0, 0, 1, 1], [1, 2, 1, 2]]))
    assert (mean.item(), half.item()) == pytest.approx((3, 12.7062 * 5**0.5))
