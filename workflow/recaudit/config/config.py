"""The whole config, and the defaults that depend on other settings."""

from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, field_validator, model_validator

from recaudit.config.base import Name, Settings, Sweep
from recaudit.config.code import Code, is_code
from recaudit.config.dataset import THRESHOLDS, Files, Filter, Source, Styles
from recaudit.config.feedback import Feedback, Scenario, Walks
from recaudit.config.live import Check, Compare
from recaudit.config.paradox import Paradox
from recaudit.config.remedies import Remedies
from recaudit.config.tables import AUTO
from recaudit.errors import nearest
from recaudit.recommenders.kinds import Recommender
from recaudit.recommenders.kinds.lists import Served

USUAL_RECOMMENDERS: dict[str, Any] = {"als": {"kind": "als"}, "als-unheard": {"kind": "als", "repeats": False}}


class Findings(Settings):
    """A difference is a finding only if its simultaneous 95% interval is clear of zero and it passes both limits."""

    min_points: float = Field(default=0.5, ge=0)
    """The least difference in a share, in percentage points; single providers are exempt. A trend in Gini or
    coverage needs a hundredth of it."""
    min_relative: float = Field(default=0.1, ge=0)
    """The least difference as a fraction of the baseline."""


class TagCounting(Settings):
    """How a play or a recommendation counts towards the tags of its item. The music paper does not say."""

    rule: Literal["once", "weight", "strong"] = "once"
    """Once for each tag, by each tag's weight, or once for each strong tag. `tag_countings` has all three."""
    min_weight: float = Field(default=50.0, ge=0)
    """The least weight of a strong tag. Those of the Million Song Dataset run from 0 to 100."""


class Accuracy(Settings):
    """Recall and NDCG at k, from a separate fit."""

    held_out: float = Field(default=0.2, ge=0, lt=1)
    """The fraction of each user's items that is hidden from that fit. 0 leaves out accuracy and remedies."""
    split: Literal["random", "time"] = "random"
    """`time` hides that fraction of all plays, the latest, so that the fit has seen nothing of the future."""


class Config(Settings):
    """Only `dataset` is required, or else a recommender of `kind: lists`."""

    name: Name = "audit"
    """Results go to `results/<name>/`. Default: the source's name, or `audit` for `files`."""
    seed: NonNegativeInt = 0
    """All randomness derives from it."""
    dataset: Source
    """The log."""
    filter: Filter = Filter()
    """Who is left out."""
    styles: Styles = Styles()
    """Which tags count as styles."""
    tag_counting: TagCounting = TagCounting()
    """How tags are counted."""
    k: int = Field(default=10, ge=1, le=1000)
    """The length of a list. A log of impressions is cut to it only if it is set."""
    recommenders: dict[Name, Recommender] = Field(default=USUAL_RECOMMENDERS, min_length=1, validate_default=True)
    """The systems under audit, by name. Default: `als`, and `als-unheard` with `repeats: false`. Either name
    with no `kind` changes that one and keeps the other. A bare Python file is of `kind: python`."""
    fits: int = Field(default=5, ge=1, le=100)
    """Fits of each model, from different seeds, that must agree on a gain or a loss, and on who gets nothing."""
    measures: dict[Name, Code] = {}
    """Your own measures, by name. Each is taken of every recommender, remedy and round."""
    period: Literal["day", "week", "month"] | None = None
    """Each measure is also taken per period, of impressions and of plays. Default, for impressions with times: days
    up to two months, weeks up to a year, and then months."""
    compare: Compare = Compare()
    """Systems and periods against each other."""
    checks: list[Check] = []
    """Rules for a sign-off. If one fails, all outputs are still written, and `recaudit run` exits with 3."""
    accuracy: Accuracy = Accuracy()
    """The held-out test."""
    remedies: Remedies = Remedies()
    """Re-rankers to try."""
    feedback: Feedback = Feedback()
    """The loop."""
    sweep: Sweep = Sweep()
    """Varies loop scenarios, over any key of a scenario or of its recommender."""
    walks: Walks = Walks()
    """New users."""
    findings: Findings = Findings()
    """What counts as a finding."""
    paradox: Paradox = Paradox()
    """The agent-based model."""

    @property
    def has_tags(self) -> bool:
        return not isinstance(self.dataset, Files) or self.dataset.tags is not None

    @property
    def has_plays(self) -> bool:
        return not isinstance(self.dataset, Files) or self.dataset.interactions is not None

    @property
    def served(self) -> dict[str, Served]:
        return {name: model for name, model in self.recommenders.items() if isinstance(model, Served)}

    @model_validator(mode="before")
    @classmethod
    def _lists_can_stand_alone(cls, given: Any) -> Any:
        models = given.get("recommenders") if isinstance(given, dict) else None
        if isinstance(models, dict) and any(isinstance(m, dict) and m.get("kind") == "lists" for m in models.values()):
            return {"dataset": {"source": "files"}} | given
        return given

    @field_validator("recommenders", mode="before")
    @classmethod
    def _change_the_usual(cls, given: Any) -> Any:
        """A default's name with no `kind` changes that recommender, and leaves the other default in."""
        if not isinstance(given, dict):
            return given
        given = {name: {"kind": "python", "path": keys} if is_code(keys) else keys for name, keys in given.items()}
        changes = {name: keys for name in USUAL_RECOMMENDERS if isinstance(keys := given.get(name), dict)}
        changed = {name: USUAL_RECOMMENDERS[name] | keys for name, keys in changes.items() if "kind" not in keys}
        return USUAL_RECOMMENDERS | given | changed if changed else given

    @model_validator(mode="after")
    def _complete(self) -> Self:
        source = self.dataset.source
        if "name" not in self.model_fields_set and source != "files":
            self.name = source
        thresholds: dict[str, Any] = dict.fromkeys(("min_item_users", "min_user_items"), THRESHOLDS[source])
        self.filter = Filter(**thresholds | self.filter.model_dump(exclude_unset=True))
        models = [name for name, m in self.recommenders.items() if not (m.is_served or m.is_baseline)]
        if self.feedback.scenarios is None:
            self.feedback.scenarios = _default_scenarios(models)
        self.remedies.recommender = self.remedies.recommender or next(iter(models), None)
        if "candidates" not in self.remedies.model_fields_set:
            self.remedies.candidates = max(self.remedies.candidates, 2 * self.k)
        if not self.has_tags:
            self.remedies.methods = [method for method in self.remedies.methods if method != "calibration"]
        plain_als = [name for name, m in self.recommenders.items() if m.folds_in and not m.rerank]
        if self.walks.recommender not in (None, *plain_als):
            raise ValueError("walks.recommender must name a recommender of kind als with no re-ranker")
        self.walks.recommender = self.walks.recommender or next(iter(plain_als), None)
        self._complete_live()
        self._check_references()
        return self

    def _complete_live(self) -> None:
        """What is settled here stays so in the saved config, in which every key is set."""
        for lists in self.served.values():
            if "k" in self.model_fields_set and "whole" not in lists.model_fields_set:
                lists.whole = False
        are_periods = self.period or self.compare.has_spans
        are_timed = any(lists.is_declared_a_log for lists in self.served.values())
        plays = self.dataset.interactions if isinstance(self.dataset, Files) else None
        if plays and plays.time is None and (are_periods or are_timed or self.accuracy.split == "time"):
            plays.time = AUTO
        if not self.has_plays:
            self.accuracy.held_out = 0

    def _check_references(self) -> None:
        uses = {"remedies": self.remedies.recommender}
        uses |= {f"feedback.scenarios.{n}": s.recommender for n, s in (self.feedback.scenarios or {}).items()}
        problems = [
            f"{place}.recommender: there is no recommender '{name}'. {nearest(name, self.recommenders)}"
            for place, name in uses.items()
            if name is not None and name not in self.recommenders
        ]
        if not self.has_plays and (needy := [n for n, m in self.recommenders.items() if m.is_testable or m.rerank]):
            problems.append(f"dataset.interactions: this key is required, since '{needy[0]}' needs plays.")
        if self.compare.against is not None:
            name, dot, _ = self.compare.against.partition(".")
            if name not in self.recommenders or bool(dot) != bool(name in self.served and self.served[name].by):
                known = [f"{n}.<value>" if n in self.served and self.served[n].by else n for n in self.recommenders]
                problems.append(f"compare.against: there is no '{self.compare.against}'. Valid: {', '.join(known)}.")
        remedied = self.recommenders.get(self.remedies.recommender or "")
        if remedied and not remedied.is_testable:
            problems.append("remedies.recommender: served lists need `outcomes`, or the cost is unknown")
        if self.remedies.candidates <= self.k:
            problems.append("remedies.candidates must exceed k, or there is nothing to choose")
        for name, model in self.recommenders.items():
            if model.rerank and model.rerank.candidates <= self.k:
                problems.append(f"recommenders.{name}.rerank.candidates must exceed k, or there is nothing to choose")
            if model.rerank and model.rerank.method == "calibration" and not self.has_tags:
                problems.append(f"recommenders.{name}.rerank: calibration needs dataset.tags")
        if problems:
            raise ValueError("\n  ".join(problems))


def _default_scenarios(models: list[str]) -> dict[str, Scenario]:
    usual = {old: new for old, new in (("als", "paper"), ("als-unheard", "unheard")) if new not in models}
    return {usual.get(name, name): Scenario(recommender=name) for name in models}
