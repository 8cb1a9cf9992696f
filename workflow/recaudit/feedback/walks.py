"""New users against a fixed model: the real-data twin of the paradox's Figure 2."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from recaudit.choice import Utility
from recaudit.feedback.users import Users
from recaudit.lists import Lists
from recaudit.recommenders.als import AlternatingLeastSquares
from recaudit.seeds import derive

Slates = Callable[[csr_array, int], Lists]  # from the walkers' histories and a seed
WAYS = {"blind": "random", "choosing": "utility"}


def folded_slates(model: AlternatingLeastSquares, trained_on: csr_array, k: int) -> Slates:
    """A walker plays each of their items a typical number of times."""
    refold, plays = model.folder(trained_on), np.float32(model.settings.typical_plays or 1)

    def slates(histories: csr_array, seed: int) -> Lists:
        refold(histories * plays)
        return model.recommend(histories, k, False, seed)

    return slates


def walk(
    slates: Slates, walkers: Utility, start_styles: np.ndarray, way: str, steps: int, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Per step, each walker's style shares of the slate and of the one item taken.

    A walk starts from one item of its start style, drawn by its share of that style.
    """
    n_items, n_styles = walkers.of_item.shape
    only_start = replace(walkers, of_user=np.eye(n_styles, dtype=np.float32)[start_styles])
    history = only_start.draw(1, derive(seed, "start"), distinct=True).matrix(n_items)
    respond = Users(walkers, history, picks=1).model(WAYS[way])
    for step in range(steps):
        shown = slates(history, derive(seed, "slate", step))
        taken = respond(shown, derive(seed, "choice", step))
        yield walkers.shares(shown), walkers.shares(taken)
        history = history + taken.matrix(n_items)
