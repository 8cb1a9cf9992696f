"""Nobody can be singled out: not by subtraction, and not by an id among the attributes."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from recaudit import audit
from recaudit.config.load import parse
from recaudit.errors import AuditError
from recaudit.report.page import write_report
from recaudit.studies.exposure.pooling import pooled

from tests import logs, reports
from tests.loops import rounds

POPULAR = {"recommenders": {"popular": {"kind": "popular"}}, "accuracy": {"held_out": 0}, "fits": 1}


def column(**sizes):
    return np.repeat(list(sizes), list(sizes.values()))


def groups(**attributes):
    """The reported groups of each attribute, with their sizes."""
    frames = logs.frames(len(next(iter(attributes.values()))), 60)
    users = pd.DataFrame({"user": frames["plays"]["user"].unique()} | attributes)
    table = audit(**frames, users=users, **POPULAR)["user_groups"]
    return {name: table[table["attribute"] == name].set_index("group")["users"].to_dict() for name in attributes}


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"f": 100, "m": 99, "x": 1}, {"f": 100, "(smaller groups)": 100}),
        ({"f": 199, "x": 1}, {"(smaller groups)": 200}),
        ({"f": 100, "m": 70, "x": 15, "y": 15}, {"f": 100, "m": 70, "(smaller groups)": 30}),
        ({"f": 170, "m": 30}, {"f": 170, "m": 30}),
    ],
)
def test_all_less_the_reported_groups_leaves_nobody(sizes, expected):
    assert groups(gender=column(**sizes)) == {"gender": expected}


def test_a_region_less_its_large_country_leaves_nobody():
    found = groups(region=column(oceania=103, europe=197), country=column(au=100, nz=3, de=90, fr=70, at=20, ch=17))
    assert found["region"] == {"europe": 197, "oceania": 103}
    assert found["country"] == {"de": 90, "fr": 70, "(smaller groups)": 140}


def test_groups_that_nest_exactly_are_all_kept():
    found = groups(region=column(oceania=100, europe=200), country=column(au=60, nz=40, de=120, fr=80))
    assert (len(found["region"]), len(found["country"])) == (2, 4)


def test_one_column_per_value_does_not_give_away_the_user_who_has_none():
    plan = column(a=100, b=100, c=99, none=1)
    found = groups(**{f"is_{name}": np.where(plan == name, "yes", "no") for name in "abc"})
    assert [len(sizes) for sizes in found.values()] == [2, 2, 1]


@pytest.mark.parametrize("seed", range(30))
def test_no_sum_and_difference_of_two_groupings_leaves_fewer_than_30(seed):
    """By brute force, on a second grouping that is the first but for a few users and some splits."""
    rng = np.random.default_rng(seed)
    first = 1 + rng.choice(4, 300, p=rng.dirichlet([1] * 4))
    second = np.where(rng.random(300) < rng.choice([0.02, 0.1, 0.5]), rng.integers(1, 5, 300), first)
    reported = pooled({"first": first, "second": second})
    masks = [codes == code for codes in reported.values() for code in np.unique(codes)]
    left = np.count_nonzero(np.array(list(product([-1, 0, 1], repeat=len(masks)))) @ np.array(masks, int), axis=1)
    assert left[left > 0].min() >= 30


def test_the_loop_hides_fans_who_are_nearly_everyone():
    plays = logs.pairs(**{f"u{n}": "a" for n in range(60)}, loner="b")
    data = logs.dataset(plays, tags=pd.DataFrame({"item": ["a", "b"], "tag": ["pop", "jazz"]}))
    assert set(rounds(data, [1])[0]["styles"]["group"]) == {"all"}


def attributes(values, name="source", numbered=False, table="items", **config):
    """The attributes that are used when a table has this column, and the funnel's notes."""
    frames = logs.frames(60, 40)
    if numbered:
        frames["plays"]["user"] = frames["plays"]["user"].str[-2:].astype(int)
    frames["users"] = pd.DataFrame({"user": frames["plays"]["user"].unique()})
    config = {"dataset": {"users": {"user": "user"}}} | config
    frames[table][name] = np.resize(values, len(frames[table]))
    tables = audit(**frames, **POPULAR | config)
    used = {*tables["attribute_exposure"]["attribute"], *tables["user_groups"]["attribute"]}
    return name in used, " ".join(tables["data_funnel"]["note"])


@pytest.mark.parametrize("table", ["items", "users"])
@pytest.mark.parametrize(
    ("values", "name", "numbered", "is_used"),
    [
        (["listener-0001", "listener-0002"], "country", False, False),
        (["listener-0001", "guest-1", "guest-2", "guest-3"], "age", False, False),
        (["someone-else", "a-stranger"], "customer_id", False, False),
        (["LISTENER-0001", "LISTENER-0002"], "source", False, False),
        ([7, 31], "made_by", True, False),
        ([7, 31], "age", True, True),
        ([1990, 2000], "made_in", True, True),
        (["se", "no"], "country", False, True),
    ],
)
def test_user_ids_never_become_an_attribute(table, values, name, numbered, is_used):
    used, notes = attributes(values, name, numbered, table)
    assert used == is_used and (f"not grouped by {name}" in notes) != is_used


def test_nor_do_the_ids_of_users_whom_the_filter_dropped():
    short = logs.frames(60, 40)["plays"].groupby("user").size().nsmallest(2).index
    assert not attributes(list(short), filter={"min_user_items": 15})[0]


def test_naming_the_column_vouches_for_small_numbers_but_not_for_ids():
    named = {"dataset": {"items": {"attributes": ["source"]}}}
    assert attributes([7, 31], numbered=True, **named)[0]
    with pytest.raises(AuditError, match=r"dataset.items.attributes: 'source' holds user ids"):
        attributes(["listener-0001", "listener-0002"], **named)


def test_a_word_that_is_also_a_users_name_needs_vouching_for():
    plays = logs.pairs(alice="abcd", free="ab", bob="cd")
    items = pd.DataFrame({"item": list("abcd"), "artist": list("WXYZ"), "plan": ["Free", "paid"] * 2})
    assert audit(plays, items=items, **POPULAR)["attribute_exposure"].empty
    assert (
        len(audit(plays, items=items, dataset={"items": {"attributes": ["plan"]}}, **POPULAR)["attribute_exposure"])
        == 2
    )


def test_lists_for_a_few_users_do_not_give_away_their_histories(tmp_path):
    frames = logs.frames(100, 60)
    frames["items"]["country"] = ["se", "no"] * 30
    lists, other = logs.served(**{"listener-0007": ["s000", "s031"]}), frames["plays"].copy()
    other.loc[other["user"].isin(["listener-0007", "listener-0008"]), "user"] = other["user"].replace(
        {"listener-0007": "listener-0008", "listener-0008": "listener-0007"}
    )
    ours, swapped = audit(**frames, lists=lists), audit(**frames | {"plays": other}, lists=lists)
    for name in ours.keys() - {"accuracy"}:
        pd.testing.assert_frame_equal(ours[name], swapped[name])
    dataset = {"source": "files", "interactions": "plays.csv", "tags": "tags.csv"}
    config = parse({"dataset": dataset, "recommenders": {"served": {"kind": "lists", "path": "x"}}})
    write_report(config, ours | reports.INPUTS, tmp_path / "report.html", tmp_path / "figures")
    page = (tmp_path / "report.html").read_text()
    assert "reaches too few users" in page and not re.search(r"\b(nan|NaN)\b", page)


def test_two_recommenders_rows_do_not_give_away_the_user_whom_one_leaves_out():
    frames = logs.frames(100, 60)
    lists = logs.unbiased(frames["plays"], np.random.default_rng(0), k=5)
    tables = audit(**frames, lists={"a": lists, "b": lists.query("user != 'listener-0099'")})
    styles = tables["style_exposure"].pivot(index="style", columns="recommender", values="listened_pct")
    assert styles["a"].equals(styles["b"])
    shares = tables["artist_exposure"].pivot(index="artist", columns="recommender", values="baseline_pct")
    assert (abs(100 * shares["a"] - 99 * shares["b"]) > 0.1).mean() > 0.9  # noise, and not that user's few artists


def test_the_page_holds_no_uploaders_id(tmp_path):
    frames = logs.frames(200, 64)
    frames["items"]["added_by"] = [f"listener-{item % 9:04}" for item in range(64)]
    page = reports.build(tmp_path, frames=frames)[1]
    assert "listener-0" not in page and "not grouped by added_by, which holds user ids" in page
