"""From the scenarios that a config names to all that are run: sweeps, remedies and controls."""

from dataclasses import dataclass, field
from math import ceil
from typing import Any

from recaudit.config.base import Sweep
from recaudit.config.config import Config
from recaudit.config.feedback import Run, Scenario, user_model
from recaudit.config.paradox import Paradox, Population
from recaudit.config.remedies import Rerank
from recaudit.errors import nearest
from recaudit.recommenders.kinds import Recommender
from recaudit.recommenders.kinds.knn import Knn
from recaudit.recommenders.kinds.neutral import Neutral
from recaudit.recommenders.kinds.popular import Popular
from recaudit.recommenders.kinds.random import Random
from recaudit.users.model import CONTROLS

MAX_JOBS = 20_000
NO_CHANGE = "as configured"  # a sweep point that equals its base
RIVALS: dict[str, Recommender] = {
    "popular": Popular(kind="popular"),
    "knn": Knn(kind="knn"),
    "random": Random(kind="random"),
}


@dataclass
class Planned:
    """A run and its place in the study."""

    run: Run
    recommender: str
    role: str  # treatment, sweep, remedy or control
    base: str | None = None  # the scenario that this one varies
    change: str | None = None
    controls: dict[str, str] = field(default_factory=dict)


def loop_scenarios(config: Config) -> dict[str, Planned]:
    if not config.feedback.rounds:
        return {}
    named = config.feedback.scenarios or {}
    plan = {}
    for name, scenario in named.items():
        role = "control" if user_model(scenario.users).ignores_lists else "treatment"
        plan[name] = _planned(config, name, scenario, {}, role)
    for base, suffix, changes in _points(config.sweep, named, "sweep"):
        point = plan[f"{base}.{suffix}"] = _planned(config, base, named[base], changes, "sweep")
        point.change = NO_CHANGE if point.run == plan[base].run else point.change
    remedies = config.remedies
    if remedies.loop_strength is not None:
        bases = [name for name, scenario in named.items() if scenario.recommender == remedies.recommender]
        if not bases:
            raise ValueError(f"remedies.loop_strength needs a scenario that uses '{remedies.recommender}'")
        for method in remedies.methods:
            rerank = Rerank(method=method, strength=remedies.loop_strength, candidates=remedies.candidates)
            remedy = _planned(config, bases[0], named[bases[0]], {"rerank": rerank}, "remedy")
            remedy.change = str(method)
            plan[f"{bases[0]}.{method}"] = remedy
    if config.feedback.controls:
        first_with = {planned.run.key(): name for name, planned in reversed(plan.items())}
        for name in list(plan):
            _add_controls(plan, first_with, name, config.has_tags)
    return plan


def tested_for_accuracy(config: Config) -> dict[str, Recommender]:
    """The recommenders whose accuracy can be known, and the rivals to hold them against."""
    tested = {name: m for name, m in config.recommenders.items() if m.is_testable}
    are_logs = [name in config.served and not config.served[name].may_be_plain for name in config.recommenders]
    if not config.accuracy.held_out or all(are_logs):
        return {}
    for kind, rival in RIVALS.items():
        if rival_name(tested, kind) is None:
            tested[f"{kind}.baseline" if kind in config.recommenders else kind] = rival
    return tested


def rival_name(tested: dict[str, Recommender], kind: str) -> str | None:
    return next((name for name, model in tested.items() if model.kind == kind and not model.rerank), None)


def paradox_scenarios(paradox: Paradox) -> dict[str, Population]:
    if not paradox.worlds:
        return {}
    return paradox.scenarios | {
        f"{base}.{suffix}": Population.model_validate(paradox.scenarios[base].model_dump() | changes)
        for base, suffix, changes in _points(paradox.sweep, paradox.scenarios, "paradox.sweep")
    }


def _points(sweep: Sweep, known: dict[str, Any], place: str) -> list[tuple[str, str, dict[str, Any]]]:
    bases = sweep.scenarios or list(known)[:1]
    for base in bases:
        if base not in known:
            raise ValueError(f"{place}.scenarios: there is no scenario '{base}'. {nearest(base, known)}")
    points = sweep.points()
    _refuse_absurd(len(bases) * len(points), f"{place} has {len(points):,} points for each of {len(bases):,} scenarios")
    return [(base, suffix, changes) for base in bases for suffix, changes in points.items()]


def check_scenarios(config: Config) -> None:
    """Expands them all. Snakemake plans every job before it runs one, and millions would take it hours."""
    loop, paradox = config.feedback, config.paradox
    runs, stretches = len(loop_scenarios(config)), ceil(loop.rounds / (loop.rounds_per_job or 30))
    populations, batches = len(paradox_scenarios(paradox)), ceil(paradox.worlds / paradox.worlds_per_job)
    _refuse_absurd(
        runs * loop.replicates * stretches + populations * batches,
        f"the loop has {runs:,} scenarios and controls × {loop.replicates:,} replicates × {stretches:,} stretches of "
        f"rounds, and the paradox {populations:,} scenarios × {batches:,} batches of worlds",
    )


def _refuse_absurd(jobs: int, why: str) -> None:
    if jobs > MAX_JOBS:
        raise ValueError(
            f"it plans {jobs:,} jobs or more, and the limit is {MAX_JOBS:,}: {why}. Ask for fewer, or for more in each "
            "job with feedback.rounds_per_job and paradox.worlds_per_job."
        )


def _planned(config: Config, name: str, scenario: Scenario, changes: dict[str, Any], role: str) -> Planned:
    own = {key: value for key, value in changes.items() if key in Scenario.model_fields}
    scenario = Scenario.model_validate(scenario.model_dump() | own)
    if scenario.recommender not in config.recommenders:
        raise ValueError(f"sweep: there is no recommender '{scenario.recommender}'")
    model = config.recommenders[scenario.recommender]
    for key in changes.keys() - own.keys() - type(model).model_fields.keys():
        valid = [*Scenario.model_fields, *type(model).model_fields]
        raise ValueError(f"sweep.settings: '{key}' is no setting of scenario {name}. {nearest(key, valid)}")
    model = model.model_validate(model.model_dump() | {k: v for k, v in changes.items() if k not in own})
    k = scenario.k or config.k
    _check(name, scenario, model, k, picks_varied="picks" in changes)
    picks = k if user_model(scenario.users).takes_all else scenario.picks
    settings = scenario.model_dump(include={"users", "plays_added", "frozen"})
    run = Run(model=model, picks=picks, k=k, **settings)
    change = ", ".join(f"{key} = {value}" for key, value in changes.items())
    return Planned(run, scenario.recommender, role, name if changes else None, change or None)


def _check(name: str, scenario: Scenario, model: Recommender, k: int, picks_varied: bool) -> None:
    users = user_model(scenario.users)
    if model.is_served:
        raise ValueError(f"scenario {name}: served lists cannot be retrained; wrap the system as kind: python")
    if scenario.frozen and not model.folds_in:
        raise ValueError(f"scenario {name}: only a recommender of kind als can be frozen")
    if users.takes_all and picks_varied:
        raise ValueError(f"sweep: the {scenario.users} users of {name} ignore picks; sweep a scenario with choosers")
    if not (users.takes_all or users.ignores_lists) and scenario.picks > k:
        raise ValueError(f"scenario {name}: picks ({scenario.picks}) must not exceed k ({k})")
    if model.rerank and model.rerank.candidates <= k:
        raise ValueError(f"scenario {name}: rerank.candidates must exceed k ({k})")


def _add_controls(plan: dict[str, Planned], first_with: dict[str, str], name: str, has_tags: bool) -> None:
    """Each control answers its own question (docs/method.md). Equal runs are shared, by their key in `first_with`."""
    planned = plan[name]
    run = planned.run
    wanted: dict[str, dict[str, Any]] = {}
    if has_tags:
        wanted["neutral"] = {"model": Neutral(kind="neutral", repeats=run.model.repeats), "frozen": False}
    if planned.role == "treatment":
        wanted["replay"] = {"users": "replay"}
        if not run.model.repeats:  # lists then move down the ranking even if nothing is learnt
            wanted["stale"] = {"stale": True, "frozen": False}
        if has_tags:  # what organic users play does not depend on the lists, so no model is trained
            wanted["organic"] = {"users": "organic", "model": Neutral(kind="neutral"), "frozen": False}
    for kind in (kind for kind in wanted if kind in user_model(run.users).controls):
        control = run.model_copy(update=wanted[kind])
        shared = first_with.setdefault(control.key(), f"{name}.{kind}")
        recommender = planned.recommender if control.model == run.model else "neutral"
        plan.setdefault(shared, Planned(control, recommender, "control", name, kind))
        planned.controls[kind] = shared


def describe(name: str, planned: Planned) -> dict[str, Any]:
    """A row of the table `scenarios`."""
    place = {"role": planned.role, "base": planned.base, "change": planned.change}
    controls = {f"{kind}_control": planned.controls.get(kind) for kind in CONTROLS}
    run: dict[str, Any] = planned.run.model_dump(mode="json") | {"users": str(planned.run.users)}
    model = run.pop("model")
    if rerank := planned.run.model.rerank:
        model["rerank"]["method"] = str(rerank.method)
    return {"scenario": name, "recommender": planned.recommender} | run | place | controls | model
