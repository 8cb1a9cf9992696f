"""Logs of impressions: all that was served counts, in any shape, against only what came before it."""

import numpy as np
import pandas as pd
import pytest
import recaudit
from hypothesis import given
from hypothesis import strategies as st
from recaudit import Audit
from recaudit.compute.segments import grouped
from recaudit.config.load import parse
from recaudit.config.plan import Plan
from recaudit.errors import AuditError
from recaudit.recommenders.system import System
from recaudit.report.page import Report

from tests import logs
from tests.asking import answered, asks, read
from tests.impressions import ITEMS, START, audit, gini, impressions

pytestmark = pytest.mark.filterwarnings("ignore::recaudit.errors.AuditWarning")
LOG = impressions(60, 300, length=12)


def top_of(result):
    sections = Report(result.config, result).sections
    return " ".join(text for section in sections for text in (*section.warnings, *section.findings))


def test_every_slot_counts_and_new_items_and_users_with_them():
    plays = LOG.query("item < 's020' and user < 'listener-0040'")[["user", "item"]].drop_duplicates()
    result = audit(LOG, pd.concat([plays, logs.pairs(other=["s000", "unshown"])]))
    slots, row = LOG["item"].value_counts(), result["exposure_summary"].iloc[0]
    assert (row["slates"], row["slots"], row["users_with_list"]) == (300, 3600, LOG["user"].nunique())
    assert row["users_without_history"] == LOG["user"].nunique() - plays["user"].nunique()
    assert [row["item_gini"], row["item_table_coverage"]] == pytest.approx([gini([*slots, 0]), len(slots) / 240])
    assert row["click_pct"] == pytest.approx(100 * LOG["clicked"].mean())
    by_artist = LOG.merge(ITEMS).groupby("artist")["user"]
    found = result["artist_exposure"].set_index("artist").sort_index()
    assert found["users_reached"].to_dict() == by_artist.nunique().to_dict()
    assert found["recommended_pct"].to_dict() == pytest.approx((by_artist.size() / 36).to_dict())
    new = result["attribute_exposure"].set_index("value").loc["new", "recommended_pct"]
    assert new == pytest.approx(100 * (~LOG["item"].isin(plays["item"])).mean())


def test_an_item_that_the_filter_dropped_is_not_called_new():
    result = recaudit.audit(logs.pairs(u="ab", v="a"), logs.served(u="abc"), filter={"min_item_users": 2})
    assert list(result["attribute_exposure"]["value"]) == ["new", "not new", "filtered out"]


def test_a_log_is_cut_only_if_k_is_set_and_its_saved_config_says_so_too():
    assert audit(LOG, k=10)["exposure_summary"]["slots"].item() == 3000
    for k, whole in (({}, None), ({"k": 10}, False)):
        config = audit(LOG[:24], **k).config
        assert type(config).model_validate(config.model_dump()).recommenders["live"].whole is whole


def test_new_items_change_no_model():
    frames, config = logs.frames(100, 60), {"recommenders": {"als": {"kind": "als", "factors": 4} | logs.PAPER}}
    config |= {"fits": 1, "feedback": {"rounds": 2}, "progress": False}
    alone = recaudit.audit(**frames, **config)
    beside = recaudit.audit(**frames, lists=logs.served(**{"listener-0000": ["s000", "x"], "new": ["y"]}), **config)
    assert beside.recommendations("als").equals(alone.recommendations("als"))
    assert beside["feedback_rounds"].equals(alone["feedback_rounds"])


def test_with_no_plays_or_ids_the_report_says_what_it_cannot_tell():
    result = audit(LOG.drop(columns="user"), tags=logs.frames()["tags"])
    assert set(result["artist_exposure"]["finding"]) == {"no baseline"}
    assert result["artist_exposure"][["listened_pct", "gain_points"]].isna().all(axis=None)
    assert "No plays were given" in (top := top_of(result)) and "no user ids" in top and "over days" in top
    assert result.recommendations("live")["user"].isna().all()


def per_slate(log):
    slates = log.groupby(["request", "user", "time"], as_index=False).agg(
        items=("item", list), clicks=("clicked", list)
    )
    return slates.rename(columns={"clicks": "clicked"})


def with_clicked_ids(log):
    ids = log[log["clicked"]].groupby("request")["item"].agg(list)
    return per_slate(log).assign(clicked=lambda table: [ids.get(request, []) for request in table["request"]])


SHAPES = {
    "shuffled": lambda log: log.sample(frac=1, random_state=0),
    "no request": lambda log: log.drop(columns="request"),
    "text requests": lambda log: log.assign(request="req-" + log["request"].astype(str)),
    "ranks from 0": lambda log: log.assign(rank=log["rank"] - 1),
    "scores": lambda log: log.assign(score=1 / log["rank"]).drop(columns="rank"),
    "arrays": per_slate,
    "clicked ids": with_clicked_ids,
    "yes or nothing": lambda log: log.assign(clicked=np.where(log["clicked"], "Yes", "")),
    "seconds": lambda log: log.assign(time=log["time"].astype("datetime64[s]").astype(int)),
    "milliseconds": lambda log: log.assign(time=log["time"].astype("datetime64[ms]").astype(int)),
    "zone": lambda log: log.assign(time=log["time"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "day first": lambda log: log.assign(time=log["time"].dt.strftime("%d/%m/%Y %H:%M:%S")),
    "JavaScript": lambda log: log.assign(
        time=(log["time"] + pd.Timedelta(hours=9)).dt.strftime("%a %b %d %Y %H:%M:%S GMT+0900 (JST)")
    ),
    "spreadsheet": lambda log: log.assign(time=(log["time"] - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)),
    "web server": lambda log: log.assign(time=log["time"].dt.strftime("%d/%b/%Y:%H:%M:%S +0000")),
    "compact": lambda log: log.assign(time=log["time"].dt.strftime("%Y%m%d%H%M%S").astype(int)),
    "unused categories": lambda log: log.assign(item=pd.Categorical(log["item"], [*ITEMS["item"], "never"])),
}


def slates_of(path, table):
    table.to_parquet(path) if path.suffix == ".parquet" else table.to_csv(path, index=False)
    audit = Audit(parse({"recommenders": {"live": {"kind": "lists", "path": str(path), "time": "time"}}}))
    data, served, _ = audit.read(Plan(audit.config))
    found = audit.recommend(System("live", audit.config.recommenders["live"], fits={1: served["live"]}), data)["live"]
    slots = (
        data.log.users[found.users],
        found.time[found.rows],
        found.ranks,
        data.log.items[found.items],
        found.clicks,
    )
    return len(found.lengths), len(data.log.items), list(zip(*slots, strict=True))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_same_slates_by_user_and_time(tmp_path, shape, suffix):
    log = LOG[:600]
    expected = log.sort_values(["user", "time", "rank"])[["user", "time", "rank", "item", "clicked"]]
    found = slates_of(tmp_path / f"log.{suffix}", SHAPES[shape](log))
    assert found == (50, log["item"].nunique(), list(expected.itertuples(index=False, name=None)))


@pytest.mark.parametrize("time", [20240107, 2024010706, 202401070639])
def test_a_date_in_digits_is_no_unix_time(time):
    assert str(audit(LOG[:12].assign(time=time)).slates["live"].time[0]).startswith("2024-01-07")


def test_a_history_that_grows_by_one_item_still_has_intervals():
    plays = pd.DataFrame(
        [(f"u{n}", item, START + pd.Timedelta(hours=hour)) for n in range(40) for item, hour in (("a", 1), ("b", 3))],
        columns=["user", "item", "time"],
    )
    log = pd.concat(plays.assign(rank=[1, 2] * 40, time=START + pd.Timedelta(hours=hour)) for hour in (2, 4))
    assert audit(log, plays, items=None)["artist_exposure"]["gain_points_low"].notna().all()


def test_copies_can_be_dropped_and_the_logged_out_count():
    log = LOG.assign(user=LOG["user"].mask(LOG["request"] < 7))
    row = audit(pd.concat([log[:500].assign(clicked=False), log]), lists={"copies": "drop"})["exposure_summary"].iloc[0]
    assert (row["slots"], row["users_with_list"]) == (3600, log["user"].nunique() + 7)
    assert row["click_pct"] == pytest.approx(100 * log["clicked"].mean())


def test_the_report_speaks_of_the_largest_arm_that_is_no_control():
    arms = np.select([LOG["request"] == 0, LOG["request"] % 3 == 1], [None, "treated"], "Control group")
    result = audit(LOG.assign(arm=arms), items=ITEMS.assign(genre=["jazz", "rock"] * 120))
    assert Report(result.config, result).results.lead == "live.treated"
    assert set(result["comparisons"]["against"]) == {"live.Control group"} and "genre" in set(
        result["observed"]["grouping"]
    )


def test_parts_may_differ_in_their_types(put, tmp_path):
    rows = pd.DataFrame({"user": [7, 8], "item": [1, 2], "rank": 1, "time": 1_700_000_000})
    put("log/b.csv", "user,item,rank,time", "7,3,1,1700000500")
    rows.to_parquet(tmp_path / "log/a.parquet")
    assert read("--lists log --set recommenders.served.time=time").lists["served"] == [
        ("7", 1, "1"),
        ("7", 1, "3"),
        ("8", 1, "2"),
    ]


def test_arms_are_not_pooled_unasked_and_ambiguous_days_are_asked_about(put):
    put("p.csv", "user,item", "u,a", "v,b")
    put("l.csv", "user,item,rank,policy", "u,a,1,old", "v,a,1,v2.1", "w,b,1,Old")
    found = answered("p.csv --lists l.csv", ("several systems", "by=policy"))
    assert found.lists == {"served.old": [("u", 1, "a"), ("w", 1, "b")], "served.v2.1": [("v", 1, "a")]}
    put("l.csv", "item,date", "a,01/02/2024", "b,03/02/2024")
    assert len(asks("--lists l.csv", "the day or the month")) == 2


@pytest.mark.parametrize(
    ("log", "lists", "message"),
    [
        (pd.concat([LOG, LOG[:1]]), {}, "row 3601: this request has this rank already"),
        (LOG.assign(time=LOG["time"].mask(LOG.index == 4)), {}, "row 5: the time cell is empty"),
        (LOG.assign(time=LOG["time"].mask(LOG.index == 4, pd.Timestamp(0))), {}, "row 5: this is not a time like"),
        (LOG.assign(time="24-01-07"), {}, "the year could be first or last"),
        (LOG.assign(clicked="maybe"), {}, "'maybe' is no yes or no"),
        (LOG.assign(who=LOG["user"])[:240], {"by": "who"}, "holds user ids"),
        (LOG, {"by": "request"}, "can make 50 systems"),
    ],
)
def test_faults_are_named(log, lists, message):
    with pytest.raises(AuditError, match=message):
        audit(log, lists=lists)


def test_a_baseline_holds_only_what_was_played_before():
    plays = logs.pairs(u="abc").assign(played_at=["2024-01-01 10:00", "2024-01-02 10:00", "2024-01-03 10:00"])
    times = ["2024-01-01 09:00", "2024-01-02 10:00", "2024-01-02 11:00", "2024-01-02 11:00"]
    log = logs.pairs(u="abbc").assign(time=times, rank=[1, 1, 1, 2])
    result = audit(log, plays, items=None)
    found = result["artist_exposure"].set_index("artist")["baseline_pct"]
    assert found.to_dict() == pytest.approx({"a": 200 / 3, "b": 100 / 3, "c": 0})
    assert result["exposure_summary"]["heard_pct"].item() == 25
    by_day = audit(log, plays.assign(played_at=plays["played_at"].str[:10]), items=None)
    assert by_day["exposure_summary"]["heard_pct"].item() == 0


def test_unbiased_slates_give_no_finding_though_tastes_change_later():
    frames, rng = logs.frames(), np.random.default_rng(0)
    early = frames["plays"].assign(time=START)
    late = early.assign(item="s239", plays=1, time=START + pd.Timedelta(days=9, hours=1))
    draws = [logs.unbiased(early, rng, 5).assign(time=START + pd.Timedelta(days=day)) for day in (1, 2, 3)]
    plays = pd.concat([early, late]).groupby(["user", "item", "time"], as_index=False)["plays"].sum()
    tables = {"items": frames["items"], "tags": frames["tags"]}
    result = audit(pd.concat(draws), plays, dataset={"interactions": {"once_per": "row"}}, **tables)
    assert {*result["artist_exposure"]["finding"], *result["style_exposure"]["finding"]} == {"none"}
    assert abs(result["exposure_summary"]["excess_popularity_lift"].item()) < 0.02
    blind = audit(pd.concat(draws), plays.drop(columns="time"), dataset={"interactions": {"once_per": "row"}}, **tables)
    assert blind["artist_exposure"].set_index("artist")["finding"]["a59"] == "below"
    assert "The plays have no times" in top_of(blind)


def test_a_list_shown_again_and_again_is_no_more_certain():
    frames = logs.frames(200, 60)
    once = logs.unbiased(frames["plays"], np.random.default_rng(0)).assign(request=0)

    def widths(log):
        table = audit(log, **frames)["style_exposure"]
        return (table["gain_points_high"] - table["gain_points_low"]).to_numpy()

    assert widths(pd.concat(once.assign(request=n) for n in range(30))) == pytest.approx(widths(once), rel=0.1)
    few = pd.concat(once.query("user < 'listener-0020'").assign(request=n) for n in range(30))
    table = audit(few.assign(clicked=True), **frames)
    assert set(table["style_exposure"]["finding"]) == {"too few users"}
    assert table["exposure_summary"][["heard_pct", "click_pct"]].isna().all(axis=None)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-9, 9)), min_size=1, max_size=20), st.sampled_from([1, 200]))
def test_rows_are_grouped_as_a_stable_sort_would(rows, copies):
    groups, keys = np.array(rows * copies).T
    assert grouped(groups, 4, keys)[1].tolist() == np.lexsort((keys, groups)).tolist()


def test_the_test_on_the_future_knows_nothing_of_it():
    plays = logs.pairs(u="abac", v="ad", w="ad").assign(time=[1, 2, 8, 9, 3, 4, 8, 8])
    plays["time"] = START + pd.to_timedelta(plays["time"], unit="D")
    seen = []

    class Spy:
        def fit(self, plays, seed, data):
            seen.append((plays.sum(), len(data.events)))

        def scores(self, users):
            return np.tile([4.0, 3, 2, 1], (len(users), 1))

    config = {"accuracy": {"split": "time", "held_out": 0.3}, "fits": 1, "progress": False}
    row = recaudit.audit(plays, recommenders={"spy": Spy()}, **config)["accuracy"].iloc[0]
    assert seen[-1] == (4, 4) and (row["test"], row["users"], row["ndcg"]) == ("future", 1, 1)
