"""One log in each shape that can be read, beside what a script would do with pandas."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd

ROWS, USERS, ITEMS = 12_000_000, 250_000, 150_000
# Each side runs in a process of its own, after a first small read that loads its libraries and kernels.
FRAME = """
import json, sys, time
peak = lambda: 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
{setup}
before, start = peak(), time.perf_counter()
users, items = {read}
seconds = time.perf_counter() - start
print(json.dumps([seconds, peak() - before, len(users), len(users.categories), len(items.categories)]))
"""
OURS = """
from pathlib import Path
from recaudit.config.tables import InteractionsFile
from recaudit.data.tables.plays import read_interactions
read_interactions(InteractionsFile(path=str(Path(sys.argv[1]).with_name("warm.csv"))))
"""
READ = "(rows := read_interactions(InteractionsFile(path=sys.argv[1]))).users, rows.items"
PANDAS = {
    "plays.csv": "pd.read_csv(sys.argv[1])",
    "plays.parquet": "pd.read_parquet(sys.argv[1])",
    "by-day": "pd.read_parquet(sys.argv[1])",
    "arrays.parquet": "pd.read_parquet(sys.argv[1]).explode('item')",
    "arrays.csv": "pd.read_csv(sys.argv[1], converters={'item': json.loads}).explode('item')",
    "plays.dat": "pd.concat(pd.read_csv(sys.argv[1], sep='::', engine='python', chunksize=10**6))",
    "plays.jsonl": "pd.concat(pd.read_json(sys.argv[1], lines=True, chunksize=10**6))",
}


def shapes(bench):
    """From the file to categorical ids. The ids are as long as the Taste Profile's."""
    folder = bench.folder / "shapes"
    if not (folder / "plays.jsonl").exists():
        _write(folder)
    (folder / "warm.csv").write_text("user,item\nu,a\n")
    for name, theirs in PANDAS.items():
        ids = (
            f"({theirs})[['user', 'item']].astype('category').pipe(lambda log: (log['user'].array, log['item'].array))"
        )
        scripts = FRAME.format(setup=OURS, read=READ), FRAME.format(setup="import pandas as pd", read=ids)
        ours, peer = (json.loads(subprocess.check_output([sys.executable, "-c", s, folder / name])) for s in scripts)
        check = f"{ours[1] / ROWS:.0f} bytes a row against {peer[1] / ROWS:.0f}"
        bench.report(name, ours[0], "pandas", peer[0], check, ours[2:] == peer[2:])


def _write(folder):
    rng = np.random.default_rng(0)
    users = pd.Index([rng.bytes(20).hex() for _ in range(USERS)])
    items = pd.Index([f"SO{rng.bytes(8).hex()}" for _ in range(ITEMS)])
    log = pd.DataFrame(
        {"user": users[np.sort(rng.integers(USERS, size=ROWS))], "item": items[rng.zipf(1.1, ROWS) % ITEMS]}
    )
    arrays = log.astype({"item": object}).groupby("user", as_index=False).agg(list)
    log["plays"] = rng.geometric(0.5, ROWS)
    folder.mkdir(exist_ok=True)
    log.to_csv(folder / "plays.csv", index=False)
    log.to_parquet(folder / "plays.parquet")
    by_day = log.assign(day=rng.integers(30, size=ROWS)).sort_values("day", kind="stable")
    by_day.to_parquet(folder / "by-day", partition_cols=["day"], index=False, existing_data_behavior="delete_matching")
    arrays.to_parquet(folder / "arrays.parquet")
    arrays.assign(item=arrays["item"].map(json.dumps)).to_csv(folder / "arrays.csv", index=False)
    (folder / "plays.dat").write_bytes((folder / "plays.csv").read_bytes().replace(b",", b"::"))
    log.to_json(folder / "plays.jsonl", orient="records", lines=True)
