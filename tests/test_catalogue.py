"""Items with several providers or values, and numbers and dates as groups."""

import numpy as np
import pandas as pd
import pytest
import recaudit
from recaudit.errors import AuditError

from tests import logs
from tests.asking import answered, read

SHARED = {
    "arrays": ["item,artists", "a,\"['X', 'Y']\"", "b,\"['X']\"", "c,\"['Z', 'Y', 'Y']\""],
    "marks": ["item,artist", "a,X;Y", "b,X", "c,Z; Y"],
    "guests": ["item,artist", "a,X feat. Y", "b,X", "c,Z feat. Y"],
    "rows": ["item,artist", "a,X", "c,Z", "a,Y", "b,X", "c,Y"],
    "ids and names": [
        "item,artist_ids,artist_names",
        "a,\"[1, 2]\",\"['X', 'Y']\"",
        "b,[1],\"['X']\"",
        "c,\"[3, 2]\",\"['Z', 'Y']\"",
    ],
}


@pytest.mark.parametrize("shape", SHARED)
def test_providers_share_an_item(put, shape):
    put("p.csv", "user,item,plays", "u,a,4", "u,b,2", "v,c,2")
    put("i.csv", *SHARED[shape])
    steps = [] if shape in ("arrays", "ids and names") else [("several values|another 'artist'", "share")]
    found = answered("p.csv --items i.csv", *steps)
    plays = found.catalogue.by_artist(found.data.item_plays)
    assert dict(zip(found.catalogue.artists["artist"], plays, strict=True)) == {"X": 4, "Y": 3, "Z": 1}
    assert set(found.funnel["artists"]) == {3}


def test_each_reaches_the_whole_user_and_has_a_part_of_the_slot_and_of_its_values():
    items = pd.DataFrame({"item": list("abc"), "artists": [["X", "Y"], ["X"], ["Z"]], "land": ["SE|us", "SE", "US"]})
    settings = {"items": {"several": "share", "attributes": ["land"]}, "tags": {"artist": "artists"}}
    tags = pd.DataFrame({"artists": ["Y"], "tag": ["jazz"]})
    result = recaudit.audit(
        logs.pairs(u="ab", v="c"), logs.served(u="ab", v="ac"), items=items, tags=tags, dataset=settings
    )
    table = result["artist_exposure"].set_index("artist").sort_index()
    assert table[["recommended_pct", "users_reached"]].to_numpy().tolist() == [[50, 2], [25, 2], [25, 1]]
    assert result["attribute_exposure"]["recommended_pct"].tolist() == [50, 50]
    assert result.data.tags["item"].tolist() == [0]


def groups(column, name="age", **settings):
    users = pd.DataFrame({"user": [f"u{n}" for n in range(len(column))], name: column})
    config = {"dataset": logs.source(users[["user"]].assign(item="a"), users=users)}
    config["dataset"]["users"] = {"path": config["dataset"]["users"]} | settings
    found = logs.built(config)[0].user_attributes
    return found[name].value_counts(sort=False).to_dict() if name in found else None


AGES = np.arange(10, 50)


def test_numbers_and_dates_are_binned_by_edges_or_quantiles():
    assert groups(AGES) == {"under 20": 10, "20 to 29": 10, "30 to 39": 10, "40 or more": 10}
    assert groups(AGES, bins={"age": [18, 19, 45]}) == {"under 18": 8, "18": 1, "19 to 44": 26, "45 or more": 5}
    assert groups(AGES / 4, "x", bins={"x": 2}) == {"under 7.5": 20, "7.5 or more": 20}
    assert groups([*map(str, AGES), "unknown", ""], bins={"age": 2}) == {"under 30": 20, "30 or more": 20}
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(AGES - 10, unit="D")
    for spelt in (days, days.strftime("%d.%m.%Y")):
        assert groups(spelt, "joined", bins={"joined": ["2020-01-05"]}) == {
            "before 2020-01-05": 4,
            "2020-01-05 or later": 36,
        }
        assert list(groups(spelt, "joined"))[1] == "2020-01-11 to 2020-01-20"


def test_codes_and_few_values_stay_as_they_are():
    assert len(groups(AGES % 20, "region")) == len(groups(AGES % 20, bins={"age": "none"})) == 20
    assert len(groups(AGES % 7)) == 7


@pytest.mark.parametrize(("column", "rule", "message"), [(AGES, [30, 20], "rising"), (["a", "b"], 2, "no numbers")])
def test_unusable_bins_are_refused(column, rule, message):
    with pytest.raises(AuditError, match=message):
        groups(column, bins={"age": rule})


def test_a_user_cannot_have_several_values(put):
    put("p.csv", "user,item", "u,a", "v,a")
    put("u.csv", "user,land", "u,SE|US", "v,SE")
    with pytest.raises(AuditError, match="several values"):
        read("p.csv --users u.csv --set 'dataset.users={attributes: [land], several: share}'")
