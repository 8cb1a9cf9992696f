"""recommendations/<name>.parquet: user, rank and item, with ids as text."""

import pyarrow as pa
import pyarrow.parquet as pq

from recaudit.data.log import Log, positions
from recaudit.data.slates import Slates
from recaudit.storage.atomic import writing


def write_lists(path: str, lists: Slates, log: Log) -> None:
    users, items = (pa.array(ids, pa.large_string()) for ids in (log.users, log.items))
    schema = pa.schema({"user": pa.large_string(), "rank": pa.int32(), "item": pa.large_string()})
    with writing(path) as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for start in range(0, len(lists.items), 1 << 20):
            rows = slice(start, start + (1 << 20))
            columns = [users.take(lists.users[rows]), lists.ranks[rows], items.take(lists.items[rows])]
            writer.write_table(pa.table(columns, schema=schema))


def read_lists(path: str, log: Log) -> Slates:
    table = pq.read_table(path, read_dictionary=["user", "item"]).to_pandas()
    users, items = positions(log.users, table["user"].array), positions(log.items, table["item"].array)
    return Slates.from_pairs(users, items, len(log.users), table["rank"].to_numpy())
