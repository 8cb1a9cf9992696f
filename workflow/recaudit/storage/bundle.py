"""A work file: named tables, arrays, sparse matrices and mappings of them, in a zip archive with checksums."""

import json
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import feather
from scipy.sparse import csr_array

from recaudit.storage.atomic import writing


def save(path: str | Path, parts: Mapping[str, Any] | Iterable[tuple[Any, Any]]) -> None:
    """Pairs are written as they come, so that only one need be in memory."""
    with writing(path) as file, zipfile.ZipFile(file, "w") as archive:

        def member(name: str) -> Any:
            return archive.open(zipfile.ZipInfo(name), "w", force_zip64=True)  # no date: equal parts, equal bytes

        def put(name: str, part: Any) -> None:
            if isinstance(part, csr_array):
                put(f"{name}/shape", part.shape)
                put(f"{name}/indptr", part.indptr)
                with member(f"{name}.csr") as out:
                    feather.write_feather(pa.table({"indices": part.indices, "data": part.data}), out, "zstd")
            elif isinstance(part, Mapping):
                with member(f"{name}.keys") as out:
                    out.write(json.dumps(list(part)).encode())
                for key, inner in part.items():
                    put(f"{name}/{key}", inner)
            elif isinstance(part, pd.DataFrame | pd.Index):
                kind, table = ("index", pd.DataFrame({"id": part})) if isinstance(part, pd.Index) else ("frame", part)
                with member(f"{name}.{kind}") as out:
                    feather.write_feather(table, out, "zstd", chunksize=max(1, len(table)))
            elif isinstance(part, np.ndarray):
                with member(f"{name}.npy") as out:
                    np.save(out, part)
            else:
                with member(f"{name}.json") as out:
                    out.write(json.dumps(part).encode())

        for name, part in parts.items() if isinstance(parts, Mapping) else parts:
            put(str(name), part)


def load(path: str | Path, *names: str) -> dict[str, Any]:
    """The named parts."""
    with zipfile.ZipFile(path) as archive:
        kinds = dict(member.rsplit(".", 1) for member in archive.namelist())

        def get(name: str) -> Any:
            with archive.open(f"{name}.{kinds[name]}") as member:
                if kinds[name] == "keys":
                    return {key: get(f"{name}/{key}") for key in json.load(member)}
                if kinds[name] in ("npy", "json"):
                    return np.lib.format.read_array(member) if kinds[name] == "npy" else json.load(member)
                content = pa.BufferReader(member.read())
            if kinds[name] != "csr":
                frame = feather.read_feather(content)
                return pd.Index(frame["id"].array) if kinds[name] == "index" else frame
            indptr, reader = get(f"{name}/indptr"), pa.ipc.open_file(content)
            indices, data, at = np.empty(indptr[-1], indptr.dtype), np.empty(indptr[-1], np.float32), 0
            for batch in map(reader.get_batch, range(reader.num_record_batches)):
                indices[at : at + len(batch)], data[at : at + len(batch)] = (column.to_numpy() for column in batch)
                at += len(batch)
            return csr_array((data, indices, indptr), shape=tuple(get(f"{name}/shape")))

        return {name: get(name) for name in names}


def part(path: str | Path, name: str) -> Any:
    return load(path, name)[name]


def restore(path: str | Path, kind: Any) -> Any:
    """A dataclass whose fields were saved as parts."""
    return kind(**load(path, *kind.__dataclass_fields__))


def fields(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in value.__dataclass_fields__}
