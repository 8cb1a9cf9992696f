"""The separate fit that accuracy needs."""

from collections.abc import Mapping

import pandas as pd

from recaudit.compute.seeds import derive, round_seed
from recaudit.config.config import Accuracy
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.measures.accuracy import accuracy, held_out
from recaudit.measures.heard import heard_pct
from recaudit.recommenders.kind import Saved
from recaudit.recommenders.system import System

HELD_OUT = {"random": "held out", "time": "future"}  # the name of the test, by the split


class HeldOut:
    """A model that is fitted without some of each user's items, unless that fit was `saved`.

    Those items are all new to the user, so heard items are left out of its lists whatever `repeats` says.
    Served lists cannot be refitted, and are held against their `outcomes`.
    """

    def __init__(self, system: System, data: Dataset, test: Accuracy, seed: int, saved: Saved | None = None) -> None:
        self.audit_seed, self.test, self.unmatched, self.note = seed, HELD_OUT[test.split], 0.0, ""
        data = system.view(data)
        if system.settings.is_served:
            self.seed, self.data, self.model = round_seed(seed), data, system.nth_fit(data, seed)
            self.relevant, self.unmatched, self.note = self.model.outcomes()
        else:
            train, self.relevant = held_out(data.log, test, seed)
            self.seed, self.data = derive(seed, "accuracy"), data.cut_to(train)
            self.model = system.load_or_fit(saved, self.data, self.seed)

    def score(self, system: System, k: int, rivals: Mapping[str, System]) -> pd.DataFrame:
        """Rows of the table `accuracy`, for any system that is fitted alike.

        Outcomes are a test of their own, of the users who have a history, with the `rivals` for the same users.
        """
        name, test = system.name, self.test
        lists = {name: system.serve(self.model, self.data, k, self.seed, unheard=True)}
        if system.settings.is_served:
            test, served = f"outcomes of {name}", lists[name].where(lists[name].users < len(self.data.heard.log.users))
            lists = {name: served} | {
                f"{name}.{kind}": its for kind, its in self._in_its_slots(rivals, served, k).items()
            }
        return pd.DataFrame(
            {"recommender": who, "test": test}
            | accuracy(its, self.relevant, k)
            | {"unmatched": self.unmatched, "heard_pct": heard_pct(self.data, its), "note": self.note}
            for who, its in lists.items()
        )

    def _in_its_slots(self, rivals: Mapping[str, System], served: Slates, k: int) -> dict[str, Slates]:
        """And under the same rule on repeats.

        A live filter can leak, so the rule is the one that gives `popular` the share of heard items nearer to
        that of the served lists.
        """
        data, heard = self.data, self.data.heard
        models = {kind: rival.nth_fit(heard, self.audit_seed) for kind, rival in rivals.items()}

        def lists(kind: str, repeats: bool) -> Slates:
            made = models[kind].recommend(heard.plays, k, repeats, self.seed)
            return made.for_all(len(data.log.users)).in_slots_of(served)

        repeats = heard_pct(data, served) > heard_pct(data, lists("popular", True)) / 2
        return {kind: lists(kind, repeats) for kind in models}
