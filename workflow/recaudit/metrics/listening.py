"""The listening side of every comparison, computed once for all recommenders."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.data.dataset import Dataset
from recaudit.data.log import item_plays, listeners
from recaudit.lists import Lists
from recaudit.metrics.calibration import js_miscalibration, kl_miscalibration
from recaudit.metrics.concentration import users_reached
from recaudit.metrics.popularity import BANDS, USER_TYPES, item_bands, user_types

BY_TASTE = "taste for the popular"


class Listening:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.plays, self.catalogue = dataset, dataset.log.plays, dataset.catalogue
        self.artist_of, self.n_artists = self.catalogue.artist_of, len(self.catalogue.artists)
        self.item_listeners, self.item_plays = listeners(self.plays), item_plays(self.plays)
        self.band_of = item_bands(self.item_listeners)
        popularity = self.item_listeners / self.plays.shape[0]
        self._traits = np.column_stack([popularity, np.eye(len(BANDS))[self.band_of]]).astype(np.float32)
        ones = np.ones(self.plays.nnz, np.float32)
        # Users × 4: the mean popularity of their distinct items, and the shares of head, middle and tail.
        self.history_traits = self._mean_traits(
            csr_array((ones, self.plays.indices, self.plays.indptr), self.plays.shape)
        )

    @cached_property
    def artist_listeners(self) -> np.ndarray:
        return users_reached(self.plays, self.artist_of, self.n_artists)

    def traits(self, lists: Lists) -> np.ndarray:
        """As `history_traits`, of each user's list."""
        return self._mean_traits(lists.matrix(len(self.artist_of)))

    def per_user(self, lists: Lists) -> dict[str, np.ndarray]:
        """The mean popularity of each user's list, and how far the list is from their history."""
        traits, tastes = self.traits(lists), self.dataset.tastes
        measures = {
            "popularity": traits[:, 0],
            "popularity_miscalibration": js_miscalibration(self.history_traits[:, 1:], traits[:, 1:]),
        }
        if self.dataset.has_tags:
            measures["style_miscalibration"] = kl_miscalibration(tastes.history, tastes.utility.shares(lists))
        return measures

    @cached_property
    def user_groups(self) -> dict[str, pd.Categorical]:
        attributes = self.dataset.user_attributes
        groups = {BY_TASTE: pd.Categorical.from_codes(user_types(self.history_traits[:, 0]), USER_TYPES)}
        return groups | {
            f"user {name}" if name in ("all", BY_TASTE) else name: attributes[name].array for name in attributes
        }

    def by_artist(self, amounts: np.ndarray) -> np.ndarray:
        return np.bincount(self.artist_of + 1, amounts, self.n_artists + 1)[1:]

    def _mean_traits(self, rows: csr_array) -> np.ndarray:
        return (rows @ self._traits) / np.maximum(np.diff(rows.indptr), 1).astype(np.float32)[:, None]
