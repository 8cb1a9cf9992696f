"""Small logs for the tests."""

import numpy as np
import pandas as pd
from recaudit import Audit, Slates
from recaudit.config.config import Findings
from recaudit.config.given import Given
from recaudit.config.load import parse
from recaudit.config.plan import Plan
from recaudit.recommenders.system import System

PAPER = {"confidence": "plays", "alpha": 1, "regularization": 0.01}  # the paper's model, which needs no tuning
GENRES = ["rock", "pop", "jazz", "folk"]
HOSTILE = [
    "Ke$ha",
    "$uicideboy$",
    "+44",
    "=LOVE",
    "<3",
    "坂本龍一",
    "</script><img src=x onerror=alert(1)>",
    "{{ 7*7 }}",
]


def frames(users=600, items=240, seed=0):
    rng = np.random.default_rng(seed)
    genre, appeal = np.arange(items) % 4, 1 / (np.arange(items) + 8.0)
    rows = []
    for user in range(users):
        odds = appeal * rng.dirichlet([0.9, 0.6, 0.3, 0.2])[genre] + 1e-5
        heard = rng.choice(items, rng.integers(8, 30), replace=False, p=odds / odds.sum())
        rows += [(f"listener-{user:04}", f"s{item:03}", rng.geometric(0.55)) for item in heard]
    ids = [f"s{item:03}" for item in range(items)]
    return {
        "plays": pd.DataFrame(rows, columns=["user", "item", "plays"]),
        "items": pd.DataFrame({"item": ids, "artist": [f"a{item % 60}" for item in range(items)]}),
        "tags": pd.DataFrame({"item": ids, "tag": np.array(GENRES)[genre]}),
    }


def described_frames(users=600, items=240):
    """With times, in no order, and with countries."""
    tables = frames(users, items)
    seconds = np.random.default_rng(1).permutation(len(tables["plays"]))
    tables["plays"]["played_at"] = pd.to_datetime(1_700_000_000 + 60 * seconds, unit="s")
    tables["items"]["country"] = np.array(["SE", "US", "US"])[np.arange(items) % 3]
    ids = tables["plays"]["user"].unique()
    return tables | {"users": pd.DataFrame({"user": ids, "country": np.array(["SE", "US"])[np.arange(users) % 2]})}


def write(folder, tables):
    """Writes the tables as CSV, and returns the config's `dataset`."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return {"source": "files"} | {"interactions" if name == "plays" else name: f"{name}.csv" for name in tables}


def built(config):
    """The dataset and its funnel."""
    audit = Audit(parse(config))
    data, _, tables = audit.read(Plan(audit.config))
    return data, tables["data_funnel"]


def source(plays, time=None, **tables):
    """The config's `dataset` for these frames."""
    given = {part: Given(part, table) for part, table in tables.items() if table is not None}
    return {"source": "files", "interactions": {"path": Given("plays", plays), "time": time}} | given


def dataset(plays, items=None, tags=None, users=None, time=None, **config):
    return built({"dataset": source(plays, time, items=items, tags=tags, users=users)} | config)[0]


def auditor(**config):
    """For stages that are handed their data."""
    return Audit(parse({"dataset": {"source": "synthetic"}} | config))


def system(settings, name="r"):
    return System(name, auditor(recommenders={name: settings}).config.recommenders[name])


def exposure(data, slates, limits=None, seed=0):
    audit = auditor(findings=limits or Findings(), seed=seed)
    return audit.measure_exposure(data, slates, {}, {}, {})


def pairs(**heard):
    """`pairs(u1="ab")` is a log in which u1 has played a and b once."""
    return pd.DataFrame([(user, item) for user, items in heard.items() for item in items], columns=["user", "item"])


def served(**lists):
    table = pairs(**lists)
    return table.assign(rank=table.groupby("user").cumcount() + 1)


def unbiased(plays, rng, k=10):
    """Served lists with no bias: k of each user's own items, drawn by plays (by Efraimidis and Spirakis's keys)."""
    drawn = plays.assign(key=rng.exponential(size=len(plays)) / plays["plays"]).sort_values(["user", "key"])
    drawn = drawn.groupby("user").head(k)
    return drawn[["user", "item"]].assign(rank=drawn.groupby("user").cumcount() + 1)


def own_lists(data, rng, k=10):
    """The same as `Lists` of a dataset."""
    entries = data.log.plays.tocoo()
    drawn = unbiased(pd.DataFrame({"user": entries.row, "item": entries.col, "plays": entries.data}), rng, k)
    return Slates.from_pairs(drawn["user"].to_numpy(), drawn["item"].to_numpy(), entries.shape[0])


def lists(*rows):
    return Slates(np.cumsum([0, *map(len, rows)]), np.array([item for row in rows for item in row], np.int32))


def rows(found):
    return [found.items[start:stop].tolist() for start, stop in zip(found.indptr, found.indptr[1:], strict=False)]
