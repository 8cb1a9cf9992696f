"""The feedback loop and the walks."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from recaudit.config.base import Name, Settings
from recaudit.config.code import Code, built_in_or_code
from recaudit.plugins.users import own_users
from recaudit.recommenders.kinds import Recommender
from recaudit.users.model import UserModel
from recaudit.users.models import USERS

Users = Annotated[Code | str, built_in_or_code(USERS)]


def user_model(users: Users) -> UserModel:
    """A plug-in is not loaded until it chooses, so planning runs none of the user's code."""
    if isinstance(users, str):
        return USERS[users]
    return own_users(users)


class Scenario(Settings):
    """One pairing of a recommender with a kind of user."""

    recommender: str
    """A name under `recommenders`."""
    users: Users = Field(
        default="accept-all",
        description=f"How users respond to a list: one of {', '.join(f'`{name}`' for name in USERS)}, or your own as "
        "`{path: ...}`. `organic` and `replay` users ignore it.",
    )
    picks: PositiveInt = 3
    """Items that a user takes in a round. `accept-all` users take all k, and your own at most this many."""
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
    """Fits of the model, from different seeds, that share the walks. At least 2."""
    steps: int = Field(default=20, ge=1, le=1000)
    """Items that each walker takes."""


class Run(Settings):
    """A scenario with nothing left to look up: all that decides its numbers."""

    model: Recommender
    users: Users
    picks: int
    plays_added: float | None  # None: the log's median count
    frozen: bool
    k: int
    stale: bool = False  # the control with no feedback: every round learns from the original log

    @property
    def plugins(self) -> list[Code]:
        return [*self.model.plugins, *([self.users] if isinstance(self.users, Code) else [])]

    @property
    def training_key(self) -> str:
        """Equal for runs that fit the same model to the same log in every round."""
        if self.stale:
            return self.model.fit_key
        if user_model(self.users).ignores_lists:
            return self.model.fit_key + self.key("model", "k")
        return self.key()
