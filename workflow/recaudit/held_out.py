"""The separate fit that accuracy needs."""

from dataclasses import replace

import pandas as pd
from scipy.sparse import csr_array

from recaudit.config.audit import Accuracy
from recaudit.config.recommenders import Recommender, Served
from recaudit.config.scenarios import RIVALS
from recaudit.data.tastes import tastes_in
from recaudit.lists import Lists
from recaudit.metrics.accuracy import accuracy, heard_pct, split
from recaudit.recommenders.kinds import build, serve
from recaudit.recommenders.protocol import Context
from recaudit.seeds import derive, round_seed


class HeldOut:
    """A recommender fitted without some of each user's items.

    Those are all new to the user, so heard items are left out of its lists whatever `repeats` says.
    Served lists cannot be refitted, and are held against their `outcomes`.
    """

    def __init__(self, settings: Recommender, context: Context, plays: csr_array, test: Accuracy, seed: int) -> None:
        self.seed, self.context, self.train = derive(seed, "accuracy"), context, plays
        self.unmatched, self.note = 0.0, ""
        if isinstance(settings, Served):
            self.model = build(settings, context)
            (self.relevant, self.unmatched, self.note), self.seed = self.model.outcomes(), round_seed(seed)
        else:
            self.train, self.relevant = split(plays, test.held_out, seed)
            if tastes := context.tastes:  # tastes from the whole log would give away the held-out items
                self.context = replace(context, tastes=tastes_in(self.train, tastes.names, tastes.membership))
            self.model = build(settings, self.context)
            self.model.fit(self.train, self.seed)
        self.settings = settings.model_copy(update={"repeats": False})

    def score(self, name: str, k: int) -> pd.DataFrame:
        """Rows of the table `accuracy`. Outcomes are a test of their own, with rivals for the same users."""
        lists = {name: serve(self.model, self.settings, self.context, self.train, k, self.seed)}
        test = "held out"
        if isinstance(self.settings, Served):
            test = f"outcomes of {name}"
            lists |= {f"{name}.{kind}": rival for kind, rival in self._rivals(lists[name], k).items()}
        return pd.DataFrame(
            {"recommender": who, "test": test}
            | accuracy(its, self.relevant, k)
            | {"unmatched": self.unmatched, "heard_pct": heard_pct(its, self.train), "note": self.note}
            for who, its in lists.items()
        )

    def _rivals(self, served: Lists, k: int) -> dict[str, Lists]:
        """Lists in the same slots and under the same rule on repeats.

        A live filter can leak, so the rule is the one that gives `popular` the share of heard items nearer to
        that of the served lists.
        """
        rivals = {kind: build(settings, self.context) for kind, settings in RIVALS.items()}
        for rival in rivals.values():
            rival.fit(self.train, self.seed)

        def lists(kind: str, repeats: bool) -> Lists:
            return rivals[kind].recommend(self.train, k, repeats, self.seed).in_slots_of(served)

        repeats = heard_pct(served, self.train) > heard_pct(lists("popular", True), self.train) / 2
        return {kind: lists(kind, repeats) for kind in rivals}
