"""`kind: lists`: what a production system served."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.config.recommenders import Served
from recaudit.data.log import positions
from recaudit.data.reader import columns
from recaudit.data.reader.table import Table
from recaudit.data.sources.files import read_interactions
from recaudit.errors import AuditError
from recaudit.lists import Lists
from recaudit.recommenders.protocol import Context
from recaudit.seeds import generator


class ServedLists:
    """Lists are cut to k first. Rows with a user or item outside the audited log are then counted."""

    def __init__(self, settings: Served, context: Context) -> None:
        assert context.log
        self.settings, self.log = settings, context.log
        self.table = table = Table(settings, columns.LISTS, context.frames.get(settings.path))
        self.users, self.items = table.ids("user"), table.ids("item")
        self.positions = None
        self.all_items = self.log.items.append(self.items.categories.difference(self.log.items))
        if "rank" in table and (settings.score is None or settings.rank is not None):
            self.place = table.numbers("rank")
            if self.place.min() <= 1 and not (self.place % 1).any():  # they count from 0 or 1, so gaps are real
                self.positions = np.minimum(self.place + 1 - self.place.min(), 2**30).astype(np.int32)
            if settings.rank is None and not table.format.has_header and not self._gapless():
                key = table.request.key
                raise table.request.fail(f"is column 3 a rank or a score? Set {key('rank')} or {key('score')} to 3.")
            self._refuse_twice(self.place, "rank")
            if 2 * np.sum(zero := self.place == 0) < np.sum(self.place == 1):
                table.refuse(zero, "this rank is 0, but most lists start at 1. Count all lists from 0, or all from 1.")
        elif "score" in table:
            self.place = -table.numbers("score", signed=True)
        else:
            raise table.request.fail(f"it has no rank or score column. Set {table.request.key('rank')} or .score.")
        self._refuse_twice(self.items.codes, "item")

    def fit(self, plays: csr_array, seed: int) -> None:
        pass

    def recommend(self, plays: csr_array, k: int, repeats: bool, seed: int) -> Lists:
        """In the codes of `all_items`. Items from outside the log can be hits; `Lists.among` leaves them out."""
        by_id = np.lexsort((self.items.codes, self.users.codes))  # so that ties ignore the order of the rows
        ties = generator(seed, "ties").random(len(by_id))
        order = by_id[np.lexsort((ties, self.place[by_id], self.users.codes[by_id]))]
        ranks = Lists.from_pairs(self.users.codes[order], order, len(self.users.categories)).ranks
        ranks = ranks if self.positions is None else self.positions[order]
        if 2 * len(np.unique(self.users.codes[order[ranks <= k]])) < len(self.users.categories):
            raise self.table.request.fail(
                f"most users have no rank within k = {k}. Number each user's list from 1 or, if these are true "
                "positions, raise k."
            )
        users, items = (positions(self.log.users, self.users)[order], positions(self.all_items, self.items)[order])
        keep, steps = np.ones(len(order), bool), []
        for step, passes in {
            "read": True,
            f"cut to {k} per user": ranks <= k,
            "user is in the audited log": users >= 0,
            "item is in the audited log": items < len(self.log.items),
        }.items():
            keep &= passes
            left = (np.count_nonzero(np.bincount(c.codes[order[keep]])) for c in (self.users, self.items))
            steps.append((step, *left, keep.sum()))
        self.funnel = pd.DataFrame(steps, columns=["step", "users", "items", "rows"])
        if not keep.any():
            raise self._no_match(self.table.request.name, self.users, self.items)
        shown = (ranks <= k) & (users >= 0)
        return Lists.from_pairs(users[shown], items[shown], len(self.log.users), ranks[shown])

    def outcomes(self) -> tuple[csr_array, float]:
        """The later plays of audited users, over `all_items` and further columns for unknown items, and
        the fraction of the rows whose user or item is unknown.
        """
        assert self.settings.outcomes
        rows = read_interactions(self.settings.outcomes, setting="recommenders.<name>.outcomes")
        users, items = positions(self.log.users, rows.users), positions(self.all_items, rows.items)
        keep, n_users, n_items = (users >= 0) & (rows.plays > 0), len(self.log.users), len(self.all_items)
        if not (items[keep] >= 0).any():
            raise self._no_match(self.settings.outcomes.path, rows.users, rows.items)
        items = np.where(items >= 0, items, rows.items.codes.astype(np.int32) + n_items)
        shape, known = (n_users, n_items + len(rows.items.categories)), (users >= 0) & (items < n_items)
        return csr_array((rows.plays[keep], (users[keep], items[keep])), shape), 1 - known.mean()

    def _gapless(self) -> bool:
        lengths = np.bincount(self.users.codes)[self.users.codes]
        return self.positions is not None and bool((self.positions <= lengths).all())

    def _refuse_twice(self, values: np.ndarray, what: str) -> None:
        again = pd.DataFrame({"user": self.users.codes, what: values}).duplicated().to_numpy()
        self.table.refuse(again, f"this user has this {what} already. Keep one list per user.")

    def _no_match(self, name: str, users: pd.Categorical, items: pd.Categorical) -> AuditError:
        return AuditError(
            f"{name}: no row has both a user and an item of the audited plays. Its first row has user "
            f"{users[0]!r} and item {items[0]!r}; the plays have ids such as {self.log.users[0]!r} and "
            f"{self.log.items[0]!r}. Ids are compared as text; check which columns are used."
        )
