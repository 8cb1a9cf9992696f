"""A round of the loop, its training and its top-k, beside implicit and irspack."""

from unittest import mock

import numpy as np
from implicit.cpu._als import calculate_loss
from implicit.cpu.als import AlternatingLeastSquares as Stock
from recaudit import Audit
from recaudit.compute.seeds import round_seed
from recaudit.compute.threads import thread_count
from recaudit.config.feedback import Run
from recaudit.config.load import parse
from recaudit.recommenders.als import model as als
from recaudit.recommenders.kinds.als import PaperAls
from recaudit.recommenders.ranking.topk import pruned_search
from recaudit.recommenders.system import System
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from benchmarks.bench import PAPER, timed

SEED = round_seed(0)


def stock_fit(plays, factors, seed=SEED):
    with threadpool_limits(1, "blas"):  # as implicit asks; it runs its own threads
        model = Stock(factors, 0.01, iterations=15, num_threads=thread_count(), random_state=seed)
        seconds, _ = timed(model.fit, csr_matrix(plays), show_progress=False)
    return seconds, model


def stock_lists(model, plays, k, repeats):
    """With whichever BLAS thread count is faster on a trial."""
    users, matrix = np.arange(plays.shape[0]), csr_matrix(plays)

    def recommend(count, threads):
        with threadpool_limits(threads, "blas"):
            return timed(model.recommend, users[:count], matrix[:count], k, not repeats)

    seconds, (items, _) = recommend(None, min({1, thread_count()}, key=lambda threads: recommend(3000, threads)[0]))
    return seconds, items


def overlap(lists, items):
    ours = lists.items.reshape(items.shape)
    return np.mean([len(set(a) & set(b)) for a, b in zip(ours.tolist(), items.tolist(), strict=True)]) / items.shape[1]


def run_rounds(data, rounds, taken=None, factors=64, k=10, repeats=True):
    """Returns what has been taken."""
    model = PaperAls(factors=factors, repeats=repeats)
    run = Run(model=model, users="accept-all", picks=k, plays_added=1, frozen=False, k=k)
    audit = Audit(parse({"dataset": {"source": "synthetic"}}))
    return audit.run_rounds({"paper": run}, System("als", model), data, 1, rounds, taken or {})[1]


def our_round(data, factors=64, number=1, **options):
    """Seconds for a whole round through the loop itself, and the model that it fitted."""
    models, fit = [], als.fit_als
    fit(PaperAls(factors=factors), data.plays[:200], 0)  # compiles the kernel for this width
    with mock.patch.object(als, "fit_als", lambda *args: models.append(fit(*args)) or models[-1]):
        seconds, _ = timed(run_rounds, data, [number], factors=factors, **options)
    return seconds, models[0]


def compare(bench, work, ours, model, plays, k=10, repeats=True, fitted=None, least_overlap=0.95, seed=SEED):
    """Report `ours` seconds beside implicit's fit and recommend. Returns those two."""
    fit, stock = fitted or stock_fit(plays, model.settings.factors, seed)
    ranking, items = stock_lists(stock, plays, k, repeats)
    lists, scored = pruned_search(model.user_factors, model.item_factors, plays, k, repeats, SEED)
    losses = [
        calculate_loss(csr_matrix(plays), *map(np.ascontiguousarray, (m.user_factors, m.item_factors)), 0.01)
        for m in (model, stock)
    ]
    same, apart = overlap(lists, items), abs(losses[0] / losses[1] - 1)
    check = f"loss within {apart:.0e}, {same:.2%} of items the same, {scored:.1%} of pairs scored"
    bench.report(work, ours, "implicit", fit + ranking, check, apart < 0.02 and same > least_overlap)
    return (fit, stock), (ranking, items)


def paper(bench):
    """The paper's round as a Snakemake job (the median of three), its top 10 alone, and k = 100.

    It is round 2, since round 1 takes the audit's fit. The peer gets the same grown log.
    """
    data, seed, job = bench.dataset, round_seed(0, 1, 2), "results/bench/work/feedback/paper/1/2-2.zip"
    second = {"number": 2, "taken": run_rounds(data, [1])}
    plays, (_, model) = data.plays + second["taken"]["paper"]["counts"], our_round(data, **second)
    bench.snakemake(first := job.replace("2-2", "1-1"), **PAPER)
    seconds = np.median([bench.snakemake("--force", job, **PAPER)[0] for _ in range(3)])
    for file in (first, job):
        (bench.folder / file).unlink()
    fitted, (ranking, items) = compare(bench, "one round, as a workflow job", seconds, model, plays, seed=seed)
    top_k(bench, "top 10 for all users", fitted[1], plays, (ranking, items))
    compare(bench, "one round, k = 100", *our_round(data, k=100, **second), plays, k=100, fitted=fitted)


def top_k(bench, work, stock, plays, answer=None):
    ranking, items = answer or stock_lists(stock, plays, 10, True)
    seconds, (lists, scored) = timed(pruned_search, stock.user_factors, stock.item_factors, plays, 10, True, SEED)
    same = overlap(lists, items)
    bench.report(work, seconds, "implicit", ranking, f"{same:.3%} the same, {scored:.1%} scored", same > 0.999)


def unprunable(bench):
    """Top 10 from random factors."""
    plays, rng = bench.dataset.log.plays, np.random.default_rng(0)
    with threadpool_limits(1, "blas"):
        stock = Stock(64, num_threads=thread_count())
    stock.user_factors, stock.item_factors = (rng.standard_normal((n, 64), np.float32) for n in plays.shape)
    top_k(bench, "top 10, random factors", stock, plays)


def training(bench):
    """Beside irspack's iALS, whose confidence is 1 + plays: a slightly different model at the same cost."""
    from irspack import IALSRecommender

    plays = bench.dataset.plays
    als.fit_als(PaperAls(), plays[:200], 0)
    seconds, model = timed(als.fit_als, PaperAls(), plays, SEED)
    options = {"alpha0": 1.0, "reg": 0.01, "nu": 0, "max_cg_steps": 3, "train_epochs": 15}
    peer = IALSRecommender(csr_matrix(plays), 64, solver_type="CG", n_threads=thread_count(), **options)
    peer.start_learning()
    theirs, _ = timed(lambda: [peer.run_epoch() for _ in range(15)])
    sample = np.arange(0, plays.shape[0], 100)
    rows, columns = plays[sample].nonzero()
    fits = [
        np.einsum("ij,ij->i", users[sample[rows]], items[columns])
        for users, items in (
            (model.user_factors, model.item_factors),
            (peer.get_user_embedding(), peer.get_item_embedding()),
        )
    ]
    alike = np.corrcoef(*fits)[0, 1]
    bench.report(
        "training", seconds, "irspack", theirs, f"scores correlate at {alike:.2f} (other start values)", alike > 0.8
    )


def with_factors(factors):
    def section(bench):
        plays = bench.dataset.log.plays
        compare(bench, f"one round, {factors} factors", *our_round(bench.dataset, factors), plays)

    return section


def no_singles(bench):
    """Every count raised by 1, so that no entry can be skipped."""
    plays = bench.dataset.log.plays.copy()
    plays.data += 1
    compare(bench, "one round, no single plays", *our_round(bench.dataset.cut_to(plays)), plays)


def late_round(bench):
    """Round 30 of `unheard`, after really running the 29 before it."""
    before, taken = timed(run_rounds, bench.dataset, range(1, 30), repeats=False)
    plays = bench.dataset.plays + taken["paper"]["counts"]
    print(f"Rounds 1 to 29 of unheard: {before:.0f} s, and then {plays.nnz:,} rows")
    ours = our_round(bench.dataset, number=30, repeats=False, taken=taken)
    compare(bench, "round 30 of `unheard`", *ours, plays, repeats=False, seed=round_seed(0, 1, 30))


def real(bench):
    """Last.fm 2K and MovieLens small. Counts in the 100,000s make float32 ALS chaotic on the first."""
    for source in ("lastfm-2k", "movielens-small"):
        folder = {"folder": str(bench.real_data / source)} if bench.real_data else {}
        data = bench.load(source, dataset={"source": source} | folder)
        plays = data.plays
        ours = min((our_round(data) for _ in range(3)), key=lambda result: result[0])
        fitted = min((stock_fit(plays, 64) for _ in range(3)), key=lambda result: result[0])
        compare(bench, f"one round, {source}", *ours, plays, fitted=fitted, least_overlap=0.5)
