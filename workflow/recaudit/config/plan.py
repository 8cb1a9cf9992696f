"""The work that a config asks for, with each fit in it once. The rules and `Audit.run` both follow it."""

from collections.abc import Iterable
from typing import NamedTuple

from recaudit.config.code import Code
from recaudit.config.config import Config
from recaudit.config.live import Compare
from recaudit.config.scenarios import RIVALS, loop_scenarios, paradox_scenarios, tested_for_accuracy
from recaudit.recommenders.kind import Kind


class Worlds(NamedTuple):
    scenario: str
    with_als: bool
    total: int


class Plan:
    def __init__(self, config: Config) -> None:
        self.config, remedies, walks, paradox = config, config.remedies, config.walks, config.paradox
        self.runs, self.tested = loop_scenarios(config), tested_for_accuracy(config)
        self.remedied = remedies.recommender if self.tested and remedies.methods else None
        self.walked = walks.recommender if config.has_tags and walks.per_style else None
        # The recommenders whose findings are checked against other fits.
        self.refitted = [name for name, model in config.recommenders.items() if config.fits > 1 and not model.is_served]
        self.rivals = RIVALS if any(model.is_served for model in self.tested.values()) else {}

        # A generated name has a dot, so it is no recommender's.
        self.recommenders = config.recommenders | self.tested
        self.recommenders |= {name: planned.run.model for name, planned in self.runs.items() if "." in name}
        self.recommenders |= {f"{kind}.rival": rival for kind, rival in self.rivals.items()}
        self._first = {model.fit_key: name for name, model in reversed(self.recommenders.items())}
        self.fitted = [name for name, model in self.recommenders.items() if self.fitted_as(model) == name]
        self.read = [name for name in self.fitted if self.recommenders[name].is_served]
        self.fits = self._count_fits()
        plays = getattr(config.dataset, "interactions", None)
        is_asked = config.period or config.compare != Compare() or (plays and plays.origin is not None)
        self.observes = bool(config.served or is_asked)
        # Those that share a held-out fit, and the scenarios that share every round's fit: by the first of each.
        self.tested_together = _together((name, model.fit_key) for name, model in self.tested.items())
        self.run_together = _together((name, planned.run.training_key) for name, planned in self.runs.items())

        self.populations = paradox_scenarios(paradox)
        self.worlds = {name: Worlds(name, False, paradox.worlds) for name in self.populations}
        for name in list(self.populations)[: min(1, paradox.als_worlds)]:
            self.worlds[f"{name}.als"] = Worlds(name, True, min(paradox.als_worlds, paradox.worlds))

    def fitted_as(self, model: Kind) -> str:
        """The first recommender that is fitted alike. It is tuned and trained for them all."""
        return self._first[model.fit_key]

    def tested_as(self, name: str) -> str:
        return next(first for first, names in self.tested_together.items() if name in names)

    @property
    def plugins(self) -> list[Code]:
        """All of the user's code."""
        methods = self.config.remedies.methods if self.remedied else []
        named = [*methods, *(planned.run.users for planned in self.runs.values()), *self.config.measures.values()]
        of_models = [code for model in self.recommenders.values() for code in model.plugins]
        return of_models + [code for code in named if isinstance(code, Code)]

    def _count_fits(self) -> dict[str, int]:
        """How many fits to the audited log are saved of each model: as many as any stage needs."""
        config, fits = self.config, dict[str, int]()
        needs = [(model, config.fits) for model in config.recommenders.values()]
        needs += [(planned.run.model, config.feedback.replicates) for planned in self.runs.values()]
        needs += [(rival, 1) for rival in self.rivals.values()]
        needs += [(config.recommenders[self.walked], config.walks.fits)] if self.walked else []
        for model, count in needs:
            if model.is_saved:
                fits[self.fitted_as(model)] = max(count, fits.get(self.fitted_as(model), 0))
        return fits


def _together(keyed: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name, key in keyed:
        groups.setdefault(key, []).append(name)
    return {names[0]: names for names in groups.values()}
