"""One contract for every measure, and a plug-in's way into the tables and the report."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from recaudit import Slates, audit
from recaudit.config.code import Code
from recaudit.config.given import Given
from recaudit.errors import AuditError
from recaudit.measures import NAMES
from recaudit.measures.collector import Collector

from tests import logs
from tests.test_recommenders import ALS, EXAMPLES, lists_of

EXAMPLE = str(EXAMPLES / "local_share.py")


@pytest.fixture(params=enumerate([*NAMES, "example"]), ids=lambda pair: pair[1])
def alone(request):
    """A collector of one measure."""
    collector = Collector({"local": Code(path=EXAMPLE)})
    collector.measures = [collector.measures[request.param[0]]]
    return collector


@pytest.fixture(scope="module")
def shown(described):
    slates = logs.lists(*lists_of(ALS, described))
    return replace(slates, clicks=slates.places % 3 == 0).where(slates.places <= slates.rows % 11)


def figures(measured):
    return {row[:3]: row[3] for row in measured.rows}


def test_it_gives_the_figures_that_it_has_words_for_and_changes_nothing(alone, described, shown):
    before = logs.rows(shown), described.plays.copy()
    found = figures(alone(described, shown))
    assert {name for name, *_ in found} == set(alone.table()["measure"]) and np.isfinite(list(found.values())).all()
    assert alone.table()["meaning"].str.endswith(".").all() and figures(alone(described, shown)) == found
    assert logs.rows(shown) == before[0] and (described.plays != before[1]).nnz == 0


def test_a_slate_belongs_to_its_owner_and_not_to_its_row(alone, described, shown):
    """Each user's slate twice changes no share, mean or audience."""
    twice = shown.select(np.repeat(np.arange(600), 2))
    assert figures(alone(described, twice)) == pytest.approx(figures(alone(described, shown)), rel=1e-6)


@pytest.mark.filterwarnings("error")
def test_no_lists_at_all_give_no_fault(alone, described):
    values = list(figures(alone(described, logs.lists(*[[]] * 600))).values())
    assert not np.nan_to_num(values).any()


def test_a_few_users_histories_do_not_show(alone, described, shown):
    found = figures(alone(described, shown.where(shown.users < 5)))
    assert np.isnan(list(found.values())).all() == alone.measures[0].of_histories
    consumed = alone(described, shown.where(shown.users < 5), of="consumed").rows
    assert {name for name, *_, value in consumed if not np.isnan(value)} <= {"list_length"}


def test_novelty_by_hand():
    """Of four users, all have heard a, two b and one c: 0, 1 and 2 bits."""
    data = logs.dataset(logs.pairs(u1="abc", u2="ab", u3="a", u4="a"))
    assert Collector()(data, logs.lists([0, 1], [2], [], [])).overall["novelty"] == (0.5 + 2) / 2


@pytest.fixture(scope="module")
def result():
    def by_country(data, slates):
        return data.items["country"].iloc[slates.items].value_counts(normalize=True)

    def taken_from_the_top(data, slates):
        if slates.taken is None:
            return np.nan
        return (
            slates.time[0] + 100 * len(data.taken) + (slates.taken.items == slates.items[slates.places == 1]).mean() / 2
        )

    by_country.label = "<b>Slots</b> $x$"
    return audit(
        **logs.described_frames(120, 60),
        recommenders={"als": ALS, "unheard": ALS | {"repeats": False}},
        measures={"local": EXAMPLE, "slots": by_country, "top": taken_from_the_top},
        remedies={"methods": ["popularity"], "strengths": [0.5], "candidates": 20},
        feedback={
            "rounds": 3,
            "scenarios": {"s": {"recommender": "als", "picks": 1, "users": lambda _, shown, *__: shown.ranks == 1}},
        },
    )


def rows(result, table, **equal):
    table = result[table]
    return table[(table[list(equal)] == pd.Series(equal)).all(axis=1)]


def test_every_measure_is_the_same_in_the_audit_in_round_1_and_before_the_remedies(result):
    def values(table, **equal):
        found = rows(result, table, **equal).query("measure != 'top'")
        return found.set_index(["measure", "grouping", "group"])["value"]

    audited = values("exposure_measures", recommender="als")
    assert set(audited.index.get_level_values("measure")) == set(result["measures"]["measure"]) - {"top", "click_pct"}
    assert audited.equals(values("feedback_measures", scenario="s", round=1, of="shown"))
    assert values("exposure_measures", recommender="unheard").equals(values("remedy_measures", strength=0))


def test_the_measures_agree_with_the_tables_that_have_them_as_columns(result):
    ours = rows(result, "exposure_measures", recommender="als").set_index(["measure", "grouping", "group"]).sort_index()
    summary = result["exposure_summary"].iloc[0]
    for name in ("artist_gini", "artist_coverage", "item_coverage", "popularity_lift", "heard_pct"):
        assert ours.loc[(name, "all", "all"), "value"] == summary[name]
    assert ours.loc[("artist_gini", "all", "all"), "baseline"] == summary["matched_artist_gini"]
    for table, grouping, key in [
        ("style_exposure", "style", "style"),
        ("popularity_bands", "popularity", "band"),
        ("attribute_exposure", "country", "value"),
    ]:
        theirs = rows(result, table, recommender="als").set_index(key)["recommended_pct"]
        assert ours.loc[("share_pct", grouping), "value"].to_dict() == pytest.approx(theirs.to_dict())


def test_the_example_is_a_plain_count(result):
    frames, lists = logs.described_frames(120, 60), result.recommendations("als")
    both = lists.merge(frames["items"], on="item").merge(frames["users"], on="user")
    expected = (both["country_x"] == both["country_y"]).groupby(both["user"]).mean().mean()
    assert rows(result, "exposure_measures", recommender="als", measure="local")["value"].item() == pytest.approx(
        expected
    )


def test_in_the_loop_a_plugin_sees_the_round_what_was_taken_and_the_rounds_before(result):
    found = rows(result, "feedback_measures", scenario="s", of="shown", measure="top")["value"]
    assert found.tolist() == [1.5, 12_002.5, 24_003.5]


def test_the_report_shows_a_plugin_under_its_label_which_stays_text(result, tmp_path):
    page = result.write_report(tmp_path).read_text()
    value = rows(result, "exposure_measures", recommender="als", measure="local")["value"].item()
    assert f"{value:.3f}" in page and "Local share: The fraction of a list" in page
    assert "&lt;b&gt;Slots&lt;/b&gt; $x$, country: SE" in page and "<b>" not in page
    first, *_, us, se = result.figures["measures"].axes
    assert [first.get_title(), us.get_title()] == ["Local share", "<b>Slots</b> $x$\ncountry: US"]
    shares = rows(result, "feedback_measures", scenario="s", of="shown", measure="slots")["value"]
    assert us.get_ylim() == se.get_ylim() and shares.between(*us.get_ylim()).all()


def test_of_many_groups_the_report_shows_the_leads_largest_and_says_so(tmp_path):
    def by_rank(data, slates):
        return pd.Series(np.arange(20.0) if slates.time is None else -np.arange(20.0)[::-1] * 9).rename_axis("rank")

    config = {"recommenders": {"als": ALS}, "fits": 1, "feedback": {"rounds": 1, "controls": False}}
    page = audit(**logs.frames(40, 40), **config, measures={"m": by_rank}).write_report(tmp_path).read_text()
    assert "Of the 20 groups of m, the 12 with the largest values" in page and "The table below has 3 more." in page
    assert "m, rank: 8<" in page and "m, rank: 7<" not in page


def test_some_numbered_users_are_no_groups_but_numbered_items_are():
    data = logs.dataset(logs.pairs(**{str(user): "1234" for user in range(1, 601)}))
    with pytest.raises(AuditError, match="a value for each user"):
        own(lambda *_: pd.Series(1, pd.Index([2, 3], name="id")), data)
    assert own(lambda *_: pd.Series(1, pd.Index([2], name="item")), data) == [("item", "2", 1)]


def own(function, data, name="mine"):
    measured = Collector({name: Code(path=Given("mine", function))})(
        data, Slates.from_pairs([0, *range(40)], [1] + [0] * 40, 600)
    )
    return [row[1:] for row in measured.rows if row[0] == name]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (np.int64(3), [("all", "all", 3)]),
        ([1, 2] * 20 + [99] * 560, [("all", "all", 1.5)]),
        ([np.nan, 2] * 20 + [99] * 560, [("all", "all", 2)]),
        ({"a": 1, 7: 0.5}, [("group", "a", 1), ("group", "7", 0.5)]),
        (pd.Series([2], pd.Index(["x"], name="label")), [("label", "x", 2)]),
        (pd.DataFrame({"grouping": ["g"], "group": [None], "value": [True]}), [("g", "(unknown)", 1)]),
    ],
)
def test_what_a_plugin_may_give(small, given, expected):
    assert own(lambda *_: given, small) == expected


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        (lambda *_: None, "gave NoneType"),
        (lambda *_: {"a": "high"}, "must give a number"),
        (lambda data, slates: slates.items, r"There are 600 slates, and it gave shape \(41,\)"),
        (lambda *_: pd.DataFrame({"x": [1]}), "grouping, group and value"),
        (lambda *_: pd.Series([1, 2], ["a", "a"]), "gave 'a' twice"),
        (lambda slates, data: 0, r"in the order measure\(data, slates\)"),
        (lambda data, _: pd.Series(1.0, data.log.users[:3]), "a value for each user"),
        (lambda data, slates: pd.Series(slates.items).groupby(slates.rows).sum(), "a value for each user"),
        (lambda data, _: data.items["label"], "test_measures.py, line .*: KeyError: 'label'"),
    ],
)
def test_a_faulty_plugin_is_explained(small, measure, message):
    with pytest.raises(AuditError, match=message):
        own(measure, small)


def test_a_plugin_cannot_take_a_built_ins_name_or_change_what_others_see(small):
    with pytest.raises(AuditError, match="a built-in measure has this name"):
        own(lambda *_: 0, small, "artist_gini")

    def spoil(data, slates):
        data.plays.data[:], data.tastes.history[:], slates.items[:] = 0, 0, 0
        return 1

    own(spoil, small)
    assert small.plays.data.all() and small.tastes.history.any()
