"""A log of impressions in partitioned Parquet, beside a DuckDB script that makes two of our tables."""

import json
import shutil
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.bench import process

DAYS, LENGTH, ITEMS, PROVIDERS = 20, 10, 200_000, 20_000
LIVE = {"request": "request_id", "time": "shown_at", "click": "clicked", "by": "policy"}

DUCKDB = """
import duckdb
duckdb.sql("set enable_progress_bar = false")
duckdb.sql("create view shown as select * from 'impressions/*/*.parquet' join 'items.parquet' using (item_id)")
days = duckdb.sql("select policy, artist, shown_at::date as day, count(*) as slots from shown group by all")
days.to_parquet("days.parquet")
users = duckdb.sql("select policy, artist, count(distinct user_id) as users from shown group by all")
users.to_parquet("users.parquet")
"""
RECAUDIT = """
import sys, recaudit
tables = recaudit.audit(sys.argv[1], progress=False)
for name in ("artist_exposure", "exposure_periods"):
    tables[name].to_parquet(f"{name}.parquet")
"""


def invent(folder, slots):
    """A user has 10 slates on average, some far more. Rows come in the order of time, a part for each day."""
    rng, slates = np.random.default_rng(0), slots // LENGTH // DAYS
    activity = rng.lognormal(0, 1, slots // LENGTH // 10)
    item_ids, user_ids = 10**6 + rng.permutation(ITEMS), 10**8 + rng.permutation(len(activity))
    artists = [f"artist-{number}" for number in rng.integers(PROVIDERS, size=ITEMS)]
    folder.mkdir(parents=True)
    pd.DataFrame({"item_id": item_ids, "artist": artists}).to_parquet(folder / "items.parquet")

    def popular(shape, skew):
        return (ITEMS // LENGTH * rng.random(shape) ** skew).astype(np.int64)

    for day in range(DAYS):
        users = rng.choice(len(activity), slates, p=activity / activity.sum())
        bands = popular((slates, LENGTH), 3 + users[:, None] % 2)  # the second arm favours the popular more
        items = LENGTH * bands + (np.arange(LENGTH) + rng.integers(LENGTH, size=(slates, 1))) % LENGTH
        times = np.datetime64("2024-03-01", "us") + day * 86_400_000_000 + np.sort(rng.integers(86_400e6, size=slates))
        table = {
            "request_id": rng.integers(2**62, size=slates).repeat(LENGTH),
            "user_id": user_ids[users].repeat(LENGTH),
            "shown_at": times.repeat(LENGTH),
            "policy": pa.array(["control", "new"]).take((users % 2).repeat(LENGTH)),
            "position": np.tile(np.arange(1, LENGTH + 1), slates),
            "item_id": item_ids[items.ravel()],
            "clicked": rng.random(items.size) < 0.03,
        }
        (part := folder / "impressions" / f"part={day}").mkdir(parents=True)
        pq.write_table(pa.table(table), part / "0.parquet")
    users = rng.integers(len(activity), size=slots // 5)
    plays = {"user_id": user_ids[users], "item_id": item_ids[LENGTH * popular(len(users), 3) + users % LENGTH]}
    played = np.datetime64("2024-02-01", "us") + rng.integers(49 * 86_400e6, size=len(users))
    pq.write_table(pa.table(plays | {"played_at": played}), folder / "plays.parquet")
    config = {
        "name": "live",
        "dataset": {"source": "files", "items": "items.parquet"},
        "recommenders": {"live": {"kind": "lists", "path": "impressions"} | LIVE},
        "period": "day",
        "compare": {"against": "live.control"},
        "paradox": {"worlds": 0},
    }
    (folder / "alone.yaml").write_text(json.dumps(config))
    config["dataset"]["interactions"] = "plays.parquet"
    (folder / "with-plays.yaml").write_text(json.dumps(config))


def agree(folder):
    """Whether each provider's distinct users and share of each day are DuckDB's."""

    def read(name):
        table = pd.read_parquet(folder / f"{name}.parquet")
        return table.assign(recommender="live." + table["policy"]) if "policy" in table else table

    users = read("artist_exposure").merge(read("users"), how="outer", on=["recommender", "artist"]).fillna({"users": 0})
    days = read("days").astype({"day": "str"}).rename(columns={"day": "period", "artist": "group"})
    days["share"] = 100 * days["slots"] / days.groupby(["policy", "period"])["slots"].transform("sum")
    days = days.merge(read("exposure_periods").query("grouping == 'artist'").drop(columns="slots"), how="outer")
    return (users["users"] == users["users_reached"]).all() and np.allclose(days["share"], days["value"])


def impressions(bench):
    for slots in (10_000_000, 100_000_000):
        folder = bench.folder / f"impressions-{slots}"
        if not folder.exists():
            invent(folder, slots)
        shutil.rmtree(folder / "results", ignore_errors=True)
        theirs, their_memory = process(sys.executable, "-c", DUCKDB, cwd=folder)
        ways = {
            "from Python": ["-c", RECAUDIT, "alone.yaml"],
            "by the command, to the report": ["-c", "from recaudit.cli import main; main()", "run", "alone.yaml"],
            "from Python, with plays": ["-c", RECAUDIT, "with-plays.yaml"],
        }
        for way, arguments in ways.items():
            ours, memory = process(sys.executable, *arguments, cwd=folder)
            same = way != "from Python" or agree(folder)
            check = f"{memory:.1f} GB against {their_memory:.1f}" + ("" if same else "; the tables differ")
            bench.report(f"{slots // 10**6} M slots, {way}", ours, "DuckDB", theirs, check, same)
