"""One world: the burn-in, and the walks of both simulations."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from recaudit.compute.choice import pick
from recaudit.compute.kernel import inline, kernel
from recaudit.compute.seeds import generator
from recaudit.config.paradox import Population
from recaudit.data.utility import Utility
from recaudit.studies.paradox.neighbours import Platform, empty_platform, recommend
from recaudit.studies.paradox.utility import topic_of, utility

# From walkers, their start topics and whether they choose, to the summed shares of each
# start topic × step × topic: in the slates, and among the items taken.
Walker = Callable[[np.ndarray, np.ndarray, bool], np.ndarray]


def simulate(population: Population, seed: int, worlds: Iterable[int]) -> pd.DataFrame:
    """The shares in each of these worlds. World n has the same seed in every scenario."""
    utilities = utility(population)
    return pd.concat([_one_world(population, utilities, seed, world) for world in worlds], ignore_index=True)


def burn_in(population: Population, utilities: Utility, rng: np.random.Generator) -> Platform:
    platform = empty_platform(population)
    rounds = np.minimum(rng.poisson(population.interactions, population.users), sum(population.eta))
    _burn_in(platform, utilities.of_user, topic_of(population), rounds, rng)
    return platform


def _one_world(population: Population, utilities: Utility, seed: int, world: int) -> pd.DataFrame:
    rng, topics = generator(seed, "world", world), topic_of(population)
    platform, eta = burn_in(population, utilities, rng), np.array(population.eta)

    def walker(users: np.ndarray, start: np.ndarray, choosing: bool) -> np.ndarray:
        first_items = (np.cumsum(eta) - eta)[start] + rng.integers(eta[start])
        weights = utilities.of_user if choosing else np.ones_like(utilities.of_user)
        return _walks(platform, weights, topics, users, first_items, population.steps, rng)

    return both_simulations(population, utilities, walker, rng).assign(world=world)


def both_simulations(
    population: Population, utilities: Utility, walker: Walker, rng: np.random.Generator
) -> pd.DataFrame:
    """Simulation 1 starts anyone anywhere, and follows blindly. In 2, users start at their best topic and choose."""
    names, relative = np.array(population.topics), utilities.relative()
    blind = np.repeat(np.arange(len(names)), population.blind_walks)
    choosers = rng.integers(population.users, size=population.choosing_walks)
    plans = {
        1: (rng.integers(population.users, size=len(blind)), blind),
        2: (choosers, utilities.of_user[choosers].argmax(axis=1)),
    }
    tables = []
    for simulation, (users, starts) in plans.items():
        shown, taken = walker(users, starts, simulation == 2)
        walks, summed_utility = np.bincount(starts, minlength=len(names)), np.zeros((len(names), len(names)))
        np.add.at(summed_utility, starts, relative[users])
        start, step, topic = np.nonzero(np.broadcast_to(walks[:, None, None], shown.shape))
        table = {
            "simulation": simulation,
            "start_topic": names[start],
            "step": step + 1,
            "topic": names[topic],
            "walks": walks[start],
            "recommended_pct": 100 * shown[start, step, topic] / walks[start],
            "chosen_pct": 100 * taken[start, step, topic] / walks[start],
            "relative_utility_pct": 100 * summed_utility[start, topic] / walks[start],
        }
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)


@inline
def _take(
    platform: Platform, length: int, taste: np.ndarray, topic: np.ndarray, weights: np.ndarray, chance: float
) -> int:
    for at in range(length):
        weights[at] = taste[topic[platform.slate[at]]]
    return platform.slate[pick(weights, length, chance)]


@inline
def _add_listeners(overlap: np.ndarray, listeners: np.ndarray) -> None:
    for other in range(len(overlap)):
        overlap[other] += listeners[other]


@kernel
def _burn_in(
    platform: Platform, tastes: np.ndarray, topic: np.ndarray, rounds: np.ndarray, rng: np.random.Generator
) -> None:
    """Overlaps between users are kept up to date, so no cosine is computed from the rows."""
    n_users, weights = len(rounds), np.empty(len(platform.slate))
    overlaps, done = np.zeros((n_users, len(platform.sizes)), np.uint16), np.zeros(n_users, np.int64)
    audience, audience_size = np.empty((len(topic), n_users), np.uint16), np.zeros(len(topic), np.int64)
    waiting = np.flatnonzero(rounds)
    left = len(waiting)
    while left > 0:
        at = int(rng.random() * left)
        user = waiting[at]
        length = recommend(platform, user, platform.by_user[user], done[user], overlaps[user], rng)
        item = _take(platform, length, tastes[user], topic, weights, rng.random())
        _add_listeners(overlaps[user], platform.by_item[item])
        for listener in range(audience_size[item]):
            overlaps[audience[item, listener], user] += 1
        audience[item, audience_size[item]] = user
        audience_size[item] += 1
        platform.by_user[user, item] = platform.by_item[item, user] = 1
        done[user] += 1
        platform.sizes[user] = done[user]
        if done[user] == rounds[user]:
            left -= 1
            waiting[at] = waiting[left]


@kernel
def _walks(
    platform: Platform,
    tastes: np.ndarray,
    topic: np.ndarray,
    users: np.ndarray,
    first_items: np.ndarray,
    steps: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """A walker's history is kept apart and nobody is their own neighbour: as if their row were erased and restored."""
    shares = np.zeros((2, tastes.shape[1], steps, tastes.shape[1]))
    consumed, overlap = np.empty(len(platform.scores), np.uint8), np.empty(len(platform.sizes), np.uint16)
    weights = np.empty(len(platform.slate))
    for walk in range(len(users)):
        user, item = users[walk], first_items[walk]
        start = topic[item]
        consumed[:] = 0
        overlap[:] = 0
        for step in range(steps):
            consumed[item] = 1
            _add_listeners(overlap, platform.by_item[item])
            length = recommend(platform, user, consumed, step + 1, overlap, rng)
            for at in range(length):
                shares[0, start, step, topic[platform.slate[at]]] += 1 / length
            item = _take(platform, length, tastes[user], topic, weights, rng.random())
            shares[1, start, step, topic[item]] += 1
    return shares
