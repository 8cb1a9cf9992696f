"""One log in the shapes that warehouses and libraries write. Each must give the rows of the plain CSV."""

import gzip
import json
import subprocess
import sys
import uuid
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import logs
from tests.asking import answered, asks, read

LOG = pd.DataFrame({"user": ["007", "007", "7", "7", "8"], "item": [1, 2, 2, 3, 1], "plays": [4, 5, 6, 7, 8]})
PLAYS = sorted((user, str(item), plays) for user, item, plays in LOG.to_numpy().tolist())
ONCE = [(user, item, 1) for user, item, _ in PLAYS]
BY_USER = LOG.groupby("user", as_index=False).agg(list)
pytestmark = pytest.mark.usefixtures("put")


@pytest.mark.parametrize("kind", ["parquet", "csv"])
@pytest.mark.parametrize("path", ["plays", "plays/", "'plays/*/*/part*'", "'plays/**/*.{kind}'", "'plays/user=*'"])
def test_hive_partitions_are_columns(put, kind, path):
    table = pa.table(LOG.assign(event="a play/1")).cast(pa.schema({**dict.fromkeys([*LOG, "event"], pa.string())}))
    ds.write_dataset(table, "plays", format=kind, partitioning=["user", "event"], partitioning_flavor="hive")
    for junk in ("_SUCCESS", "user=7/.part-0.crc", f"_temporary/0/part-0.{kind}"):
        put(f"plays/{junk}", "junk")
    found = read(path.format(kind=kind) + " --set 'dataset.interactions.keep.event=a play/1'")
    assert found.plays == PLAYS and "3 files" in found.note("read")


def test_parts_go_by_the_names_of_their_columns_and_may_be_empty(put):
    put("p/0.csv")
    put("p/1.csv", "user,item,plays")
    put("p/2.csv", LOG[:2].assign(note="x").to_csv(index=False))
    put("p/3.csv", LOG[2:4].iloc[:, ::-1].rename(columns=str.upper).to_csv(index=False, sep=";"))
    LOG[4:].to_parquet("p/4.parquet")
    assert read("p").plays == PLAYS
    put("audit.yaml", "dataset: {source: files, interactions: [p/2.csv, p/3.csv, p/4.parquet, ./p/2.csv]}")
    assert read("audit.yaml").plays == PLAYS


def test_a_fault_names_its_part_and_a_stranger_is_refused(put):
    put("p/1.csv", "user,item,plays", "u,a,1")
    put("p/2.csv", "user,item,plays", "", "u,b,x")
    asks("p", "p/2.csv, line 3: the plays value 'x'")
    put("p/2.csv", "user,item", "u,b")
    asks("p", "p/2.csv: it has no column 'plays', as other parts")
    put("r/1.csv", LOG.to_csv(index=False))
    put("r/1 (1).csv", LOG.to_csv(index=False))
    asks("r", "it is a copy of")
    put("p/2.csv.gz")
    asks("p", "2.csv and 2.csv.gz may be the same rows")
    put("p/_delta_log/0.json", "{}")
    asks("p", "a Delta table also holds old versions")
    asks("'q/*.csv'", "there is no such file")


def zipped(name, content):
    with zipfile.ZipFile("plays.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"export/{name}", content)
        archive.writestr("export/_SUCCESS", "")
    return "plays.zip"


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize(
    "write",
    [
        lambda: zipped("plays.parquet", LOG.to_parquet()),
        lambda: zipped("plays.jsonl", LOG.to_json(orient="records", lines=True)),
        lambda: saved("plays.parquet.gzip", LOG.to_parquet(compression="gzip")),
        lambda: saved("plays.parquet.gz", gzip.compress(LOG.to_parquet())),
        lambda: saved("000000_0", LOG.to_parquet()),
        lambda: saved("plays.json", LOG.to_json(orient="records")),
        lambda: saved("plays.json", LOG.to_json(orient="records", indent=1)),
        lambda: saved("plays.json", "[\n" + ",\n".join(map(json.dumps, LOG.to_dict("records"))) + "\n]"),
        lambda: saved("plays.json", LOG.to_json()),
        lambda: saved("plays.json", LOG.to_json(orient="split")),
        lambda: saved("plays.json", LOG.to_json(orient="index")),
        lambda: saved("plays.json.out", LOG.to_json(orient="records", lines=True)),
        lambda: saved("plays.txt", LOG.set_axis(list("12345")).to_csv(sep=" ", index_label=False, quoting=2)),
        lambda: saved("plays.json", json.dumps(LOG.to_dict("list"))),
        lambda: saved("plays.json", json.dumps({"next": None, "data": LOG.to_dict("records")}, indent=2)),
        lambda: saved("plays.parquet", BY_USER.to_parquet()),
        lambda: saved("plays.jsonl", BY_USER.to_json(orient="records", lines=True)),
        lambda: saved("plays.csv", BY_USER.to_csv(index=False)),
        lambda: saved(
            "plays.csv", BY_USER.map(lambda v: np.array(v) if isinstance(v, list) else v).to_csv(index=False)
        ),
        lambda: saved("plays.csv", BY_USER.to_csv(index=False).replace("[", "{").replace("]", "}")),
        lambda: saved("plays.csv", "user,item_1,plays_1,item_2,plays_2\n007,1,4,2,5\n7,2,6,3,7\n8,1,8,,\n"),
    ],
)
def test_other_formats_and_a_row_per_user(write):
    assert read(write()).plays == PLAYS


@pytest.mark.parametrize("kind", ["parquet", "jsonl", "frame", "arrow frame"])
def test_nested_fields_and_arrays_of_structs(kind):
    history = [[{"track": {"id": i}, "plays": n} for i, n in zip(*row, strict=True)] for _, *row in BY_USER.to_numpy()]
    frame = pd.DataFrame({"user": [{"id": user} for user in [*BY_USER["user"], "9"]], "history": [*history, []]})
    if kind == "frame":
        assert logs.dataset(frame).log.plays.toarray().tolist() == [[4, 5, 0], [0, 6, 7], [8, 0, 0]]
    elif kind == "arrow frame":
        assert logs.dataset(pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype)).log.plays.sum() == 30
    else:
        content = frame.to_parquet() if kind == "parquet" else frame.to_json(orient="records", lines=True)
        found = read(saved(f"plays.{kind}", content))
        assert found.plays == PLAYS and "rows with no item: 1" in found.note("read")


def test_items_joined_in_a_cell_or_in_rows_of_any_length(put):
    put("train.txt", "007 1 2", "7 2 3", "9", "8 1")
    assert answered("train.txt", ("cells where the table has", "items_from")).plays == ONCE
    put("plays.csv", "user,item", "007,1 2", "7,2 3", "8,1", "9,4 5")
    assert answered("plays.csv", ('Does " " join', '" "')).plays[:5] == ONCE


def test_arrays_of_other_lengths_are_refused_if_they_are_used():
    BY_USER.assign(plays=[[1], [1, 1], [1]]).to_parquet("plays.parquet")
    asks("plays.parquet", "row 1: 'plays' holds another number of values than 'item'")
    assert answered("plays.parquet", ("another number", "skip")).funnel["rows"].tolist()[:2] == [4, 3]
    assert read("plays.parquet --set dataset.interactions.plays=none").plays == ONCE


IDS = [uuid.UUID(int=(2**127 + 2**100 + 1) >> shift) for shift in range(3)]


@pytest.mark.parametrize(
    ("ids", "text"),
    [
        (pa.array([value.bytes for value in IDS], pa.uuid()), IDS),
        (pa.array([value.bytes for value in IDS], pa.binary(16)), IDS),
        (pa.array([b"a", "é".encode(), b"\xff\x00"]), ["a", "é", "ff00"]),
        (pa.array([Decimal(0), Decimal(100), Decimal(10**24 + 1)], pa.decimal128(38, 10)), [0, 100, 10**24 + 1]),
        (pa.array([1.0, 2.0, 12345678901.0]), [1, 2, 12345678901]),
        (pa.array([2**64 - 1, 1, 2], pa.uint64()).dictionary_encode(), [2**64 - 1, 1, 2]),
    ],
)
def test_typed_ids_join_a_csv(put, ids, text):
    pq.write_table(pa.table({"user": ids, "item": ids}), "plays.parquet")
    put("items.csv", "item,artist", *((value, f"of {value}") for value in text))
    assert read("plays.parquet --items items.csv").providers == {str(value): f"of {value}" for value in text}


def test_a_column_that_is_not_used_never_fails_a_file(put):
    odd = {
        "far_future": pa.array([2**62] * 5, pa.timestamp("us")),
        "no_such_zone": pa.array(range(5), pa.timestamp("s", "Mars/Olympus")),
        "blob": pa.array([b"\xff\xfe"] * 5),
        "grid": pa.array([[[1, 2], [3]]] * 5),
        "map": pa.array([[("a", "b")]] * 5, pa.map_(pa.string(), pa.string())),
        "nothing": pa.nulls(5),
    }
    table = pa.table([*pa.table(LOG).columns, *odd.values(), odd["blob"]], [*LOG, *odd, "blob"])
    pq.write_table(table, "plays.parquet")
    assert read("plays.parquet --items plays.parquet --set dataset.items.artist=none").plays == PLAYS
    records = [row | {"extra": [1, "a", {"b": [None]}, True][at % 4]} for at, row in enumerate(LOG.to_dict("records"))]
    put("plays.jsonl", *map(json.dumps, records))
    assert read("plays.jsonl").plays == PLAYS
    put("plays.csv", LOG.assign(lyrics='"la" ' * 300_000).to_csv(index=False))
    assert read("plays.csv").plays == PLAYS
    assert logs.dataset(LOG.assign(anything=[object(), {1: 2}, 1, [1], None])).log.plays.sum() == 30


def test_a_json_key_that_first_appears_late_is_seen(put):
    put("plays.jsonl", *['{"user": 1, "item": 1}'] * 400, '{"user": 1, "item": 2, "skipped": true}')
    assert answered("plays.jsonl", ("'skipped' holds", '""')).plays == [("1", "1", 400)]


def test_backslash_escapes_with_no_quotes(put):
    put("plays.csv", "user,item", "u,Earth\\, Wind", "u,AC\\DC", "u,a\\\\b", "u,\\N")
    found = answered("plays.csv", ("3 cells", "escapes"), ("there is none", "true"))
    assert list(found.log.items) == ["AC\\DC", "Earth, Wind", "a\\b"]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("p.csv", ["user,item,plays", "u,a,1", "u,b", "u,b,1,1", ",b,1", "u,b,x", "user,item,plays", "v,a,2"]),
        ("p.dat", ["user::item::plays", "u::a::1", "u::b", "", "u::b::1::1", "::b::1", "u::b::x", "u::b::", "v::a::2"]),
        ("p.jsonl", ['{"user": "u", "item": "a", "plays": 1}', "{", "[]", "x", "{}", '{"user": "u", "item": "b"}']),
    ],
)
def test_bad_rows_are_left_out_on_request_and_counted(put, name, lines):
    put(name, *lines, *(['{"user": "v", "item": "a", "plays": 2}'] if name == "p.jsonl" else []))
    found = answered(name, ("line [23]", "skip"))
    assert found.plays == [("u", "a", 1), ("v", "a", 2)]
    assert found.funnel[["step", "rows"]].to_numpy().tolist()[:2] == [["read", 7], ["bad rows left out", 2]]


NAME = st.text("ab1 ,'\"\\é坂[]", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(
    st.lists(st.lists(NAME, max_size=4), min_size=1, max_size=6).filter(any), st.sampled_from([str, json.dumps, list])
)
def test_arrays_of_any_names_give_the_rows_that_plain_python_gives(histories, spell):
    frame = pd.DataFrame(
        {"user": range(len(histories)), "item": [spell([f"x{name}" for name in h]) for h in histories]}
    )
    log = logs.dataset(frame).log
    entries = log.plays.tocoo()
    found = [
        (log.users[u], log.items[i])
        for u, i, n in zip(*entries.coords, entries.data, strict=True)
        for _ in range(int(n))
    ]
    assert sorted(found) == sorted((str(user), f"x{name}") for user, names in enumerate(histories) for name in names)


PEAK = """
import sys
from recaudit.config.tables import InteractionsFile
from recaudit.data.tables.plays import read_interactions
read_interactions(InteractionsFile(path=sys.argv[1]))
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.slow
def test_parquet_with_text_ids_needs_no_more_memory_than_the_docs_say():
    rng, peaks = np.random.default_rng(0), []
    users, items = (pa.array([f"{n:040x}" for n in range(count)]) for count in (100_000, 50_000))
    for rows in (2_000_000, 8_000_000):
        columns = {
            "user": users.take(rng.integers(len(users), size=rows)),
            "item": items.take(rng.integers(len(items), size=rows)),
        }
        pq.write_table(pa.table(columns), "plays.parquet", row_group_size=rows)
        peaks.append(1024 * int(subprocess.check_output([sys.executable, "-c", PEAK, "plays.parquet"])))
    assert (peaks[1] - peaks[0]) / 6_000_000 < 35
