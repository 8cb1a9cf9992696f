"""One contract for every user model, and then what is particular to each."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from recaudit import Slates, audit
from recaudit.config.code import Code
from recaudit.config.feedback import user_model
from recaudit.config.given import Given
from recaudit.errors import AuditError
from recaudit.users.models import USERS

from tests import logs
from tests.loops import rounds
from tests.test_recommenders import EXAMPLES

EXAMPLE = str(EXAMPLES / "tiring_users.py")
SLATES = [[], [5], [1, 2, 3, 4, 9]] * 200
POPULAR = {"recommenders": {"top": {"kind": "popular"}}, "fits": 1, "accuracy": {"held_out": 0}}


@pytest.fixture(params=[*USERS, EXAMPLE], ids=lambda users: Path(users).stem)
def users(request):
    return request.param


def model_of(users):
    return user_model(users if users in USERS else Code(path=users))


def test_users_take_their_picks_of_their_own_slate_unless_they_ignore_it(users, small):
    model, shown = model_of(users), logs.lists(*SLATES)
    picks = 5 if model.takes_all else 3
    taken = model.choose(small, shown, picks, 0)
    assert taken.is_sound(*small.plays.shape) and logs.rows(shown) == SLATES
    if model.ignores_lists:
        assert set(taken.lengths) == {picks}
        assert logs.rows(model.choose(small, logs.lists(*SLATES[::-1]), picks, 0)) == logs.rows(taken)
    else:
        shared = [len(set(row) & set(slate)) for row, slate in zip(logs.rows(taken), SLATES, strict=True)]
        assert shared == taken.lengths.tolist() == [0, 1, picks] * 200


def test_the_seed_decides_and_the_split_into_jobs_does_not(users, small):
    run = {"users": users, "model": {"kind": "popular"}, "picks": 10 if model_of(users).takes_all else 3}
    whole, _ = rounds(small, [1, 2, 3], **run)
    first, taken = rounds(small, [1], **run)
    second, _ = rounds(small, [2, 3], taken, **run)
    pd.testing.assert_frame_equal(
        whole["measures"], pd.concat([first["measures"], second["measures"]], ignore_index=True)
    )


def test_it_gets_its_controls_and_its_words_in_the_report(users):
    feedback = {"rounds": 2, "scenarios": {"s": {"recommender": "top", "users": users}}}
    result = audit(**logs.frames(40, 40), **POPULAR, feedback=feedback)
    controls = result["scenarios"].iloc[0].filter(like="_control").dropna()
    assert {name.removesuffix("_control") for name in controls.index} == set(model_of(users).controls) - {"stale"}
    assert (
        f"users {USERS[users].label if users in USERS else 'tire of what they have taken'} and" in result._repr_html_()
    )


@pytest.mark.parametrize(
    ("users", "odds"),
    [
        ("random", [1, 1, 1]),
        ("position", [1, 1 / np.log2(3), 0.5]),
        ("top", [1, 0, 0]),
        ("utility", [6, 3, 1]),
        ("organic", [6, 3, 1]),
        ("replay", [6, 3, 1]),
        (EXAMPLE, [1 / 4, 1 / np.log2(3), 0.5]),
    ],
)
def test_each_picks_with_its_odds(users, odds):
    """All have taken the first item twice."""
    data = logs.dataset(logs.pairs(**{f"u{n}": "abc" for n in range(6000)}).assign(plays=[6, 3, 1] * 6000))
    data = data.grown_to(data.plays, pd.DataFrame({"user": np.tile(np.arange(6000), 2), "item": 0}))
    taken = model_of(users).choose(data, logs.lists(*[[0, 1, 2]] * 6000), 1, 0)
    assert np.bincount(taken.items, minlength=3) / 6000 == pytest.approx(np.array(odds) / sum(odds), abs=0.02)


def test_a_plugin_that_does_what_a_built_in_does_gives_its_tables():
    def blind(data, shown, picks, seed):
        return shown.pick(None, picks, seed)

    ours, theirs = (
        audit(**logs.frames(60, 40), **POPULAR, feedback={"rounds": 3, "scenarios": {"s": scenario}})
        for scenario in ({"recommender": "top", "users": users} for users in ("random", blind))
    )
    for name in ("feedback_measures", "feedback_trends", "style_findings"):
        pd.testing.assert_frame_equal(ours[name], theirs[name], check_exact=True)


def own(function, small, **run):
    return rounds(small, [1, 2], users=Given("mine", function), model={"kind": "popular"}, **run)


def test_a_plugin_may_take_what_was_not_shown_and_in_any_order(small):
    _, taken = own(lambda *_: Slates.from_pairs([7, 2, 7], [200, 201, 200], 600), small)
    assert dict(taken["counts"].todok().items()) == {(7, 200): 4, (2, 201): 2}


@pytest.mark.parametrize(
    ("choose", "message"),
    [
        (lambda data, shown, *_: shown.items, "True or False for each of the 6,000 shown.items"),
        (lambda data, shown, *_: shown, "a user took 10 items, but the scenario's picks is 3"),
        (lambda *_: Slates.from_pairs([0], [240], 600), "hold rows of data.items"),
        (lambda *_: Slates.from_pairs([0], [1], 599), "one row for each user"),
        (lambda data, shown, *_: shown.pick([1, 2], 3, 0), "one for each of the 6,000 slots"),
        (lambda data, shown, *_: shown.pick(-shown.attention, 3, 0), "odds of 0 or more"),
        (lambda data, shown, seed, picks: shown, r"in the order choose\(data, shown, picks, seed\)"),
        (lambda slates: slates, r"has the method choose\(data, shown, picks, seed\)"),
    ],
)
def test_a_faulty_plugin_is_explained(small, choose, message):
    with pytest.raises(AuditError, match=message):
        own(choose, small)


def test_users_who_take_fewer_than_their_controls_are_not_held_against_them_without_a_word(tmp_path):
    scenario = {"recommender": "top", "users": lambda data, shown, picks, seed: shown.ranks == 1}
    result = audit(**logs.frames(40, 40), **POPULAR, feedback={"rounds": 2, "scenarios": {"s": scenario}})
    page = result.write_report(tmp_path).read_text()
    assert "take 1.0 items a round on average, but their controls take 3" in page
    assert "from its replay control." not in page
