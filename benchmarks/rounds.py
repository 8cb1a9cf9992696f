"""A round of the loop, its training and its top-k, beside implicit and irspack."""

import numpy as np
from implicit.cpu._als import calculate_loss
from implicit.cpu.als import AlternatingLeastSquares as Stock
from recaudit.compute.threads import thread_count
from recaudit.config.feedback import Run
from recaudit.config.recommenders import PaperAls
from recaudit.feedback import loop
from recaudit.recommenders.topk import pruned_search
from recaudit.seeds import round_seed
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from benchmarks.bench import PAPER, timed

SEED = round_seed(0)


def stock_fit(plays, factors):
    with threadpool_limits(1, "blas"):  # as implicit asks; it runs its own threads
        model = Stock(factors, 0.01, iterations=15, num_threads=thread_count(), random_state=SEED)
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


def our_round(plays, context, factors=64, k=10, repeats=True, taken=None, number=1):
    """Seconds for a whole round through the loop itself, and the model that it fitted."""
    run = Run(
        model=PaperAls(factors=factors, repeats=repeats), users="accept-all", picks=k, plays_added=1, frozen=False, k=k
    )
    models, build = [], loop.build
    loop.build = lambda *args: models.append(build(*args)) or models[-1]
    try:
        build(run.model, context).fit(plays[:200], 0)  # compiles the kernel for this width
        taken = loop.nothing_taken(plays) if taken is None else taken
        seconds, _ = timed(loop.run_rounds, run, plays, context, 0, 1, [number], taken)
    finally:
        loop.build = build
    return seconds, models[0]


def compare(bench, work, ours, model, plays, k=10, repeats=True, fitted=None, least_overlap=0.95):
    """Report `ours` seconds beside implicit's fit and recommend. Returns those two."""
    fit, stock = fitted or stock_fit(plays, model.settings.factors)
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
    """The paper's round as a Snakemake job (the median of three), its top 10 alone, and k = 100."""
    plays, job = bench.dataset.log.plays, "results/bench/work/feedback/paper/1/1-1.zip"
    _, model = our_round(plays, bench.context)
    seconds = np.median([bench.snakemake("--force", job, **PAPER)[0] for _ in range(3)])
    (bench.folder / job).unlink()
    fitted, (ranking, items) = compare(bench, "one round, as a workflow job", seconds, model, plays)
    top_k(bench, "top 10 for all users", fitted[1], plays, (ranking, items))
    compare(bench, "one round, k = 100", *our_round(plays, bench.context, k=100), plays, k=100, fitted=fitted)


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

    plays, model = bench.dataset.log.plays, loop.build(PaperAls(), None)
    model.fit(plays[:200], 0)
    seconds, _ = timed(model.fit, plays, SEED)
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
        compare(bench, f"one round, {factors} factors", *our_round(plays, bench.context, factors), plays)

    return section


def no_singles(bench):
    """Every count raised by 1, so that no entry can be skipped."""
    plays = bench.dataset.log.plays.copy()
    plays.data += 1
    compare(bench, "one round, no single plays", *our_round(plays, bench.context), plays)


def late_round(bench):
    """Round 30 of `unheard`, after really running the 29 before it."""
    plays = bench.dataset.log.plays
    run = Run(model=PaperAls(repeats=False), users="accept-all", picks=10, plays_added=1, frozen=False, k=10)
    before, (_, taken) = timed(
        loop.run_rounds, run, plays, bench.context, 0, 1, range(1, 30), loop.nothing_taken(plays)
    )
    print(f"Rounds 1 to 29 of unheard: {before:.0f} s, and then {plays.nnz + taken.nnz:,} rows")
    ours = our_round(plays, bench.context, repeats=False, taken=taken)
    compare(bench, "round 30 of `unheard`", *ours, plays + taken, repeats=False)


def real(bench):
    """Last.fm 2K and MovieLens small. Counts in the 100,000s make float32 ALS chaotic on the first."""
    from recaudit.recommenders.protocol import Context

    for source in ("lastfm-2k", "movielens-small"):
        folder = {"folder": str(bench.real_data / source)} if bench.real_data else {}
        data = bench.load(source, dataset={"source": source} | folder)
        plays, context = data.log.plays, Context(data.log, data.tastes, data.catalogue.artist_of)
        ours = min((our_round(plays, context) for _ in range(3)), key=lambda result: result[0])
        fitted = min((stock_fit(plays, 64) for _ in range(3)), key=lambda result: result[0])
        compare(bench, f"one round, {source}", *ours, plays, fitted=fitted, least_overlap=0.5)
