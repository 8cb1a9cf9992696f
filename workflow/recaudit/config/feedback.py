"""The feedback loop and the walks."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from recaudit.config.base import Name, Settings
from recaudit.config.recommenders import Recommender

UserModel = Literal["accept-all", "random", "position", "utility", "organic", "replay"]


class Scenario(Settings):
    """One pairing of a recommender with a kind of user."""

    recommender: str
    """A name under `recommenders`."""
    users: UserModel = "accept-all"
    """How users respond to a list. `organic` and `replay` users ignore it."""
    picks: PositiveInt = 3
    """Items that a user takes in a round. `accept-all` users take all k."""
    plays_added: PositiveFloat | None = None
    """Plays that each taken item gains. Default: the median count of the audited log. The music paper adds 1."""
    frozen: bool = False
    """ALS only: keep the item factors of round 1, and only refold the users."""
    k: int | None = Field(default=None, ge=1, le=1000)
    """Default: the audit's k."""


class Feedback(Settings):
    """The loop: recommend, let users respond, add their plays, retrain."""

    rounds: int = Field(default=30, ge=0, le=1000)
    """0 leaves out the loop."""
    replicates: int = Field(default=1, ge=1, le=1000)
    """Runs with other seeds. Intervals need at least 2."""
    scenarios: dict[Name, Scenario] | None = None
    """Default: `accept-all` users for each recommender other than `lists` and the baselines."""
    controls: bool = True
    """Add the matching `neutral`, `organic`, `replay` and, without repeats, `stale` controls to each scenario."""
    rounds_per_job: PositiveInt | None = None
    """Changes no result. Default: 30 on small logs and 10 on large ones."""


class Walks(Settings):
    """New users who start from one item and follow an ALS model, blindly or by taste."""

    recommender: str | None = None
    """Default: the first ALS with no re-ranker. Walks need tags."""
    per_style: int = Field(default=600, ge=0, le=100_000)
    """Walks from each style that has 30 fans, shared among those fans. 0 leaves out the walks."""
    fits: int = Field(default=10, ge=2, le=1000)
    """Fits of the model, from different seeds, that share the walks."""
    steps: int = Field(default=20, ge=1, le=1000)
    """Items that each walker takes."""


class Run(Settings):
    """A scenario with nothing left to look up: all that decides its numbers."""

    model: Recommender
    users: UserModel
    picks: int
    plays_added: float | None  # None: the log's median count
    frozen: bool
    k: int
    stale: bool = False  # the control with no feedback: every round learns from the original log
