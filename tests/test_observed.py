"""Comparisons, periods, and what was shown beside what was chosen: against plain counts, with and without an effect."""

import numpy as np
import pandas as pd
import pytest
import recaudit
from recaudit.errors import AuditError, AuditWarning
from recaudit.report.page import Report

from tests import logs
from tests.impressions import ITEMS, START, audit, gini, impressions, in_arms, planted

LOG = impressions()
FOUND = ["above", "below", "rises", "falls"]


def findings(result):
    return [text for section in Report(result.config, result).sections for text in section.findings]


@pytest.fixture(scope="module")
def tested():
    """The new arm gives one slot in five to the provider a29."""
    log = in_arms(LOG)
    return (log := planted(log, log["arm"] == "new")), audit(log, period="week")


def test_a_planted_difference_is_found_at_its_size_and_leads_the_report(tested):
    log, result = tested
    shares = 100 * pd.crosstab((joined := log.merge(ITEMS))["artist"], joined["arm"], normalize="columns")
    rows = result["comparisons"].query("grouping == 'artist'").set_index("group")
    assert rows["difference"].to_dict() == pytest.approx((shares["new"] - shares["control"]).to_dict())
    assert rows.query("finding == 'above'").index.tolist() == ["a29"] and rows["paired_pct"].max() == 0
    assert rows.loc["a29", "difference_low"] < 20 - 0.2 * shares["control"]["a29"] < rows.loc["a29", "difference_high"]
    summary = result["exposure_summary"].set_index("recommender")["item_gini"]
    row = result["comparisons"].set_index("measure").loc["item_gini"]
    assert (row["difference"], row["finding"]) == (pytest.approx(summary.diff().iloc[-1]), "above")
    assert findings(result)[0].startswith("There is a clear difference between “live.new” and “live.control”")


def test_its_interval_matches_a_bootstrap_over_people(tested):
    log, result = tested
    by_user = log.assign(hit=log["item"].isin(ITEMS["item"][::30])).groupby(["arm", "user"])["hit"].agg(["sum", "size"])
    rng, variance = np.random.default_rng(0), 0
    for _, arm in by_user.groupby("arm"):
        draws = arm.to_numpy()[rng.integers(len(arm), size=(2000, len(arm)))].sum(axis=1)
        variance += np.var(100 * draws[:, 0] / draws[:, 1])
    row = result["comparisons"].set_index("group").loc["a0"]
    assert row["difference_high"] - row["difference"] == pytest.approx(1.96 * np.sqrt(variance), rel=0.25)


@pytest.mark.parametrize("share", [0.5, 0.12])
def test_an_a_a_split_gives_no_finding_whatever_its_sizes(share):
    result = audit(in_arms(LOG.drop(columns="time"), share))
    assert set(result["comparisons"]["finding"]) == {"none"}
    assert findings(result)[0].startswith("There is no clear difference")
    row = result["comparisons"].set_index("measure").loc["item_coverage"]
    assert share == 0.5 or (row["difference"] < -0.02 and row["size_effect"] < row["difference"] / 2)


@pytest.mark.slow
@pytest.mark.parametrize(("share", "dropped"), [(0.5, []), (0.15, []), (0.3, ["user"])])
def test_few_a_a_splits_or_steady_logs_give_any_finding(share, dropped):
    def split(seed):
        log = impressions(seed=seed)
        if dropped:  # days stand in for people only if the arms are drawn request by request
            return log.drop(columns=dropped).assign(arm=np.where(log["request"] % 100 < 100 * share, "new", "control"))
        return in_arms(log, share, seed)

    results = [audit(split(seed), period="week" if seed % 2 else "day") for seed in range(12)]
    assert sum(result["exposure_trends"]["trend"].isin(FOUND).any() for result in results) <= 2
    assert sum(result["comparisons"]["finding"].isin(FOUND).any() for result in results) <= 2


def sticky(log):
    """Each user gets their first list again and again."""
    first = log[log["request"] == log.groupby("user")["request"].transform("min")]
    return log.drop(columns="item").merge(first[["user", "rank", "item"]])


def test_an_uneven_split_of_the_same_peoples_requests_gives_no_finding():
    log = sticky(impressions(100, 3000)).drop(columns="time")
    table = audit(log.assign(arm=np.where(log["request"] % 10, "control", "new")))["comparisons"]
    assert set(table["finding"]) == {"none"}


@pytest.mark.slow
def test_people_who_come_and_go_make_no_trend():
    def churning(seed):
        log = sticky(impressions(300, 9000, days=14, seed=seed))
        joined = pd.Series(np.random.default_rng(seed).integers(-14, 28, 300), np.char.mod("listener-%04d", range(300)))
        log["time"] += pd.to_timedelta(log["user"].map(joined), unit="D")
        return log[(log["time"] - START).dt.days.between(0, 27)]

    assert sum(audit(churning(seed))["exposure_trends"]["trend"].isin(FOUND).any() for seed in range(12)) <= 1


def test_longer_histories_are_no_trend_and_a_week_in_part_is_not_compared():
    log = impressions(100, 3000, days=45)
    plays = log.sample(frac=0.3, random_state=0)[["user", "item", "time"]]
    result = audit(log, plays, period="week", dataset={"interactions": {"once_per": "row"}})
    rows = result["period_comparisons"].query("measure == 'heard_pct' and recommender == 'live'").iloc[0]
    assert (rows["period"], rows["period_end"], rows["finding"]) == (
        "2024-04-08",
        "2024-04-14",
        "may be due to longer histories",
    )
    assert not result["exposure_trends"]["trend"].isin(FOUND).any()


def test_two_systems_searches_do_not_differ_by_one_persons():
    log = LOG.drop(columns="time")
    both = pd.concat([log.assign(arm="control"), log[log["user"] != log["user"][0]].assign(arm="new")])
    table = audit(both, log[["user", "item"]].assign(source="search"), dataset={"interactions": {"origin": "source"}})[
        "observed"
    ]
    assert table.groupby(["grouping", "group"])["searched_pct"].nunique().max() == 1
    assert set(table.query("grouping == 'popularity'")["shown_minus_searched_finding"]) == {"made from these plays"}


def test_the_same_people_on_both_sides_are_paired():
    log = LOG.drop(columns="time")
    changed = planted(log, log["request"] % 25 == 0)
    both = pd.concat([log.assign(arm="control"), changed.assign(arm="new")])
    apart = both.assign(user=both["user"] + both["arm"])
    paired, unpaired = (audit(its)["comparisons"].set_index("group").loc["a29"] for its in (both, apart))
    assert paired["difference"] == pytest.approx(unpaired["difference"]) and paired["paired_pct"] == 100
    assert (paired["finding"], unpaired["finding"]) == ("above", "none")


def test_one_provider_more_is_no_difference_in_coverage():
    log = LOG.drop(columns="time").query("item != 's239'")
    both = pd.concat([log.assign(arm="control"), planted(log, log["request"] % 500 == 0).assign(arm="new")])
    row = audit(both, items=ITEMS.assign(artist=[*ITEMS["artist"][:-1], "rare"]))["comparisons"].iloc[1]
    assert (row["measure"], row["difference"], row["finding"]) == ("artist_coverage", pytest.approx(1 / 31), "none")
    with pytest.raises(
        AuditError, match="in whole weeks they are 2024-03-11 to 2024-03-24 and 2024-03-04 to 2024-03-17"
    ):
        audit(
            LOG[:500],
            period="week",
            compare={"period": ["2024-03-13", "2024-03-20"], "against_period": ["2024-03-04", "2024-03-12"]},
        )


def test_few_people_are_not_judged_however_many_their_slates():
    log = in_arms(impressions(40, 2000))
    table = audit(planted(log, log["arm"] == "new"))["comparisons"]
    assert set(table["finding"]) == {"too few users"} and table["difference_low"].isna().all()
    assert table.query("measure == 'click_pct'")["value"].isna().all()


def test_models_and_plug_in_measures_are_compared_too():
    models = {"top": {"kind": "popular"}, "any": {"kind": "random"}}
    config = {"compare": {"against": "any"}, "measures": {"first": lambda data, slates: np.mean(slates.items == 0)}}
    result = recaudit.audit(**logs.frames(200, 60), recommenders=models, accuracy={"held_out": 0}, fits=1, **config)
    rows = result["comparisons"].set_index("measure")
    values = (
        result["exposure_measures"].query("grouping == 'all'").pivot(index="measure", columns="recommender")["value"]
    )
    assert rows["difference"][values.index].to_dict() == pytest.approx((values["top"] - values["any"]).to_dict())
    assert rows["finding"][["first", "popularity", "artist_coverage"]].tolist() == ["above", "above", "below"]
    with pytest.raises(AuditError, match=r"no 'live.contrl'. Did you mean 'live.control'"):
        audit(in_arms(LOG[:500]), compare={"against": "live.contrl"})


@pytest.mark.parametrize(("period", "frequency"), [("day", "D"), ("week", "W"), ("month", "M")])
def test_each_period_is_a_plain_count(period, frequency):
    log = impressions(100, 1500, days=40).merge(ITEMS).assign(plays=lambda table: table["rank"])
    log["period"] = log["time"].dt.to_period(frequency).dt.start_time.dt.strftime("%Y-%m-%d")
    plays = log[["user", "item", "plays", "time"]]
    config = {"period": period, "dataset": {"interactions": {"once_per": "row"}}}
    table = audit(log[["request", "user", "time", "rank", "item"]], plays, **config)["exposure_periods"]
    large = log.groupby("period")["user"].nunique().loc[lambda users: users >= 30].index
    for name, weights in (("live", log.assign(plays=1)), ("(listening)", log[log["period"].isin(large)])):
        rows = table[table["recommender"] == name].dropna(subset="value")
        sums = weights.groupby(["period", "artist"])["plays"].sum()
        shares = 100 * sums / sums.groupby("period").transform("sum")
        found = rows.query("grouping == 'artist'").set_index(["period", "group"])["value"]
        assert found.to_dict() == pytest.approx(shares.to_dict())
        items = weights.pivot_table("plays", "item", "period", "sum").reindex(log["item"].unique()).fillna(0)
        found = rows.query("measure == 'item_gini'").set_index("period")["value"]
        assert found.to_dict() == pytest.approx(items.apply(gini).to_dict())


def test_a_planted_trend_is_found_at_its_size_and_one_week_is_held_against_another():
    elapsed = (LOG["time"] - START).dt.days / 27
    chance = np.random.default_rng(0).random(4000).repeat(5)
    result = audit(
        planted(LOG, chance < elapsed),
        compare={"period": ["2024-03-25", "2024-03-31"], "against_period": ["2024-03-04", "2024-03-10"]},
    )
    rows = result["exposure_trends"].set_index("group")
    assert rows.query("grouping == 'artist' and trend == 'rises'").index.tolist() == ["a29"]
    assert rows.loc["a29", "change"] == pytest.approx(19.5, abs=1.5)
    row = result["period_comparisons"].set_index("group").loc["a29"]
    assert (row["difference"], row["finding"]) == (pytest.approx(19.5 * 21 / 27, abs=1.5), "above")
    assert any("the share of provider “a29” rises" in text for text in findings(result))


def test_four_weeks_are_enough_for_a_trend():
    chance = np.random.default_rng(0).random(4000).repeat(5)
    result = audit(planted(LOG, chance < (LOG["time"] - START).dt.days / 70), period="week")
    row = result["exposure_trends"].set_index("group").loc["a29"]
    assert (row["trend"], row["change"]) == ("rises", pytest.approx(19.5 * 21 / 70, abs=1.5))


def test_growing_traffic_is_no_trend():
    chance = np.random.default_rng(0).random(4000).repeat(5)
    result = audit(LOG[chance < 0.1 + (LOG["time"] - START).dt.days / 30])
    rows = result["exposure_trends"].set_index("measure")
    assert not rows["trend"].isin(FOUND).any() and rows["trend"]["item_coverage"] == "may be due to volume"


def test_the_plays_of_a_few_users_are_not_the_whole_less_the_other_periods():
    plays = logs.frames(100, 40)["plays"].assign(time="2024-01-01")
    plays.loc[plays["user"] == "listener-0000", "time"] = "2024-01-02"
    plays.loc[plays["user"] > "listener-0060", "time"] = "2024-01-03"
    result = recaudit.audit(plays, recommenders={"top": {"kind": "popular"}}, period="day", accuracy={"held_out": 0})
    table = result["exposure_periods"].query("measure != 'list_length'").dropna(subset="value")
    assert set(table["period"]) == {"2024-01-01"} and result["period_comparisons"].empty
    with pytest.raises(AuditError, match="Periods need dates"):
        recaudit.audit(plays.drop(columns="time"), recommenders={"top": {"kind": "popular"}}, period="day")


def test_the_paradox_is_seen_where_it_is_planted():
    """Jazz is a quarter of what is shown, a tenth of what is searched for, and is hardly ever clicked."""
    rng, tags = np.random.default_rng(0), logs.frames()["tags"]
    is_jazz = LOG["item"].isin(tags["item"][2::4])
    log = LOG.assign(clicked=rng.random(len(LOG)) < np.where(is_jazz, 0.01, 0.3))
    plays = LOG[rng.random(len(LOG)) < np.where(is_jazz, 0.3, 0.9)][["user", "item"]]
    plays = pd.concat([plays, logs.pairs(unserved=["s002"] * 999)])
    plays["source"] = rng.choice(["Search", "autoplay", "library"], len(plays), p=[0.5, 0.3, 0.2])
    users = pd.DataFrame({"user": plays["user"].unique()}).assign(plan=lambda t: np.where(t.index % 3, "free", "paid"))
    result = audit(log, plays, tags=tags, users=users, dataset={"interactions": {"origin": "source"}})
    rows = result["observed"].query("grouping == 'style'").set_index("group")
    searched = plays.query("source == 'Search' and user != 'unserved'")
    for side, its in {"shown": log, "clicked": log[log["clicked"]], "searched": searched}.items():
        expected = 100 * its.merge(tags)["tag"].value_counts(normalize=True)
        assert rows[f"{side}_pct"].to_dict() == pytest.approx(expected.to_dict())
    assert rows["paradox"]["jazz"] and any("the amplification paradox appears" in text for text in findings(result))
    origins = result["listening_origins"].set_index("group")["from_recommendations_pct"]
    joined = plays.merge(tags).merge(users).assign(recommended=lambda table: 100 * (table["source"] == "autoplay"))
    expected = pd.concat([joined.groupby(column)["recommended"].mean() for column in ("tag", "plan")])
    assert origins[expected.index].to_dict() == pytest.approx(expected.to_dict())

    even = LOG[["user", "item"]].assign(source=rng.choice(["search", "radio"], len(LOG)))
    table = audit(LOG, even, tags=tags, dataset={"interactions": {"origin": "source"}})["observed"]
    assert not table.filter(like="_finding").isin(FOUND).any(axis=None)


def test_checks_pass_only_on_figures_that_are_there():
    summary = {"table": "exposure_summary", "column": "slots"}
    checks = {
        "": summary | {"at_least": 1, "where": {"recommender": ["live.new", "live.control"], "fits": 1}},
        "It is 15 at worst. It fails in 2 of 2": summary | {"at_most": 1},
        "Did you mean 'live.new'": summary | {"at_least": 1, "where": {"recommender": ["live.control", "live.neu"]}},
        "It is 0 at worst": {
            "table": "exposure_periods",
            "where": {"grouping": "artist"},
            "column": "value",
            "at_least": 1,
        },
        "The figure is missing": {"table": "observed", "column": "paradox", "at_most": 0},
        "missing in 2 of its 2 rows": summary | {"column": "heard_pct", "at_most": 100},
        "no column 'slot'": summary | {"column": "slot", "at_most": 100},
        "holds no numbers": summary | {"column": "recommender", "at_most": 100},
        "no table 'accuracy'": summary | {"table": "accuracy", "at_most": 100},
        "has no rows": summary | {"table": "listening_origins", "at_most": 100},
    }
    with pytest.warns(AuditWarning, match="A check failed"):
        result = audit(LOG[:20].assign(arm=["new"] * 5 + ["control"] * 15), checks=list(checks.values()))
    assert result["checks"]["passed"].tolist() == [True] + [False] * 9 and result["checks"]["value"][0] == 5
    assert all(part in reason for part, reason in zip(checks, result["checks"]["reason"], strict=True))
    assert "9 of 10 checks failed" in result._repr_html_()
