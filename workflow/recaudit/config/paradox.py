"""The agent-based model of Horta Ribeiro et al. (2023)."""

from typing import Self

from pydantic import ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

from recaudit.config.base import Name, Settings, Sweep
from recaudit.recommenders.kinds.als import PaperAls

MAX_ITEMS = 10_000


class Population(Settings):
    """One parameter set. The defaults are the paper's Table 1."""

    model_config = ConfigDict(validate_default=True)  # or a default of 1 would print otherwise than a saved 1.0

    users: int = Field(default=600, ge=2, le=10_000)
    """|U|."""
    topics: list[str] = Field(
        default=["Far Left", "Left", "Center", "Right", "Far Right"], min_length=2, max_length=100
    )
    """Names. The next four lists have one value per topic."""
    alpha: list[PositiveFloat] = [1, 1, 1.3, 5, 16]
    """α of the beta-binomial utility curve."""
    beta: list[PositiveFloat] = [16, 5, 1.3, 1, 1]
    """β of that curve."""
    gamma: list[PositiveFloat] = [1, 1.2, 1.5, 1.2, 1]
    """γ, the area under it."""
    eta: list[PositiveInt] = [75, 125, 200, 125, 75]
    """η, the number of items."""
    extremes: list[str] = []
    """The niche topics that the verdict is about. Empty: the first and the last."""
    nicheness: PositiveFloat = 1
    """Multiplies the larger of α and β of each extreme topic."""
    interactions: PositiveFloat = 60
    """λ, the mean number of a user's steps in the burn-in. `lambda` is accepted too."""
    v: PositiveInt = 20
    """Items in a slate."""
    w: PositiveInt = 10
    """Neighbours."""
    steps: int = Field(default=20, ge=2, le=1000)
    """Steps in a walk."""
    blind_walks: PositiveInt = 300
    """Walks per start topic and world in simulation 1."""
    choosing_walks: PositiveInt = 1800
    """Walks per world in simulation 2."""

    @model_validator(mode="before")
    @classmethod
    def _spell_lambda(cls, given: object) -> object:
        if isinstance(given, dict):
            return {"interactions" if key == "lambda" else key: value for key, value in given.items()}
        return given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if {len(values) for values in (self.alpha, self.beta, self.gamma, self.eta)} != {len(self.topics)}:
            raise ValueError(f"alpha, beta, gamma and eta each need {len(self.topics)} values, one per topic")
        if len(set(self.topics)) < len(self.topics):
            raise ValueError("two topics have the same name")
        self.extremes = self.extremes or [self.topics[0], self.topics[-1]]
        if not set(self.extremes) <= set(self.topics):
            raise ValueError(f"extremes must be among the topics {self.topics}")
        if self.w >= self.users:
            raise ValueError("w must be less than users")
        if self.steps + self.v > sum(self.eta):
            raise ValueError("a walk would run out of items: steps + v must not exceed the sum of eta")
        if sum(self.eta) > MAX_ITEMS:
            raise ValueError(f"the sum of eta may be at most {MAX_ITEMS:,}")
        return self


FIGURE2 = Population(gamma=[0.8, 1.2, 1.5, 1.2, 0.8])


class Paradox(Settings):
    """The simulation of bots and real users. It does not use the dataset."""

    worlds: int = Field(default=100, ge=0, le=100_000)
    """Independent burn-ins per scenario. 0 leaves out the paradox."""
    scenarios: dict[Name, Population] = {"figure2": FIGURE2, "table1": Population()}
    """`figure2` has the γ of the authors' code, which gives their figure; `table1` has their table's."""
    sweep: Sweep = Sweep()
    """Any key of a paradox scenario may be varied."""
    worlds_per_job: PositiveInt = 25
    """Changes no result."""
    als_worlds: int = Field(default=10, ge=0, le=1000)
    """Worlds of the first scenario in which the walks are also run with ALS in place of neighbours."""
    als: PaperAls = PaperAls()
    """The model for those walks."""
