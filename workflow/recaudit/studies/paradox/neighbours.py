"""Equation 2: the user-to-user collaborative filter, and its slates."""

from typing import NamedTuple

import numpy as np

from recaudit.compute.kernel import inline
from recaudit.config.paradox import Population
from recaudit.studies.paradox.largest import BARRED, Scratch, largest, padded, scratch


class Platform(NamedTuple):
    """The matrix S and working space. Rows are padded for `largest`."""

    by_user: np.ndarray  # S
    by_item: np.ndarray  # Sᵀ
    sizes: np.ndarray  # items per user, but at least 1
    closeness: np.ndarray
    scores: np.ndarray
    neighbours: np.ndarray
    slate: np.ndarray
    work: Scratch


def empty_platform(population: Population) -> Platform:
    users, items = population.users, sum(population.eta)
    return Platform(
        by_user=np.zeros((users, padded(items)), np.uint8),
        by_item=np.zeros((items, padded(users)), np.uint8),
        sizes=np.ones(padded(users), np.float32),
        closeness=np.empty(padded(users), np.float32),
        scores=np.empty(padded(items), np.int32),
        neighbours=np.empty(population.w + 1, np.int32),
        slate=np.empty(population.v + 1, np.int32),
        work=scratch(max(users, items)),
    )


@inline
def recommend(
    platform: Platform, user: int, consumed: np.ndarray, count: int, overlap: np.ndarray, rng: np.random.Generator
) -> int:
    """Fill `platform.slate` for a user with these `count` items, and return its length.

    `overlap[k]` is the number of them that user k has too. With no history the slate is random.
    """
    scores, n_items = platform.scores, len(platform.by_item)
    scores[:] = 0
    if count > 0:
        _add_neighbours(platform, user, count, overlap, rng)
    for item in range(len(scores)):
        scores[item] = BARRED if (consumed[item] > 0) | (item >= n_items) else scores[item]
    return largest(scores, len(platform.slate) - 1, rng, platform.slate, platform.work)


@inline
def _add_neighbours(platform: Platform, user: int, count: int, overlap: np.ndarray, rng: np.random.Generator) -> None:
    """Scores are Equation 2 times a constant, as integers: so equal sums are equal in any order."""
    # cos² × count = overlap² / size. One division of whole numbers keeps equal cosines equal.
    closeness, sizes, scores = platform.closeness, platform.sizes, platform.scores
    for other in range(len(closeness)):
        closeness[other] = np.float32(overlap[other]) * np.float32(overlap[other]) / sizes[other]
    keys = closeness.view(np.int32)  # non-negative floats sort like their bits
    keys[user] = BARRED
    keys[len(platform.by_user) :] = BARRED
    found = largest(keys, len(platform.neighbours) - 1, rng, platform.neighbours, platform.work)
    strangers = True  # if nobody shares an item, the neighbours are random users, of equal weight
    for at in range(found):
        strangers &= keys[platform.neighbours[at]] == 0
    unit = 2.0**30 / found / np.sqrt(count)
    for at in range(found):
        k = np.uint64(platform.neighbours[at])
        weight = np.int32(1 if strangers else overlap[k] * int(unit / np.sqrt(np.float64(sizes[k]))))
        for item in range(len(scores)):
            scores[item] += np.int32(weight * platform.by_user[k, item])
