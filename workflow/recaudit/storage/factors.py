"""models/<name>.npz: the trained factors, and the id of each row."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from recaudit.data.log import Log
from recaudit.storage.atomic import writing


def write_factors(path: Path, saved: Mapping[str, Any], log: Log) -> None:
    users, items = (np.array([name.encode() for name in ids.tolist()]) for ids in (log.users, log.items))
    with writing(path) as file:
        np.savez(file, **saved, user_ids=users, item_ids=items)
