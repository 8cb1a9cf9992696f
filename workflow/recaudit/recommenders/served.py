"""`kind: lists`: what a production system served."""

import numpy as np
from scipy.sparse import csr_array

from recaudit.data.dataset import Dataset
from recaudit.data.impressions import Impressions
from recaudit.data.log import positions
from recaudit.data.slates import Slates
from recaudit.data.tables.keys import known_from, no_match
from recaudit.data.tables.plays import read_interactions
from recaudit.recommenders.kinds.lists import Served
from recaudit.recommenders.model import Model


class ServedLists(Model):
    def __init__(self, settings: Served, setting: str, impressions: Impressions, data: Dataset) -> None:
        self.settings, self.setting, self.log = settings, setting, data.log
        self.systems, self.is_plain = impressions.within(data.log), impressions.is_plain

    def recommend(self, heard: csr_array, k: int, repeats: bool, seed: int) -> Slates:
        """Of one list for each user."""
        slates = self.systems[""]
        return slates.where(slates.ranks <= k)

    def record(self) -> dict[str, Slates]:
        return {} if self.is_plain else self.systems

    def outcomes(self) -> tuple[csr_array, float, str]:
        """The later plays of users with a history, over the audited items and further columns for unknown ones; the
        fraction of the rows whose user or item is unknown; and how the table was read.
        """
        assert self.settings.outcomes
        heard, (n_users, n_items) = self.log.heard or self.log, self.log.plays.shape
        rows = read_interactions(self.settings.outcomes, setting=f"{self.setting}.outcomes", known=known_from(heard))
        users, items = positions(heard.users, rows.users), positions(self.log.items, rows.items)
        keep = (users >= 0) & (rows.plays > 0)
        if not (items[keep] >= 0).any():
            raise no_match(self.settings.outcomes.label, rows.users[0], rows.items[0], heard)
        items = np.where(items >= 0, items, rows.items.codes.astype(np.int32) + n_items)
        shape, known = (n_users, n_items + len(rows.items.categories)), (users >= 0) & (items < n_items)
        return csr_array((rows.plays[keep], (users[keep], items[keep])), shape), 1 - known.mean(), rows.note
