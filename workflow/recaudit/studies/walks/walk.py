"""New users against a fixed model: the real-data twin of the paradox's Figure 2."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from recaudit.compute.seeds import derive
from recaudit.data.slates import Slates
from recaudit.data.utility import Utility
from recaudit.recommenders.model import Model

Server = Callable[[csr_array, int], Slates]  # from the walkers' histories and a seed
WAYS = ("blind", "choosing")


def folded(model: Model, trained_on: csr_array, k: int, typical_plays: float | None) -> Server:
    """A walker plays each of their items a typical number of times."""
    fold_in, plays = model.fold_in(trained_on), np.float32(typical_plays or 1)
    return lambda histories, seed: fold_in(histories * plays).recommend(histories, k, False, seed)


def walk(
    slates: Server, walkers: Utility, start_styles: np.ndarray, way: str, steps: int, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Per step, each walker's style shares of the slate and of the one item taken.

    A walk starts from one item of its start style, drawn by its share of that style.
    """
    n_items, n_styles = walkers.of_item.shape
    only_start = replace(walkers, of_user=np.eye(n_styles, dtype=np.float32)[start_styles])
    history = only_start.draw(1, derive(seed, "start"), distinct=True).matrix(n_items)
    for step in range(steps):
        shown = slates(history, derive(seed, "slate", step))
        taken = shown.pick(walkers.of(shown) if way == "choosing" else None, 1, derive(seed, "choice", step))
        yield walkers.shares(shown), walkers.shares(taken)
        history = history + taken.matrix(n_items)
