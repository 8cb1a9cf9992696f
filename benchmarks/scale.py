"""The whole workflow at full size, growth with the rows, and the machine's own limits."""

import shutil
import sys

import numpy as np
import pandas as pd
from recaudit.compute.threads import map_blocks, row_blocks
from recaudit.data.log import listeners
from recaudit.data.synthetic.listening import invent_listening
from recaudit.data.synthetic.music import invent_music
from scipy.sparse import csr_array, save_npz, vstack

from benchmarks.bench import process, timed

ONE_ROUND = """
import sys, time, numpy as np, pandas as pd, scipy.sparse
from benchmarks.rounds import run_rounds
from recaudit import Dataset
from recaudit.data.catalogue import Catalogue
from recaudit.data.log import Log
from recaudit.data.tastes import tastes_in
plays = scipy.sparse.load_npz(sys.argv[1])
users, items = (np.arange(count, dtype=np.int32) for count in plays.shape)  # 21 styles, and 7 items an artist
tastes = tastes_in(plays, list(map(str, range(21))), np.eye(21, dtype=np.float32)[items % 21])
tables = {"artist": items // 7}, {"artist_id": np.unique(items // 7)}, {"item": items}, {}
data = Dataset(Log(plays, pd.Index(users), pd.Index(items)), Catalogue(*map(pd.DataFrame, tables)), tastes)
start = time.perf_counter()
run_rounds(data, [1])
print(f"{plays.shape[0]:,} × {plays.shape[1]:,}, {plays.nnz:,} rows: {time.perf_counter() - start:.1f} s", end=", ")
"""


def workflow(bench):
    """From nothing to report.html, with the tuned model, 30 rounds of `paper` and the paradox."""
    results = bench.folder / "results" / "full"
    for folder in (results, bench.folder / "resources/synthetic/full"):
        shutil.rmtree(folder, ignore_errors=True)
    feedback = {"controls": False, "scenarios": {"paper": {"recommender": "als"}}}
    seconds, memory = bench.snakemake(name="full", feedback=feedback)
    size = sum(file.stat().st_size for file in results.rglob("*") if file.is_file())
    print(f"Whole workflow: {seconds / 60:.1f} min, largest job {memory:.2f} GB, results {size / 1e9:.2f} GB")
    print(f"report.html: {(results / 'report.html').stat().st_size / 1e6:.1f} MB")
    jobs = pd.concat(pd.read_table(file).assign(rule=file.stem.split("-")[0]) for file in results.glob("benchmarks/*"))
    print(jobs.groupby("rule").agg(jobs=("s", "size"), seconds_each=("s", "mean"), most_mb=("max_rss", "max")).round(1))


def growth(bench):
    """A round at a tenth, once and ten times the size. Users with under 31 items go first."""
    for users in (bench.users // 10, bench.users, bench.users * 10):
        rng, blocks = np.random.default_rng(0), []
        music = invent_music(users, rng)
        for user, song, plays in invent_listening(music, users, rng):
            rows = (user - user[0]).astype(np.int32)
            block = csr_array((plays.astype(np.float32), (rows, song)), (rows[-1] + 1, len(music.appeal)))
            blocks.append(block[np.diff(block.indptr) > 30])
        blocks = vstack(blocks, "csr")
        file = bench.folder / "growth.npz"
        save_npz(file, blocks[:, listeners(blocks) > 30], compressed=False)
        del blocks
        print(f"{process(sys.executable, '-c', ONE_ROUND, file)[1]:.2f} GB", flush=True)
        file.unlink()


def limits(bench):
    """What all cores can read from memory, and multiply in float32."""
    data, square = np.ones(1 << 29, np.int32), np.ones((2048, 2048), np.float32)
    reading = min(timed(map_blocks, lambda part: data[part].max(), row_blocks(len(data), 1 << 24))[0] for _ in range(3))
    product = min(timed(map_blocks, lambda _: square @ square, row_blocks(16, 1))[0] for _ in range(3))
    print(f"Memory {data.nbytes / reading / 1e9:.0f} GB/s, arithmetic {16 * 2 * 2048**3 / product / 1e9:.0f} GFLOP/s")
