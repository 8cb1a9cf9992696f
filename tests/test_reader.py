"""Files as people save them give the clean result, or a message that names the cause."""

import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recaudit.config.tables import InteractionsFile, ItemsFile, TagsFile
from recaudit.data.reader.formats import stream
from recaudit.data.reader.text import TextColumn
from recaudit.data.sources.files import read_interactions, read_items, read_tags
from recaudit.errors import AuditError

CLEAN = "user,item,plays\n007,Björk,2\n7,NA,1.5\nnull,NA,1200\n"
ROWS = [("007", "Björk", 2), ("7", "NA", 1.5), ("null", "NA", 1200)]


@pytest.fixture
def save(tmp_path):
    def save(content, name="plays.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path / name)

    return save


def read(path, **settings):
    rows = read_interactions(InteractionsFile(path=str(path), **settings))
    return list(zip(rows.users, rows.items, rows.plays, strict=True))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace("Björk", ' "Björk" '),
        CLEAN.replace("1200", "１\u00a0２００"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", ";").replace("1.5", "1,5").replace("1200", "1.200"),
        CLEAN.replace("1200", '"1,200"'),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("user,item,plays", "User ID,SONG_ID,Play Count"),
        CLEAN.replace("\n", "\n\n,,\n  \n"),
        "My export, March\n\nall countries,,\n" + CLEAN,
        "sep=;\r\n\r\n" + CLEAN.replace(",", ";"),
        CLEAN.split("\n", 1)[1],
        '"user","item","plays"\n"007","Björk","2"\n"7" ,"NA","1.5"\n"null","NA",1.2e3\n',
        'note,plays,item,user\n"a\nb",2,Björk,007\n,1.5,NA,7\n"x, ""y""",1200,NA,null\n',
    ],
)
def test_variants_give_the_clean_rows(save, content):
    assert read(save(content)) == ROWS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_name_their_setting_and_then_work(save, encoding):
    path = save(CLEAN.encode(encoding))
    with pytest.raises(AuditError, match=r"line \d: this is not utf-8.*dataset.interactions.encoding"):
        read(path)
    assert read(path, encoding=encoding) == ROWS


def test_a_bad_byte_far_down_is_found(save):
    with pytest.raises(AuditError, match="line 5002: this is not utf-8"):
        read(save(b"user,item\n" + b"u,abcdef\n" * 5000 + b"u,\xe9\n"))


def test_packed_and_typed_formats(save, tmp_path):
    packers = {
        "gz": gzip.compress,
        "bz2": bz2.compress,
        "xz": lzma.compress,
        "zst": lambda b: pa.compress(b, "zstd", asbytes=True),
    }
    paths = [save(pack(CLEAN.encode()), f"plays.csv.{suffix}") for suffix, pack in packers.items()]
    with zipfile.ZipFile(tmp_path / "plays.zip", "w") as archive:
        archive.writestr("plays.csv", CLEAN)
    frame = pd.DataFrame(ROWS, columns=["user", "item", "plays"])
    frame.to_parquet(tmp_path / "plays.parquet")
    frame.to_json(tmp_path / "plays.jsonl.gz", orient="records", lines=True)
    for path in [*paths, *(tmp_path / f"plays.{suffix}" for suffix in ("zip", "parquet", "jsonl.gz"))]:
        assert read(path) == ROWS


def test_numeric_ids_are_not_retyped(save, tmp_path):
    lines = '{"user": 12345678901234567890, "item": 1.50}\n\n{"user": "7", "item": 7}\n'
    assert read(save(lines, "p.jsonl")) == [("12345678901234567890", "1.50", 1), ("7", "7", 1)]
    pd.DataFrame({"user": [2**60 + 1], "item": [12345678901.0]}).to_parquet(tmp_path / "p.parquet")
    assert read(tmp_path / "p.parquet") == [(str(2**60 + 1), "12345678901", 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("user,item,plays\n\nu,a,1\nu,b,-2\n", "line 4: the plays value '-2' is negative"),
        ("Title\nuser,item,plays\n,,\nu,a,\n", "line 4: the plays cell is empty"),
        ('user,item,plays,note\nu,a,1,"x\ny"\nu,b,many,\n', "line 4: the plays value 'many' is not a number"),
        ("user,item,plays\nu,a,nan\n", "line 2.*not a number"),
        ("user,item,plays\nu,a,1e99\n", "line 2.*over the limit"),
        ("user,item,plays\nu,a,1\n,b,1\n", "line 3: the user cell is empty"),
        ("user,item,date\nu,a,x\n,,\n,,y\n", "line 4: the user cell is empty. Fill it in or remove the row. Use"),
        ("user,item,plays\nu,a,1\nu,Earth, Wind,1\n", "line 3: 4 cells"),
        ("user,item,plays\nu,a,1\nu,b\n", "line 3: 2 cells"),
        ('user,item\nu,"a\nv,b\nw,c\n', "line 2: a quoted cell does not end"),
        ('user,item\nu,"a\nv,12"\nw,c\n', "line 2.*spans lines"),
        ("user,item\nu,a\nuser,item\nv,b\n", "line 3: the header appears again"),
        ("user;item;plays\nu;a;1,234\nu;b;7\n", "line 2.*two ways.*decimal"),
        ("user,item,times_played\nu,a,3\nu,b,\nu,c,1\n", "is 'times_played' the play count"),
        ("user,song_id,track_id\nu,a,b\n", "could be 'song_id' or 'track_id'"),
        ("user,artist,track\nu,X,Intro\nv,Y,Intro\n", "line 3: this track has come up with another artist"),
        ("who,what,n\nu,a,1\n", "dataset.interactions.user"),
        ("who,what\nu,a\nv,b\n", "cannot tell whether.*header"),
        ("0,1,2\nu,a,1\nv,b,2\n", "cannot tell whether.*header"),
        ("guest,17,3\n5,17,1\n6,18,1\n", "cannot tell whether.*header"),
        ("1,2,964982703\n1,3,964982703\n", "looks like times"),
        ("1,2,5,964982703\n", "4 columns and no header"),
        ("user,item\n", "no rows"),
        ("user,item\n,\n", "no rows"),
        ("\n\n", "empty"),
    ],
)
def test_faults_name_the_file_and_the_line(save, content, message):
    with pytest.raises(AuditError, match=f"plays.csv.*{message}"):
        read(save(content))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.csv.gz", gzip.compress(CLEAN.encode() * 99)[:-30], "cannot be read"),
        ("p.parquet", CLEAN, "cannot be read"),
        ("p.xlsx", "PK", "Save the sheet as CSV"),
        ("p.jsonl", '{"user": "u", "item": "a"}\n{"user"\n', "line 2: each line"),
        ("p.jsonl", '{"user": 1, "item": 1}\n' * 400 + '{"user": {"id": 1}, "item": 1}', "line 401.*nested object"),
        ("p.json", '[{"user": 1,\n"item": }]', "line 2: this is not valid JSON"),
        ("p.orc", "ORC", "Save the table as Parquet"),
        ("p.jsonl", '{"user": 1, "item": 1}\n' * 400 + '{"user": 1, "item": 1, "plays": 5}\n', "1: the plays cell is"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_other_formats_fail_clearly(save, name, content, message):
    with pytest.raises(AuditError, match=message):
        read(save(content, name))


def test_the_settings_that_messages_name_mend_the_file(save):
    assert read(save("user;item;plays\nu;a;1,234\n"), decimal=",") == [("u", "a", 1.234)]
    assert read(save("who,what,n\nu,a,4\n"), user="WHO", item="what", plays="none") == [("u", "a", 1)]
    assert read(save("1,2,5,964982703\n"), user=2, item=1, plays=3) == [("2", "1", 5)]
    assert read(save("who,what\nu,a\n"), header=False) == [("who", "what", 1), ("u", "a", 1)]
    assert read(save('user,item\nu,"a\n'), quotes=False) == [("u", '"a', 1)]


def test_a_rating_is_not_a_count_and_stray_quotes_in_a_tsv_are_text(save):
    assert read(save("userId,movieId,rating,timestamp\n1,1,4.0,964982703\n")) == [("1", "1", 1)]
    assert [row[1] for row in read(save('user\titem\nu\t"Weird Al" Y\n'))] == ['"Weird Al" Y']
    assert [row[1] for row in read(save('user\titem\nu\t"Heroes\nv\t12"\n'))] == ['"Heroes', '12"']


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(stream.MAX_BYTES + 1)
    with pytest.raises(AuditError, match="over the limit of 64 GiB"):
        read(tmp_path / "huge.csv")
    with (tmp_path / "long.csv").open("wb") as file:
        file.write(b"1,2\n" * 1000)
        file.truncate(20 << 30)
    with pytest.raises(AuditError, match="over the limit of 1,000,000,000 rows"):
        read(tmp_path / "long.csv")


ID = st.text("ab0 ,;\"'é坂|#\\", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(st.tuples(ID, ID, st.integers(1, 999)), min_size=1, max_size=12), st.sampled_from(",;\t"))
def test_whatever_pandas_writes_comes_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.mktemp("property") / "plays.csv"
    pd.DataFrame(rows, columns=["user", "item", "plays"]).to_csv(path, sep=delimiter, index=False)
    assert read(path, joined_by="") == rows


@pytest.mark.parametrize(
    "content",
    [
        "item,tag\na,rock\na,hip hop\nb,rock\n",
        "item,genres\na,rock|hip hop\nb,rock\nc,(no genres listed)\nd,\n",
        'item,tags\na,"rock, hip hop"\nb,rock\nb,rock\n',
        "item,tags\na,rock; hip hop;\nb,rock\n",
    ],
)
def test_tags_one_per_row_or_joined(save, content):
    tags, _ = read_tags(TagsFile(path=save(content)))
    assert set(zip(tags["item"], tags["tag"], strict=True)) == {("a", "rock"), ("a", "hip hop"), ("b", "rock")}


def test_tags_that_may_be_joined_are_asked_about(save):
    with pytest.raises(AuditError, match="joined_by"):
        read_tags(TagsFile(path=save("item,tag\na,rock;pop\na,jazz\n")))


def test_item_tables(save):
    found = read_items(
        ItemsFile(path=save("Video ID,Channel,country,url\n1,X,SE,p\n1,X,SE,p\n2,Y,NO,q\n3,Y,NO,r\n4,Y,NO,s\n"))
    )
    assert found.items.to_numpy().tolist() == [["1", "X"], ["2", "Y"], ["3", "Y"], ["4", "Y"]]
    assert list(found.item_attributes.columns) == ["country"]
    assert found.items_note == "item from Video ID, artist from Channel; not used: url"
    with pytest.raises(AuditError, match=r"is any of \['Host'\] the provider"):
        read_items(ItemsFile(path=save("item,Host,country,genres\n1,X,SE,a|b\n")))
    with pytest.raises(AuditError, match="line 3: item '1' has an earlier row"):
        read_items(ItemsFile(path=save("item,artist\n1,X\n1,Y\n")))


@pytest.mark.parametrize(
    "cell",
    [
        '["R&B, Soul", "Rock \'n\' Roll", "Forr\\u00f3"]',
        "['R&B, Soul', \"Rock 'n' Roll\", 'Forró']",
        '{"R&B, Soul","Rock \'n\' Roll",Forró}',
    ],
)
def test_exported_arrays_are_split_into_their_tags(save, cell):
    content = pd.DataFrame({"item": ["a", "b", "c"], "tags": [cell, cell[0] + cell[-1], ""]}).to_csv(index=False)
    tags, _ = read_tags(TagsFile(path=save(content)))
    assert tags[["item", "tag"]].to_numpy().tolist() == [["a", "R&B, Soul"], ["a", "Rock 'n' Roll"], ["a", "Forró"]]


def providers(save, names, **settings):
    content = "item,artist\n" + "".join(f"s{at},{name}\n" for at, name in enumerate(names))
    return read_items(ItemsFile(path=save(content), **settings)).items["artist_id"].astype("str").fillna("").tolist()


@pytest.mark.parametrize("names", [["x", "NULL"], ["x", "\\N"], ["x", *["NA"] * 5]])
def test_a_word_for_nothing_does_not_become_a_provider_unasked(save, names):
    with pytest.raises(AuditError, match=r"line 3: .* --set dataset\.items\.nulls"):
        providers(save, names)
    assert providers(save, names, nulls=True) == ["x"] + [""] * (len(names) - 1)
    assert providers(save, names, nulls=False) == names


def test_a_rare_na_is_a_name_and_both_spellings_of_an_accent_are_one(save):
    assert providers(save, ["NA", "null", "Bj\u00f6rk", "Bjo\u0308rk"]) == ["NA", "null", "Björk", "Björk"]


def test_ids_that_a_spreadsheet_has_rounded_are_refused(save):
    with pytest.raises(AuditError, match=r"line 3: the user value .* was rounded"):
        read(save("user,item\n1e5,a\n1.23476E+11,b\n"))


@given(st.lists(st.lists(st.none() | st.text(" a\0é", max_size=20), max_size=300), max_size=5), st.booleans())
def test_batches_of_text_become_the_column_that_plain_python_gives(batches, as_dictionary):
    column = TextColumn()
    for batch in batches:
        batch[:] = [cell for cell in batch for _ in range(len(cell or "") % 3 + 1)]
        array = pa.array(["cut off", *batch], pa.string())[1:]
        column.add(array.dictionary_encode() if as_dictionary else array)
    cells, found = [(cell or "").strip() for batch in batches for cell in batch], column.finish()
    assert list(found.categories) == sorted(set(cells) - {""})
    assert pd.Series(found, dtype="str").fillna("").tolist() == cells


@pytest.mark.parametrize(
    ("note", "options"),
    [("", {}), ("", {"encoding": "utf-16"}), ("", {"lineterminator": "\r"}), ('two\n"lines"', {})],
    ids=["plain", "utf-16", "CR", "cells of two lines"],
)
def test_a_file_of_many_batches_gives_what_was_written(tmp_path, note, options):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"user": rng.integers(10**18, size=130_000), "item": rng.zipf(1.2, 130_000)}).astype("str")
    table.assign(note=note).to_csv(path := tmp_path / "plays.csv", index=False, **options)
    rows = read_interactions(InteractionsFile(path=str(path), encoding=options.get("encoding", "utf-8")))
    assert pd.DataFrame({"user": rows.users, "item": rows.items}).astype("str").equals(table)
