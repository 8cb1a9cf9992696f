"""How much of the listening came from recommendations, by group of items and of users."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.compute.stats import MIN_GROUP, PERCENT, interval, mean_interval, ratio_terms
from recaudit.data.grouping import shared
from recaudit.data.log import RECOMMENDED, SEARCHED
from recaudit.measures.concentration import users_reached
from recaudit.studies.exposure.user_groups import reported_groups
from recaudit.studies.observed.estimates import Estimator

FIGURE = "from_recommendations_pct"
COLUMNS = ["of", "grouping", "group", "users", FIGURE, f"{FIGURE}_low", f"{FIGURE}_high", "from_search_pct"]


def listening_origins(estimator: Estimator) -> pd.DataFrame:
    return pd.concat([_by_users(estimator), *_by_items(estimator)], ignore_index=True)[COLUMNS]


def _by_users(estimator: Estimator) -> pd.DataFrame:
    data, rows = estimator.data, []
    has_plays = data.histories.lengths > 0
    plays, recommended, searched = (
        its.sum(axis=1, dtype=np.float64)[has_plays]
        for its in (data.plays, data.log.origins[RECOMMENDED], data.log.origins[SEARCHED])
    )
    for keys, group in reported_groups(data, has_plays):
        name = " and ".join(filter(None, [keys["includes"], keys["group"]]))
        rows.append(
            {"of": "users", "grouping": keys["attribute"], "group": name, "users": group.sum()}
            | mean_interval(100 * ratio_terms(recommended[group], plays[group]), FIGURE, PERCENT)
            | {"from_search_pct": 100 * searched[group].sum() / plays[group].sum()}
        )
    return pd.DataFrame(rows)


def _by_items(estimator: Estimator) -> list[pd.DataFrame]:
    """A group with few listeners gets no interval."""
    data, n_users, tables = estimator.data, estimator.data.plays.shape[0], []
    in_blocks = shared(np.arange(n_users), estimator.block_of_user, (n_users, estimator.n_blocks)).T
    by_block = [csr_array(in_blocks @ its) for its in (data.plays, data.log.origins[RECOMMENDED])]
    filled = np.flatnonzero(np.diff(by_block[0].indptr)).tolist()
    for name, grouping in estimator.groupings.items():
        users = users_reached(data.histories, grouping.membership)
        plays, recommended = ((its @ grouping.membership).toarray()[filled][:, users > 0] for its in by_block)
        left = plays.sum(axis=0) - plays
        without_each = 100 * (recommended.sum(axis=0) - recommended) / np.where(left > 0, left, np.nan)
        error = np.sqrt(np.square(estimator.deviations(filled, without_each)).sum(axis=0))
        error[users[users > 0] < MIN_GROUP] = np.nan
        share, blocks = 100 * recommended.sum(axis=0) / plays.sum(axis=0), np.count_nonzero(plays, axis=0).clip(2)
        keys = {"of": "items", "grouping": name, "group": np.asarray(grouping.names, object)[users > 0]}
        table = pd.DataFrame(keys | {"users": users[users > 0]} | interval(FIGURE, share, error, blocks, PERCENT))
        tables.append(table)
    return tables
