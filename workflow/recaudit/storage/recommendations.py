"""recommendations/<name>.parquet: user, rank and item, with ids as text."""

from collections.abc import Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

from recaudit.compute.threads import row_blocks
from recaudit.data.log import Log, positions
from recaudit.data.slates import Slates
from recaudit.storage.atomic import writing


def as_tables(lists: Slates, log: Log) -> Iterator[pa.Table]:
    """In blocks of rows. Where a user may have several slates, `slate` numbers them."""
    user_ids, item_ids = (pa.array(ids, pa.large_string()) for ids in (log.users, log.items))
    users = lists.users
    for rows in row_blocks(len(lists.items), 1 << 20) or [slice(0)]:
        columns = {
            "user": user_ids.take(pa.array(users[rows], mask=users[rows] < 0)),
            "rank": pa.array(lists.ranks[rows], pa.int32()),
            "item": item_ids.take(lists.items[rows]),
        }
        yield pa.table(columns | ({} if lists.is_one_each else {"slate": lists.rows[rows] + 1}))


def write_lists(path: str, lists: Slates, log: Log) -> None:
    first = next(tables := as_tables(lists, log))
    with writing(path) as file, pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def read_lists(path: str, log: Log) -> Slates:
    table = pq.read_table(path, read_dictionary=["user", "item"]).to_pandas()
    users, items = positions(log.users, table["user"].array), positions(log.items, table["item"].array)
    return Slates.from_pairs(users, items, len(log.users), table["rank"].to_numpy())
