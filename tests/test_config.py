import re

import pytest
import yaml
from recaudit.config import reference
from recaudit.config.base import Settings
from recaudit.config.load import parse
from recaudit.config.scenarios import loop_scenarios, paradox_scenarios
from recaudit.errors import AuditError

from tests.runs import ROOT

DEMO = {"dataset": {"source": "synthetic"}}
CHOOSING = {"feedback": {"scenarios": {"c": {"recommender": "als", "users": "utility"}}}}


def test_all_unknown_keys_are_shown_at_once_with_the_nearest_name():
    config = {
        "dataset": {"source": "files", "interactions": "p.csv", "items": {"path": "i", "artsit": "a"}},
        "sed": 1,
        "recommenders": {"a": {"kind": "als", "factor": 3}},
    }
    with pytest.raises(AuditError) as caught:
        parse(config)
    for place, name in {"dataset.items.artsit": "artist", "sed": "seed", "recommenders.a.factor": "factors"}.items():
        assert f"{place}: unknown key. Did you mean '{name}'?" in str(caught.value)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"name": "../x"}, "name: a name may hold only"),
        ({"recommenders": {"a": {"kind": "list"}}}, "recommenders.a: there is no kind 'list'. Did you mean 'lists'"),
        ({"k": 0}, "k: Input should be greater"),
        ({"recommenders": {"a": {}}}, "recommenders.a: the key 'kind' is required"),
        ({"feedback": {"scenarios": {"s": {"recommender": "asl"}}}}, "Did you mean 'als'"),
        ({"recommenders": {"als": {"kind": "lists", "path": "x"}}} | CHOOSING, "cannot be retrained"),
        ({"k": 20, "remedies": {"candidates": 20}}, "remedies.candidates must exceed k"),
        ({"k": 2} | CHOOSING, "picks .3. must not exceed k"),
        ({"sweep": {"settings": {"factor": [1]}}}, "Did you mean 'factors'"),
        ({"sweep": {"settings": {"factors": [0]}}}, "sweep.factors"),
        ({"sweep": {"settings": {"picks": [1]}}}, "ignore picks"),
        (
            {"sweep": {"grid": True, "settings": {"k": list(range(1, 99)), "factors": list(range(1, 99))}}},
            "at most 1000",
        ),
        ({"paradox": {"scenarios": {"s": {"gamma": [1]}}}}, "one per topic"),
        ({"paradox": {"sweep": {"settings": {"nichenes": [1]}}}}, "Did you mean 'nicheness'"),
    ],
)
def test_faults_are_worded(config, message):
    with pytest.raises(AuditError, match=message):
        parse(DEMO | config)


def test_defaults_suit_the_source_and_numbers_may_arrive_as_text():
    audit = parse(
        {
            "dataset": {"source": "lastfm-2k"},
            "filter": {"min_user_items": "9"},
            "recommenders": {"a": {"kind": "als", "regularization": "1e-3"}},
        }
    )
    assert (audit.name, audit.filter.min_item_users, audit.filter.min_user_items) == ("lastfm-2k", 5, 9)
    assert audit.recommenders["a"].regularization == 0.001
    assert [parse(DEMO | {"k": k}).remedies.candidates for k in (10, 100)] == [100, 200]


def test_both_rules_on_repeats_run_by_default_each_with_its_own_controls():
    plan = loop_scenarios(parse(DEMO))
    assert [(name, p.run.model.repeats) for name, p in plan.items() if p.role == "treatment"] == [
        ("paper", True),
        ("unheard", False),
    ]
    runs = {kind: plan[name].run for kind, name in plan["unheard"].controls.items()}
    assert (runs["neutral"].model.kind, runs["neutral"].model.repeats, runs["neutral"].users) == (
        "neutral",
        False,
        "accept-all",
    )
    assert (runs["replay"].model, runs["replay"].users, runs["replay"].picks) == (
        plan["unheard"].run.model,
        "replay",
        10,
    )
    assert runs["stale"] == plan["unheard"].run.model_copy(update={"stale": True})
    assert "stale" not in plan["paper"].controls
    assert plan["paper"].controls["organic"] == plan["unheard"].controls["organic"]


@pytest.mark.parametrize(("grid", "expected"), [(False, {(8, 3), (16, 3), (64, 1)}), (True, {(8, 1), (16, 1)})])
def test_a_sweep_expands_into_scenarios_with_matched_controls(grid, expected):
    plan = loop_scenarios(
        parse(DEMO | CHOOSING | {"sweep": {"grid": grid, "settings": {"factors": [8, 16], "picks": [1]}}})
    )
    points = [planned for planned in plan.values() if planned.role == "sweep"]
    assert {(p.run.model.factors, p.run.picks) for p in points} == expected
    assert all(plan[p.controls["neutral"]].run.picks == p.run.picks for p in points)


@pytest.mark.parametrize("name", ["taste-profile", "taste-profile-as-published"])
def test_the_music_paper_runs_as_published_with_the_tuned_model_beside_it(name):
    plan = loop_scenarios(parse(yaml.safe_load((ROOT / "config" / f"{name}.yaml").read_text())))
    paper, tuned = plan["paper"].run, plan["tuned"].run
    assert (paper.model.confidence, paper.model.alpha, paper.model.regularization) == ("plays", 1, 0.01)
    assert paper.plays_added == 1 and paper.model.repeats and tuned.model.needs_tuning


def test_the_paradoxs_als_is_never_left_open():
    assert not parse(DEMO | {"paradox": {"als": {"factors": 8}}}).paradox.als.needs_tuning


def test_the_paradox_sweeps_too():
    found = paradox_scenarios(parse(DEMO | {"paradox": {"sweep": {"settings": {"lambda": [5]}}}}).paradox)
    assert (found["figure2.lambda-5"].interactions, found["figure2.lambda-5"].gamma[0]) == (5, 0.8)


@pytest.mark.parametrize("file", sorted((ROOT / "config").glob("*.yaml")), ids=lambda file: file.name)
def test_ready_configs_are_valid_and_resolve_to_themselves(file):
    audit = parse(yaml.safe_load(file.read_text()))
    assert parse(yaml.safe_load(yaml.safe_dump(audit.model_dump(), sort_keys=False))).key() == audit.key()
    assert f"`{file.name}`" in reference.INTRODUCTION


def test_the_reference_page_is_current_and_covers_every_model():
    assert (ROOT / "config" / "README.md").read_text() == reference.markdown(), "run: make docs"

    def below(kind):
        return {kind for direct in kind.__subclasses__() for kind in {direct, *below(direct)}}

    assert {kind.__name__ for kind in below(Settings) - set(reference.PLACES)} == {"Run"}


def test_the_commented_config_is_valid_with_or_without_its_comments():
    text = reference.commented_config()
    start = text.index("# seed:")
    opened = text[:start] + re.sub(r"^# ", "", text[start:], flags=re.MULTILINE)
    assert parse(yaml.safe_load(opened)).model_dump() == parse(yaml.safe_load(text)).model_dump()
