"""The order of events, as plug-ins get it."""

import numpy as np
import pandas as pd
import pytest
from recaudit import audit
from recaudit.errors import AuditError

from tests import logs
from tests.asking import answered, asks, read

TIMED = "p.csv --set dataset.interactions.time=when"


def order(found):
    events = found.data.events
    return "".join(found.log.items[events["item"]])


@pytest.mark.parametrize(
    "times",
    [
        ["2024-02-01 00:00:00", "2024-01-02T00:00", "2024-01-13"],
        ["2024-02-01T01:00:00+01:00", "2024-01-01T19:00:00-05:00", "2024-01-13T00:00:00Z"],
        [1706745600, 1704153600, 1705104000],
        [1706745600000, 1704153600000, 1705104000000],
        [1706745600 * 10**9, 1704153600 * 10**9, 1705104000 * 10**9],
        ["01/02/2024", "02/01/2024", "13/01/2024"],
        ["2/1/24 12:00 AM", "1/2/24 12:00 AM", "1/13/24 12:00 AM"],
        ["01.02.2024", "02.01.2024", "13.01.2024"],
        ["2024/02/01", "2024/01/02", "2024/01/13"],
        ["1 Feb 2024", '"January 2, 2024"', "13-Jan-2024"],
    ],
)
def test_each_spelling_gives_the_same_times(put, times):
    put("p.csv", "user,item,when", *zip("uuv", "abc", times, strict=True))
    found = read(TIMED)
    assert order(found) == "bca"
    assert found.data.events["time"].tolist() == pd.to_datetime(["2024-01-02", "2024-01-13", "2024-02-01"]).tolist()


def test_the_order_is_never_guessed(put):
    put("p.csv", "user,item,when", "u,a,03/01/2024", "u,b,01/02/2024", "u,c,02/01/2024")
    with pytest.raises(AuditError, match=r"is not known. Use --set dataset.interactions.time=when .* or .*time=none"):
        order(read("p.csv"))
    assert order(read("p.csv --set dataset.interactions.time=none")) == "abc"
    assert [order(answered(TIMED, ("the day or the month", first))) for first in ("true", "false")] == ["cab", "bca"]


def test_other_numbers_give_the_order_and_equal_times_keep_that_of_the_rows(put):
    put("p.csv", "user,item,when", "u,c,10", "u,a,10", "u,b,9", "u,c,2")
    assert order(read(TIMED)) == "cbca"


def test_a_time_that_cannot_be_read_is_named_or_skipped(put):
    put("p.csv", "user,item,when,plays", "u,a,2024-02-01,1", "u,b,now,2", "u,c,2024-01-01,3", "u,d,,4")
    asks(TIMED, "line 5: the time cell is empty")
    events = answered(TIMED, ("line 5", "skip")).data.events
    assert events["plays"].tolist() == [3, 1]
    put("p.csv", "user,item,when", "u,a,13/01/2024", "u,b,01/13/2024")
    asks(TIMED, "do not all have the day first")


def test_arrays_of_items_and_times_go_together(put):
    put("p.jsonl", '{"user": "u", "items": ["a", "b"], "at": [5, 1]}', '{"user": "v", "items": ["c"], "at": [3]}')
    assert order(read("p.jsonl --set dataset.interactions.time=at")) == "bca"


def test_in_every_fit_the_events_add_up_to_the_plays_so_none_gives_away_a_held_out_item():
    seen = []

    class Recommender:
        def fit(self, plays, seed, data):
            events, self.size = data.events, plays.shape[1]
            sums = np.zeros(plays.shape)
            np.add.at(sums, (events["user"], events["item"]), events["plays"])
            assert (sums == plays.toarray()).all() and (data.plays != plays).nnz == 0
            assert events["round"].is_monotonic_increasing and events["time"].dropna().is_monotonic_increasing
            seen.append(events["round"].max())

        def scores(self, users):
            return np.ones((len(users), self.size))

    frames = logs.described_frames(70, 60)
    frames["plays"] = pd.concat([frames["plays"], frames["plays"][:50].assign(plays=7)])
    dataset = {"interactions": {"time": "played_at", "once_per": "row"}}
    config = {"dataset": dataset, "filter": {"min_item_users": 12}, "feedback": {"rounds": 3}}
    audit(**frames, recommenders={"mine": Recommender}, **config)
    assert set(seen) == {0, 1, 2}


def test_movielens_has_its_times_and_last_fm_says_that_it_has_none(real_data):
    def events(source):
        return logs.built({"dataset": {"source": source, "folder": str(real_data / source)}})[0].events

    films = events("movielens-small")
    assert len(films) == 90_274 and films["time"].dt.year.iloc[[0, -1]].tolist() == [1996, 2018]
    with pytest.raises(AuditError, match="This dataset has no times"):
        events("lastfm-2k")
