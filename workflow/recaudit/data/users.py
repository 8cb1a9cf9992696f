"""Joins the optional table of user attributes. No model or loop depends on it."""

import pandas as pd
from scipy.sparse import csr_array

from recaudit.config.tables import UsersFile
from recaudit.data.funnel import with_join
from recaudit.data.joins import require_match
from recaudit.data.log import Filtering, Log
from recaudit.data.tables.keys import known_from
from recaudit.data.tables.users import read_users
from recaudit.errors import AuditError


def join_users(
    file: UsersFile | None,
    log: Log,
    filtering: Filtering,
    credit: csr_array,
    funnel: pd.DataFrame,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The attributes of the log's users, and the funnel with this join in it."""
    if file is None:
        return pd.DataFrame(), funnel
    if not len(log.users):
        raise AuditError(f"{file.label}: the lists have no user ids to join it to. Remove dataset.users.")
    table, note = read_users(file, known_from(log))
    ids = table.columns.index
    rows = ids.get_indexer(log.users)
    require_match(rows >= 0, log.users, ids, file.label)
    attributes, grouping = table.at(rows, filtering.all_users.append([ids, log.users]))
    step = "found in the user table"
    return attributes, with_join(funnel, step, log, credit, users=rows >= 0, note=note + grouping)
