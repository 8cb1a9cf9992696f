"""Remedies: choose k of a user's n candidates by (1 − strength) × relevance + strength × a bonus.

Relevance falls evenly from 1 to 1/n down the candidate list, so any recommender can be wrapped,
whatever the scale of its scores.
"""

import numpy as np
from scipy.sparse import csr_array

from recaudit.compute.kernel import inline, kernel
from recaudit.compute.seeds import generator
from recaudit.compute.threads import map_blocks, row_blocks
from recaudit.config.code import Code
from recaudit.config.remedies import Rerank
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.data.tastes import SMOOTHING
from recaudit.plugins.reranker import own_choice


def rerank(candidates: Slates, settings: Rerank, data: Dataset, k: int, seed: int) -> Slates:
    """Served candidates fill the slots that were served."""
    rows, lengths = np.empty((len(candidates.lengths), k), np.int32), np.minimum(candidates.lengths, k)
    if not settings.strength or settings.method == "popularity":  # at strength 0, all keep the order
        penalise_popularity(candidates, data.item_listeners, settings.strength, rows)
    elif isinstance(settings.method, Code):
        chosen = own_choice(settings.method, data, candidates, k, settings.strength, seed)
        lengths = chosen.lengths
        rows[np.arange(k) < lengths[:, None]] = chosen.items
    elif settings.method == "calibration":
        calibrate(candidates, data.tastes.membership, data.tastes.history, settings.strength, rows)
    else:
        credit, order = data.catalogue.credit, generator(seed, "providers").permutation(len(rows))
        providers = (credit.indptr, credit.indices, credit.data)
        _lift_providers(candidates.indptr, candidates.items, providers, order, settings.strength, rows)
    slates = Slates.from_rows(rows, lengths)
    return slates if candidates.given_ranks is None else slates.in_slots_of(candidates.where(candidates.ranks <= k))


def penalise_popularity(candidates: Slates, audience: np.ndarray, strength: float, rows: np.ndarray) -> None:
    """The bonus is 1 − ln(1 + listeners) / ln(1 + the most listeners of any item)."""
    bonus = 1 - np.log1p(audience) / np.log1p(audience.max())
    map_blocks(
        lambda users: _by_bonus(candidates.indptr[users.start :], candidates.items, bonus, strength, rows[users]),
        row_blocks(len(rows), 8192),
    )


def calibrate(
    candidates: Slates, membership: np.ndarray, history: np.ndarray, strength: float, rows: np.ndarray
) -> None:
    """After Steck (2018): add, one at a time, the item that maximises
    (1 − strength) × the list's summed relevance − strength × KL(history ‖ the list's styles).

    Relevance is divided by k, so that a list's sum is at most 1 and the two terms have like sizes.
    """
    # Items with the same mix of styles change the KL alike, so it is computed once per mix.
    packed = np.packbits(membership > 0, axis=1)
    _, first, mix_of = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    mixes = csr_array(membership[first])
    styles = (mix_of.astype(np.int32), mixes.indptr, mixes.indices, mixes.data)

    def work(users: slice) -> None:
        indptr = candidates.indptr[users.start :]
        _calibrate(indptr, candidates.items, *styles, history[users], strength, rows[users])

    map_blocks(work, row_blocks(len(rows), 8192))


@inline
def _relevance(position: int, count: int) -> float:
    return 1 - position * (1 / count)


@inline
def _offer(row: np.ndarray, values: np.ndarray, seen: int, item: int, value: float) -> None:
    """Insert into a row that is sorted by value. Among equals, the recommender's order stands."""
    at = min(seen, len(row))
    while at > 0 and values[at - 1] < value:
        if at < len(row):
            row[at], values[at] = row[at - 1], values[at - 1]
        at -= 1
    if at < len(row):
        row[at], values[at] = item, value


@kernel
def _by_bonus(indptr: np.ndarray, items: np.ndarray, bonus: np.ndarray, strength: float, rows: np.ndarray) -> None:
    values = np.empty(rows.shape[1])
    for user in range(len(rows)):
        row, start, count = rows[user], indptr[user], indptr[user + 1] - indptr[user]
        for at in range(count):
            item = items[start + at]
            _offer(row, values, at, item, (1 - strength) * _relevance(at, count) + strength * bonus[item])


@kernel
def _lift_providers(
    indptr: np.ndarray,
    items: np.ndarray,
    credit: tuple[np.ndarray, ...],
    order: np.ndarray,
    strength: float,
    rows: np.ndarray,
) -> None:
    """Users are served in a seeded order. The bonus is 1 / (1 + slots so far / an equal share so far).

    It is 1 for a provider who has had nothing and 1/2 at an equal share. An item has the mean of its providers', or 0.
    """
    (starts, artists, parts), k = credit, rows.shape[1]
    slots, values, given = np.zeros(artists.max() + 1), np.empty(k), 0
    for user in order:
        row, start, count = rows[user], indptr[user], indptr[user + 1] - indptr[user]
        equal = (given + k) / len(slots)
        for at in range(count):
            item, bonus = items[start + at], 0.0
            for entry in range(starts[item], starts[item + 1]):
                bonus += parts[entry] * equal / (equal + slots[artists[entry]])
            _offer(row, values, at, item, (1 - strength) * _relevance(at, count) + strength * bonus)
        for at in range(min(count, k)):
            for entry in range(starts[row[at]], starts[row[at] + 1]):
                slots[artists[entry]] += parts[entry]
            given += 1


@kernel
def _calibrate(
    indptr: np.ndarray,
    items: np.ndarray,
    mix_of: np.ndarray,
    mix_indptr: np.ndarray,
    mix_styles: np.ndarray,
    mix_parts: np.ndarray,
    history: np.ndarray,
    strength: float,
    rows: np.ndarray,
) -> None:
    k, longest = rows.shape[1], np.diff(indptr[: len(rows) + 1]).max()
    listed = np.empty(history.shape[1])
    # Only the best remaining candidate of each mix can win: `first` holds it, and `after` the next one.
    first, after = np.full(len(mix_indptr), -1), np.empty(longest, np.int64)
    present = np.empty(longest + 1, np.int64)
    for user in range(len(rows)):
        start, count, n_present = indptr[user], indptr[user + 1] - indptr[user], 0
        for at in range(count - 1, -1, -1):
            mix = mix_of[items[start + at]]
            present[n_present] = mix
            n_present += first[mix] < 0
            after[at], first[mix] = first[mix], at
        listed[:] = 0
        for turn in range(min(count, k)):
            best, best_value, best_at = -1, -np.inf, count
            floor = SMOOTHING / (1 - SMOOTHING) * (turn + 1)
            for candidate in range(n_present):
                mix = present[candidate]
                at = first[mix]
                if at < 0:
                    continue
                gain = 0.0  # the fall in KL, up to a term that all candidates share
                for entry in range(mix_indptr[mix], mix_indptr[mix + 1]):
                    style = mix_styles[entry]
                    wanted = history[user, style]
                    if wanted > 0:
                        gain += wanted * np.log(1 + mix_parts[entry] / (listed[style] + floor * wanted))
                value = (1 - strength) * _relevance(at, count) / k + strength * gain
                if value > best_value or (value == best_value and at < best_at):
                    best, best_value, best_at = mix, value, at
            rows[user, turn], first[best] = items[start + best_at], after[best_at]
            for entry in range(mix_indptr[best], mix_indptr[best + 1]):
                listed[mix_styles[entry]] += mix_parts[entry]
        for candidate in range(n_present):
            first[present[candidate]] = -1
