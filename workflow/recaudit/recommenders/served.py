"""`kind: lists`: what a production system served."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.compute.seeds import generator
from recaudit.data.log import Log, positions
from recaudit.data.slates import Slates
from recaudit.data.tables.keys import known_from
from recaudit.data.tables.lists import read_slots
from recaudit.data.tables.plays import read_interactions
from recaudit.errors import AuditError
from recaudit.recommenders.kinds.lists import Served
from recaudit.recommenders.model import Model


class ServedLists(Model):
    """Lists are cut to k first. Rows with a user or item outside the audited log are then counted."""

    def __init__(self, settings: Served, setting: str, log: Log, seed: int) -> None:
        self.settings, self.setting, self.log = settings, setting, log
        self.slots = slots = read_slots(settings, setting, known_from(log))
        self.users, self.items = slots.table.text("user"), slots.table.text("item")
        self.all_items = log.items.append(self.items.categories.difference(log.items))
        by_id = np.lexsort((self.items.codes, self.users.codes))  # so that ties ignore the order of the rows
        ties = generator(seed, "ties").random(len(by_id))
        self.order = order = by_id[np.lexsort((ties, slots.order[by_id], self.users.codes[by_id]))]
        places = Slates.from_pairs(self.users.codes[order], order, len(self.users.categories)).places
        self.ranks = places if slots.positions is None else slots.positions[order]
        self.user_rows = positions(log.users, self.users)[order]
        self.item_columns = positions(self.all_items, self.items)[order]

    def recommend(self, heard: csr_array, k: int, repeats: bool, seed: int) -> Slates:
        """In the codes of `all_items`. Items from outside the log can be hits; `Slates.among` leaves them out."""
        (cut, shown, known), request = self._steps(k).values(), self.slots.table.request
        if 2 * self._distinct(self.users, cut) < len(self.users.categories):
            raise request.fail(
                f"most users have no rank within k = {k}. Number each user's list from 1 or, if these are true "
                "positions, raise k."
            )
        if not known.any():
            raise self._no_match(request.name, self.users, self.items)
        return Slates.from_pairs(
            self.user_rows[shown], self.item_columns[shown], len(self.log.users), self.ranks[shown]
        )

    def funnel(self, k: int) -> pd.DataFrame:
        steps = [(stage.step, len(stage.users), len(stage.items), stage.rows) for stage in self.slots.table.stages]
        for step, left in self._steps(k).items():
            steps.append((step, self._distinct(self.users, left), self._distinct(self.items, left), left.sum()))
        funnel = pd.DataFrame(steps, columns=["step", "users", "items", "rows"]).assign(note="")
        funnel.loc[0, "note"] = self.slots.note
        return funnel

    def outcomes(self) -> tuple[csr_array, float, str]:
        """The later plays of audited users, over `all_items` and further columns for unknown items; the fraction
        of the rows whose user or item is unknown; and how the table was read.
        """
        assert self.settings.outcomes
        rows = read_interactions(self.settings.outcomes, setting=f"{self.setting}.outcomes", known=known_from(self.log))
        users, items = positions(self.log.users, rows.users), positions(self.all_items, rows.items)
        keep, n_users, n_items = (users >= 0) & (rows.plays > 0), len(self.log.users), len(self.all_items)
        if not (items[keep] >= 0).any():
            raise self._no_match(self.settings.outcomes.label, rows.users, rows.items)
        items = np.where(items >= 0, items, rows.items.codes.astype(np.int32) + n_items)
        shape, known = (n_users, n_items + len(rows.items.categories)), (users >= 0) & (items < n_items)
        return csr_array((rows.plays[keep], (users[keep], items[keep])), shape), 1 - known.mean(), rows.note

    def _steps(self, k: int) -> dict[str, np.ndarray]:
        """The rows that each step leaves."""
        cut = self.ranks <= k
        shown = cut & (self.user_rows >= 0)
        return {
            f"cut to {k} per user": cut,
            "user is in the audited log": shown,
            "item is in the audited log": shown & (self.item_columns < len(self.log.items)),
        }

    def _distinct(self, ids: pd.Categorical, rows: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(ids.codes[self.order[rows]])))

    def _no_match(self, name: str, users: pd.Categorical, items: pd.Categorical) -> AuditError:
        return AuditError(
            f"{name}: no row has both a user and an item of the audited plays. Its first row has user "
            f"{users[0]!r} and item {items[0]!r}; the plays have ids such as {self.log.users[0]!r} and "
            f"{self.log.items[0]!r}. Ids are compared as text; check which columns are used."
        )
