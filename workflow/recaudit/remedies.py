"""What each re-ranker gains in exposure and loses in accuracy."""

import pandas as pd
from scipy.sparse import csr_array

from recaudit.config.audit import Accuracy
from recaudit.config.recommenders import Recommender, Remedies, Rerank
from recaudit.held_out import HeldOut
from recaudit.metrics.accuracy import accuracy
from recaudit.metrics.calibration import kl_miscalibration
from recaudit.metrics.concentration import summary
from recaudit.recommenders.kinds import build
from recaudit.recommenders.protocol import Context
from recaudit.recommenders.rerank import rerank
from recaudit.seeds import round_seed


def remedy_table(
    settings: Recommender, context: Context, plays: csr_array, test: Accuracy, remedies: Remedies, k: int, seed: int
) -> pd.DataFrame:
    """For each method and strength, the exposure of the re-ranked lists and the held-out accuracy.

    Both are of the same kind of list: as served, or else without heard items, since no other can be tested.
    A re-ranker that the recommender has of its own is left out: these take its place.
    """
    assert context.tastes and context.artist_of is not None
    held_out, model = HeldOut(settings, context, plays, test, seed), build(settings, context)
    count, seed = remedies.candidates, round_seed(seed)
    model.fit(plays, seed)
    candidates = model.recommend(plays, count, False, seed)
    tested = held_out.model.recommend(held_out.train, count, False, held_out.seed)
    rows = []
    for method in remedies.methods:
        for strength in sorted({0.0, *remedies.strengths}):
            remedy = Rerank(method=method, strength=strength)
            lists = rerank(candidates, remedy, context, plays, k, seed).among(plays.shape[1])
            unseen = rerank(tested, remedy, held_out.context, held_out.train, k, held_out.seed)
            off = kl_miscalibration(context.tastes.history, context.tastes.utility.shares(lists))
            rows.append(
                {"method": method, "strength": strength, "candidates": candidates.lengths.max()}
                | summary(lists, context.artist_of)
                | {"style_miscalibration": off[lists.lengths > 0].mean(dtype=float)}
                | accuracy(unseen, held_out.relevant, k)
            )
    return pd.DataFrame(rows)
