"""`kind: lists`: what a production system served."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.config.recommenders import Served
from recaudit.data.log import positions
from recaudit.data.tables.keys import known_from
from recaudit.data.tables.lists import read_slots
from recaudit.data.tables.plays import read_interactions
from recaudit.errors import AuditError
from recaudit.lists import Lists
from recaudit.recommenders.protocol import Context
from recaudit.seeds import generator


class ServedLists:
    """Lists are cut to k first. Rows with a user or item outside the audited log are then counted."""

    def __init__(self, settings: Served, context: Context) -> None:
        assert context.log
        self.settings, self.log, self.setting = settings, context.log, f"recommenders.{context.name}"
        self.slots = read_slots(settings, self.setting, context.frames.get(settings.label), known_from(self.log))
        self.users, self.items = self.slots.table.text("user"), self.slots.table.text("item")
        self.all_items = self.log.items.append(self.items.categories.difference(self.log.items))

    def fit(self, plays: csr_array, seed: int) -> None:
        pass

    def recommend(self, plays: csr_array, k: int, repeats: bool, seed: int) -> Lists:
        """In the codes of `all_items`. Items from outside the log can be hits; `Lists.among` leaves them out."""
        slots, table = self.slots, self.slots.table
        by_id = np.lexsort((self.items.codes, self.users.codes))  # so that ties ignore the order of the rows
        ties = generator(seed, "ties").random(len(by_id))
        order = by_id[np.lexsort((ties, slots.order[by_id], self.users.codes[by_id]))]
        ranks = Lists.from_pairs(self.users.codes[order], order, len(self.users.categories)).ranks
        ranks = ranks if slots.positions is None else slots.positions[order]
        if 2 * len(np.unique(self.users.codes[order[ranks <= k]])) < len(self.users.categories):
            raise table.request.fail(
                f"most users have no rank within k = {k}. Number each user's list from 1 or, if these are true "
                "positions, raise k."
            )
        users, items = (positions(self.log.users, self.users)[order], positions(self.all_items, self.items)[order])
        steps = [(stage.step, len(stage.users), len(stage.items), stage.rows) for stage in table.stages]
        keep = np.ones(len(order), bool)
        for step, passes in {
            f"cut to {k} per user": ranks <= k,
            "user is in the audited log": users >= 0,
            "item is in the audited log": items < len(self.log.items),
        }.items():
            keep &= passes
            n_users, n_items = (np.count_nonzero(np.bincount(c.codes[order[keep]])) for c in (self.users, self.items))
            steps.append((step, int(n_users), int(n_items), keep.sum()))
        self.funnel = pd.DataFrame(steps, columns=["step", "users", "items", "rows"]).assign(note="")
        self.funnel.loc[0, "note"] = slots.note
        if not keep.any():
            raise self._no_match(table.request.name, self.users, self.items)
        shown = (ranks <= k) & (users >= 0)
        return Lists.from_pairs(users[shown], items[shown], len(self.log.users), ranks[shown])

    def outcomes(self) -> tuple[csr_array, float, str]:
        """The later plays of audited users, over `all_items` and further columns for unknown items; the fraction
        of the rows whose user or item is unknown; and how the table was read.
        """
        assert self.settings.outcomes
        rows = read_interactions(self.settings.outcomes, None, f"{self.setting}.outcomes", known_from(self.log))
        users, items = positions(self.log.users, rows.users), positions(self.all_items, rows.items)
        keep, n_users, n_items = (users >= 0) & (rows.plays > 0), len(self.log.users), len(self.all_items)
        if not (items[keep] >= 0).any():
            raise self._no_match(self.settings.outcomes.label, rows.users, rows.items)
        items = np.where(items >= 0, items, rows.items.codes.astype(np.int32) + n_items)
        shape, known = (n_users, n_items + len(rows.items.categories)), (users >= 0) & (items < n_items)
        return csr_array((rows.plays[keep], (users[keep], items[keep])), shape), 1 - known.mean(), rows.note

    def _no_match(self, name: str, users: pd.Categorical, items: pd.Categorical) -> AuditError:
        return AuditError(
            f"{name}: no row has both a user and an item of the audited plays. Its first row has user "
            f"{users[0]!r} and item {items[0]!r}; the plays have ids such as {self.log.users[0]!r} and "
            f"{self.log.items[0]!r}. Ids are compared as text; check which columns are used."
        )
