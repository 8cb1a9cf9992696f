"""An item's popularity is the fraction of users who have heard it. Items and users are grouped by it."""

import numpy as np

from recaudit.data.slates import Slates

BANDS = ["head", "middle", "tail"]
USER_TYPES = ["niche", "middle", "mainstream"]


class Popularity:
    def __init__(self, histories: Slates, listeners: np.ndarray, n_users: int) -> None:
        """Of the `n_users` who have a history."""
        self.of_item, self.band_of, self.n_users = listeners / n_users, item_bands(listeners), n_users
        # Items × 4. Their mean over some items is the mean popularity, and the shares of head, middle and tail.
        self.traits = np.column_stack([self.of_item, np.eye(len(BANDS))[self.band_of]]).astype(np.float32)
        self.of_histories = histories.means(self.traits)


def item_bands(listeners: np.ndarray) -> np.ndarray:
    """0, 1 or 2: the head holds the first 20% of all (user, item) pairs and the tail the last 20%
    (Abdollahpouri et al. 2021). Items with equal audiences share a band: the one in which they start.
    """
    audiences, level, counts = np.unique(-listeners, return_inverse=True, return_counts=True)
    pairs = -audiences * counts
    before = np.cumsum(pairs) - pairs
    return ((5 * before >= pairs.sum()) * 1 + (5 * before >= 4 * pairs.sum()))[level]


def user_types(mean_popularity: np.ndarray) -> np.ndarray:
    """0, 1 or 2: the lowest 20%, middle 60% and highest 20% of users by the mean popularity of their
    items (after Abdollahpouri et al. 2019, who rank by the share of popular items). Ties go to the middle.
    """
    low, high = np.quantile(mean_popularity, [0.2, 0.8])
    return (mean_popularity >= low) * 1 + (mean_popularity > high)
