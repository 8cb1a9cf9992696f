"""Invented logs of impressions."""

import numpy as np
import pandas as pd
import recaudit

ITEMS = pd.DataFrame(
    {"item": [f"s{item:03}" for item in range(240)], "artist": [f"a{item % 30}" for item in range(240)]}
)
START = pd.Timestamp("2024-03-04")  # a Monday
COLUMNS = {"request": "request", "time": "time"}


def impressions(users=400, slates=4000, days=28, length=5, seed=0):
    """Some users ask far more often than others, and each has a taste, so that their slates are alike."""
    rng = np.random.default_rng(seed)
    activity, tastes = rng.lognormal(0, 1, users), rng.gamma(0.3, size=(users, 240)) / (np.arange(240) + 10)
    owners = rng.choice(users, slates, p=activity / activity.sum())
    items = np.argsort(rng.exponential(size=(slates, 240)) / (tastes[owners] + 1e-9), axis=1)[:, :length]
    return pd.DataFrame(
        {
            "request": np.arange(slates).repeat(length),
            "user": np.char.mod("listener-%04d", owners).repeat(length),
            "time": START + pd.to_timedelta(rng.integers(days * 86_400, size=slates).repeat(length), unit="s"),
            "rank": np.tile(np.arange(1, length + 1), slates),
            "item": ITEMS["item"].to_numpy()[items.ravel()],
            "clicked": rng.random(items.size) < 0.1,
        }
    )


def in_arms(log, share=0.5, seed=0):
    """By people, and by chance."""
    people = log["user"].unique()
    is_new = pd.Series(np.random.default_rng(seed).random(len(people)) < share, people)
    return log.assign(arm=np.where(is_new[log["user"]], "new", "control"))


def planted(log, rows, item="s239"):
    """That item takes the last slot of these rows' slates."""
    return log.assign(item=log["item"].mask(rows & (log["rank"] == log["rank"].max()), item))


def audit(log, plays=None, items=ITEMS, lists=None, **config):
    live = {"kind": "lists", "path": log} | {role: name for role, name in COLUMNS.items() if name in log}
    live |= ({"by": "arm"} if "arm" in log else {}) | (lists or {})
    return recaudit.audit(plays, items=items, recommenders={"live": live}, progress=False, **config)


def gini(values):
    values = np.asarray(values, float)
    return np.abs(values[:, None] - values).sum() / (2 * len(values) * values.sum())
