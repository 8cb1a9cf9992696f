"""What each re-ranker gains in exposure and loses in accuracy."""

import pandas as pd

from recaudit.compute.seeds import round_seed
from recaudit.config.remedies import Remedies, Rerank
from recaudit.data.dataset import Dataset
from recaudit.measures.accuracy import accuracy
from recaudit.measures.collector import COLUMNS, Collector
from recaudit.measures.concentration import SPREAD
from recaudit.recommenders.rerank import rerank
from recaudit.recommenders.system import System
from recaudit.studies.accuracy import HeldOut


def remedy_tables(
    system: System, data: Dataset, held_out: HeldOut, remedies: Remedies, measure: Collector, k: int, seed: int
) -> dict[str, pd.DataFrame]:
    """For each method and strength, the measures of the re-ranked lists and the held-out accuracy.

    Both are of the same kind of list: as served, or else without heard items, since no other can be tested.
    A re-ranker that the recommender has of its own is left out: these take its place.
    """
    # This fit is used up before the next is loaded, since a plug-in may keep its state in a global.
    tested = held_out.model.recommend(held_out.data.plays, remedies.candidates, False, held_out.seed)
    known = system.view(data)
    model = held_out.model if system.settings.is_served else system.nth_fit(known, seed)
    candidates = model.recommend(known.plays, remedies.candidates, False, round_seed(seed))
    summaries, rows = [], []
    for name, method in {str(method): method for method in remedies.methods}.items():
        for strength in sorted({0.0, *remedies.strengths}):
            remedy = Rerank(method=method, strength=strength)
            measured = measure(
                data, rerank(candidates, remedy, known, k, round_seed(seed)).for_all(len(data.log.users))
            )
            rows += [(name, strength, *row) for row in measured.rows]
            summaries.append(
                {"method": name, "strength": strength, "candidates": candidates.lengths.max()}
                | {figure: measured.overall[figure] for figure in SPREAD}
                | {"style_miscalibration": measured.overall.get("style_miscalibration", 0.0)}
                | accuracy(rerank(tested, remedy, held_out.data, k, held_out.seed), held_out.relevant, k)
            )
    return {
        "remedies": pd.DataFrame(summaries),
        "remedy_measures": pd.DataFrame(rows, columns=["method", "strength", *COLUMNS]),
    }
