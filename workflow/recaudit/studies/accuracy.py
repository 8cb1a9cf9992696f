"""The separate fit that accuracy needs."""

from collections.abc import Mapping

import pandas as pd

from recaudit.compute.seeds import derive, round_seed
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.measures.accuracy import accuracy, split
from recaudit.measures.heard import heard_pct
from recaudit.recommenders.kind import Saved
from recaudit.recommenders.system import System


class HeldOut:
    """A model that is fitted without some of each user's items, unless that fit was `saved`.

    Those items are all new to the user, so heard items are left out of its lists whatever `repeats` says.
    Served lists cannot be refitted, and are held against their `outcomes`.
    """

    def __init__(self, system: System, data: Dataset, fraction: float, seed: int, saved: Saved | None = None) -> None:
        self.audit_seed, self.unmatched, self.note = seed, 0.0, ""
        if system.settings.is_served:
            self.seed, self.data, self.model = round_seed(seed), data, system.nth_fit(data, seed)
            self.relevant, self.unmatched, self.note = self.model.outcomes()
        else:
            train, self.relevant = split(data.plays, fraction, seed)
            self.seed, self.data = derive(seed, "accuracy"), data.cut_to(train)
            self.model = system.load_or_fit(saved, self.data, self.seed)

    def score(self, system: System, k: int, rivals: Mapping[str, System]) -> pd.DataFrame:
        """Rows of the table `accuracy`, for any system that is fitted alike.

        Outcomes are a test of their own, with the `rivals` for the same users.
        """
        name, test = system.name, "held out"
        lists = {name: system.serve(self.model, self.data, k, self.seed, unheard=True)}
        if system.settings.is_served:
            test = f"outcomes of {name}"
            lists |= {f"{name}.{kind}": its for kind, its in self._in_the_same_slots(rivals, lists[name], k).items()}
        return pd.DataFrame(
            {"recommender": who, "test": test}
            | accuracy(its, self.relevant, k)
            | {"unmatched": self.unmatched, "heard_pct": heard_pct(its, self.data.plays), "note": self.note}
            for who, its in lists.items()
        )

    def _in_the_same_slots(self, rivals: Mapping[str, System], served: Slates, k: int) -> dict[str, Slates]:
        """And under the same rule on repeats.

        A live filter can leak, so the rule is the one that gives `popular` the share of heard items nearer to
        that of the served lists.
        """
        models, plays = (
            {kind: rival.nth_fit(self.data, self.audit_seed) for kind, rival in rivals.items()},
            self.data.plays,
        )

        def lists(kind: str, repeats: bool) -> Slates:
            return models[kind].recommend(plays, k, repeats, self.seed).in_slots_of(served)

        repeats = heard_pct(served, plays) > heard_pct(lists("popular", True), plays) / 2
        return {kind: lists(kind, repeats) for kind in models}
