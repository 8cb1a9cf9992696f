"""Popularity bias. An item's popularity is the fraction of users who have heard it."""

import numpy as np

BANDS = ["head", "middle", "tail"]
USER_TYPES = ["niche", "middle", "mainstream"]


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


def lift_terms(base: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """One term per user, whose mean is (GAP_list − GAP_base) / GAP_base. A GAP is the mean over users of the mean
    popularity of their items (Abdollahpouri et al. 2019). The terms vary as the delta method has it for a ratio.

    With histories as the base this is `popularity_lift`, and with mirror lists `excess_popularity_lift`.
    """
    level = base.mean(dtype=np.float64)
    ratio = listed.mean(dtype=np.float64) / level
    return ratio - 1 + (listed - ratio * base) / level
