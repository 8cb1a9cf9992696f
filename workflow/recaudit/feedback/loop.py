"""The feedback loop of Ferraro et al. (2019): recommend, add what users play, and retrain from scratch."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.config.feedback import Run
from recaudit.data.log import typical_count
from recaudit.feedback.measures import Measures
from recaudit.feedback.users import Users
from recaudit.recommenders.kinds import build, serve
from recaudit.recommenders.protocol import Context
from recaudit.seeds import derive, round_seed


def run_rounds(
    run: Run, plays: csr_array, context: Context, seed: int, replicate: int, rounds: Iterable[int], taken: csr_array
) -> tuple[dict[str, pd.DataFrame], csr_array]:
    """The measures of these rounds, and `taken` after them.

    `taken` counts how often each user has taken each item in earlier rounds. It is the loop's
    whole state, and holds whole numbers, so the split into jobs cannot change a result.
    """
    assert context.tastes and context.artist_of is not None
    respond = Users(context.tastes.utility, plays, run.picks).model(run.users)
    measures, model = Measures(plays, context.tastes, context.artist_of), build(run.model, context)
    # These lists never depend on what was played, so the log need not grow.
    deaf = run.model.kind in ("neutral", "random") and run.model.repeats and not run.model.rerank
    plays_added = plays_per_pick(run, plays)
    if run.frozen:
        model.fit(plays, round_seed(seed, replicate))
    # A frozen model is refolded in round 1 too, or the change of solver would pass for a trend.
    refold = model.folder(plays) if run.frozen else None
    for number in rounds:
        chance = round_seed(seed, replicate, number)
        log = _grown(plays, taken, plays_added)
        learnt_from = plays if run.stale else log
        if refold:
            refold(learnt_from)
        else:
            model.fit(learnt_from, chance)
        shown = serve(model, run.model, context, learnt_from, run.k, chance, heard=log)
        del log, learnt_from
        consumed = respond(shown, derive(chance, "users"))
        measures.record(number, shown, consumed)
        if not deaf:
            new = consumed.matrix(plays.shape[1])
            new.sum_duplicates()
            taken = taken + new
    return measures.tables(), taken


def plays_per_pick(run: Run, plays: csr_array) -> float:
    return run.plays_added or typical_count(plays)


def nothing_taken(plays: csr_array) -> csr_array:
    return csr_array(plays.shape, dtype=np.float32)


def _grown(plays: csr_array, taken: csr_array, plays_added: float) -> csr_array:
    if not taken.nnz:
        return plays
    return plays + (taken if plays_added == 1 else taken * np.float32(plays_added))
