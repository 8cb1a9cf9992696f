"""Loading, the paradox, and what metrics, choosing and re-ranking add to a round."""

import sys

import numpy as np
from recaudit import Audit
from recaudit.config.load import parse
from recaudit.config.paradox import FIGURE2
from recaudit.config.remedies import METHODS, Rerank
from recaudit.measures.collector import Collector
from recaudit.recommenders.als.model import fit_als
from recaudit.recommenders.kinds.als import PaperAls
from recaudit.recommenders.rerank import rerank
from recaudit.studies.loop.record import Record
from recaudit.studies.paradox.world import simulate
from recaudit.users.models import USERS

from benchmarks.bench import process, timed
from tests import plain_paradox

WITH_RECAUDIT = """
import sys, pathlib
from recaudit.config.dataset import Filter, Synthetic
from recaudit.data.log import build_log
from recaudit.data.sources.taste_profile import interactions
thresholds = Filter(min_item_users=31, min_user_items=31)
log, _ = build_log(interactions(Synthetic(source="synthetic"), pathlib.Path(sys.argv[1])), thresholds)
assert [*log.plays.shape, log.plays.nnz] == list(map(int, sys.argv[2:]))
"""
# Converting to categories afterwards is several times as fast as asking read_table for them.
WITH_PANDAS = """
import sys, pandas as pd
log = pd.read_table(sys.argv[1], names=["user", "item", "plays"], dtype={"plays": "int32"})
log = log.astype({"user": "category", "item": "category"})
log = log[log.groupby("item", observed=True)["plays"].transform("size") > 30]
log = log[log.groupby("user", observed=True)["plays"].transform("size") > 30]
assert [log["user"].nunique(), log["item"].nunique(), len(log)] == list(map(int, sys.argv[2:]))
"""


def loading(bench):
    """Triplets to the filtered log, each side in a process of its own: the median of three turns."""
    plays, triplets = bench.dataset.log.plays, bench.folder / "resources/synthetic/bench/train_triplets.txt"
    sides = ((WITH_RECAUDIT, triplets.parent), (WITH_PANDAS, triplets))
    turns = [[process(sys.executable, "-c", *side, *plays.shape, plays.nnz) for side in sides] for _ in range(3)]
    (ours, our_memory), (theirs, their_memory) = np.median(turns, axis=0)
    check = f"same counts; {our_memory:.2f} GB against {their_memory:.1f} GB"
    bench.report("triplets to the filtered log", ours, "pandas", theirs, check)


def paradox(bench):
    """One world. The two use their random numbers differently, so the plain one must lie among ours."""
    simulate(FIGURE2, 0, [0])
    seconds, worlds = timed(simulate, FIGURE2, 0, range(40))
    theirs, plain = timed(plain_paradox.world, FIGURE2, np.random.default_rng(0))
    ours = worlds["recommended_pct"].to_numpy().reshape(40, *plain.shape[1:]).mean(axis=3)
    apart = np.abs((plain[0].mean(axis=2) - ours.mean(axis=0)) / np.maximum(ours.std(axis=0), 0.1)).max()
    check = f"all 50 mean shares within {apart:.1f} standard deviations of our worlds"
    bench.report("one paradox world", seconds / 40, "NumPy", theirs, check, apart < 5)


def additions(bench):
    """As fractions of a plain training or round. Each runs once before, to compile it."""
    data, plays = bench.dataset, bench.dataset.plays
    fit_als(PaperAls(), plays[:200], 0)
    training, model = timed(fit_als, PaperAls(), plays, 0)

    def again(function, *args):
        function(*args)
        return timed(function, *args)

    ranking, shown = again(model.recommend, plays, 10, True, 0)
    record = Record(data, Collector())
    measuring, _ = again(record.add, 1, data, shown, shown)
    whole = training + ranking + measuring
    print(f"Training {training:.2f} s, top 10 {ranking:.2f} s, the loop's measures {measuring:.2f} s")
    seconds, _ = again(
        Audit(parse({"dataset": {"source": "synthetic"}})).measure_exposure, data, {"als": (shown, None)}, {}, {}
    )
    print(f"All exposure metrics: {seconds:.2f} s, {seconds / training:.0%} of a training")
    for name, users in USERS.items():
        seconds, _ = again(lambda users=users: record.add(1, data, shown, users.choose(data, shown, 3, 0)))
        print(f"{name} users: +{seconds - measuring:.2f} s, {(seconds - measuring) / whole:.1%} of a round")
    search, candidates = timed(model.recommend, plays, 100, True, 0)
    print(f"100 candidates for all users: {search:.2f} s")
    for method in METHODS:
        seconds, _ = again(rerank, candidates, Rerank(method=method), data, 10, 0)
        print(f"{method} re-ranking: +{seconds:.2f} s, {seconds / whole:.1%} of a round")
