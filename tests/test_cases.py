"""Inputs that once ended in "done" and a wrong answer. Each now gives its right value, or asks first."""

import numpy as np
import pandas as pd
import pytest
import recaudit
from recaudit.data.poor_joins import poor_joins
from recaudit.errors import AuditError, AuditWarning

from tests import logs
from tests.asking import answered, asks, read

# Six users, who each play four of twelve items 1, 2, 3 and 4 times. Item i is by Band i % 4.
ROWS = [(11 + user, 101 + (2 * user + at) % 12, at + 1) for user in range(6) for at in range(4)]
ITEMS = range(101, 113)
LISTS = {11 + user: [101 + (2 * user + step) % 12 for step in (4, 5, 7)] for user in range(6)}
SLOTS = [(str(user), rank, str(item)) for user, items in LISTS.items() for rank, item in enumerate(items, start=1)]
SCORED = [(user, item, round(1.2 - 0.3 * rank, 1)) for user, rank, item in SLOTS]


@pytest.fixture(autouse=True)
def plays(put):
    put("plays.csv", "user,item,plays", *ROWS)


def test_tags_of_providers_go_to_their_items_and_not_to_the_items_with_their_numbers(put):
    put("plays.csv", "user,track_id", (1, 1), (1, 2), (2, 3))
    put("items.csv", "track_id,artist_id", (1, 2), (2, 2), (3, 1))
    put("tags.csv", "artist_id,genre", (1, "rock"), (2, "jazz"))
    assert read("plays.csv --items items.csv --tags tags.csv").tags == [("1", "jazz"), ("2", "jazz"), ("3", "rock")]
    asks("plays.csv --tags tags.csv", "'artist_id' names providers")
    put("plays.csv", "user,artist_id", (1, 1), (1, 2))
    assert read("plays.csv --tags tags.csv").tags == [("1", "rock"), ("2", "jazz")]


def test_a_row_number_is_not_taken_for_the_key(put):
    put("items.csv", "id,recording_id,artist", *((item, 213 - item, f"owner of {213 - item}") for item in ITEMS))
    found = answered("plays.csv --items items.csv", ("could be 'id'.* or 'recording_id'", "recording_id"))
    assert found.providers == {str(item): f"owner of {item}" for item in ITEMS}


def test_a_column_of_the_same_name_is_the_key_unless_another_fits_better(put):
    put("plays.csv", "user,book_id", *((user, item) for user, item, _ in ROWS))
    put("items.csv", "id,book_id,author", *((item, 213 - item, f"owner of {213 - item}") for item in ITEMS))
    assert read("plays.csv --items items.csv").providers["101"] == "owner of 101"
    put("items.csv", "id,book_id,author", *((item, item + 9, "A") for item in ITEMS))
    asks("plays.csv --items items.csv", "'book_id', which has 25% .* or 'id', which has 100%")


@pytest.mark.parametrize(("choice", "providers"), [("Author", 4), ("Publisher", 2)])
def test_two_kinds_of_provider_are_asked_about_and_escaped_quotes_are_read(put, choice, providers):
    rows = (f'"{item}";"Été \\"{item}\\"; AC\\DC";"Writer {item % 4}";"Press {item % 2}"' for item in ITEMS)
    put("books.csv", '"ISBN";"Book-Title";"Book-Author";"Publisher"', *rows, encoding="cp1252")
    found = answered("plays.csv --items books.csv", ("not utf-8", "cp1252"), ("'Book-Author' or 'Publisher'", choice))
    assert (len(found.catalogue.artists), found.catalogue.items["title"][0]) == (providers, 'Été "101"; AC\\DC')


def test_a_label_does_not_go_by_the_name_of_one_of_its_artists(put):
    put("items.csv", "item,artist_name,label", *((item, f"Band {item % 4}", f"Label {item % 2}") for item in ITEMS))
    assert read("plays.csv --items items.csv").providers["101"] == "Band 1"
    assert read("plays.csv --items items.csv --set dataset.items.artist=label").providers["101"] == "Label 1"


@pytest.mark.parametrize("third", [20240110, 1999, 964982703])
def test_a_date_is_not_taken_for_a_count(put, third):
    put("plays.csv", *((user, item, third + count) for user, item, count in ROWS))
    assert answered("plays.csv", ("times, dates or ids", "none")).log.plays.sum() == 24


def test_nor_is_an_items_total_or_one_of_two_counts(put):
    put("plays.csv", "user,item,views", *((user, item, 7 * item) for user in range(9) for item in ITEMS))
    asks("plays.csv", "same in all rows of each item")
    put("plays.csv", "user,item,play_count,views", (1, 1, 1, 1))
    asks("plays.csv", "could be 'play_count' or 'views'")


@pytest.mark.parametrize(
    ("column", "play", "other", "choice"),
    [
        ("event", "play", "dislike", "play"),
        ("what", "Listen", "skip", "Listen"),
        ("event_type", 2, 7, '"2"'),
        ("rating", 1, -1, "at_least"),
        ("finished", "yes", "no", "yes"),
        ("skipped", "", "TRUE", '""'),
    ],
)
def test_rows_that_may_be_no_plays_need_an_answer_however_far_down(put, column, play, other, choice):
    rows = [(user, item, play) for user, item, _ in ROWS * 20] + [(user, 999, other) for user in range(11, 17)]
    put("plays.csv", f"user,item,{column}", *rows)
    found = answered("plays.csv", (f"some rows may not be plays, since '{column}'", choice))
    assert found.size == (6, 12, 24) and found.log.plays.sum() == 480
    steps = found.funnel[["step", "items", "artists", "rows", "rows_lost"]].to_numpy().tolist()
    assert steps[:2] == [["read", 13, 13, 486, 0], ["rows left out by keep", 12, 12, 480, 6]]
    assert read(f"plays.csv --set dataset.interactions.keep.{column}=all").size == (6, 13, 30)


def test_a_few_words_that_differ_from_row_to_row_are_asked_about_unless_their_name_explains_them(put):
    rows = [(user, item, word) for user, item, _ in ROWS for word in ("abgespielt", "abgespielt", "weiter")]
    put("plays.csv", "user,item,Aktion", *rows)
    assert answered("plays.csv", ("'Aktion' holds", "abgespielt")).log.plays.sum() == 48
    put("plays.csv", "user,item,device", *rows)
    assert read("plays.csv").log.plays.sum() == 72
    put("plays.csv", "user,item,Abo", *((user, item, "ab"[user % 2]) for user, item, _ in rows))
    assert read("plays.csv").log.plays.sum() == 72


def test_usual_further_columns_raise_no_question(put):
    rows = [(u, i, 1700017853000000 + u * i + n, ("ios", "web")[n], f"5.{n}.0") for u, i, _ in ROWS for n in (0, 1, 1)]
    put("plays.csv", "user,item,at,device.category,app_version", *rows)
    assert read("plays.csv").log.plays.sum() == 72


def test_keep_takes_what_yaml_makes_of_a_value_and_refuses_a_misspelt_one(put):
    put("plays.csv", "user,item,done,how", "u,a,Yes,stream", "u,b,No,stream", "u,c,Yes,radio", ",,Yes,login")
    keep = "plays.csv --set 'dataset.interactions.keep={done: yes, how: [%s]}'"
    assert read(keep % "stream, radio").plays == [("u", "a", 1), ("u", "c", 1)]
    asks(keep % "stream, raido", "no row has the how 'raido'.*Did you mean 'radio'")


def test_the_values_to_keep_are_taken_as_typed(put):
    put("plays.csv", "user,item,code", "u,a,010", "u,b,8", "u,c,NO", "u,d,0")
    assert list(read("plays.csv --set 'dataset.interactions.keep.code=[010, NO]'").log.items) == ["a", "c"]


def test_no_note_names_a_key_that_may_be_a_user(put):
    put(
        "plays.jsonl",
        '{"user": "ann", "item": 1, "shared": {"bob": "mail", "u7": "chat", "via": "x"}}',
        '{"user": "bob", "item": 1}',
    )
    assert "; not used: fields of shared, shared.via;" in read("plays.jsonl").note("read")


@pytest.mark.parametrize(
    ("header", "copies", "choice"),
    [
        ("plays,genre", lambda n: [(n, "rock"), (n, "pop")], "[]"),
        ("at,genre", lambda n: [(f"2024-01-0{day + 1}", tag) for day in range(n) for tag in ("rock", "pop")], '"at"'),
        ("play_count,at", lambda n: [(n, f"2024-01-0{day + 1}") for day in range(n)], "[]"),
        ("play_count,at", lambda n: [(day + 1, f"2024-01-0{day + 1}") for day in range(n)], "[]"),
        ("play_count,at", lambda n: [(day + 1, f"2024-01-0{day + 1}") for day in [*range(1, n), 0]], "[]"),
    ],
    ids=["counts joined to tags", "plays joined to tags", "a total on each play", "a running total", "unsorted"],
)
def test_copies_of_a_row_do_not_add_up(put, header, copies, choice):
    put("log.csv", f"user,item,{header}", *((user, item, *rest) for user, item, n in ROWS for rest in copies(n)))
    assert answered("log.csv", ("Do such rows add up", choice)).plays == read("plays.csv").plays


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("odds", [0.2, 0.6, 0.95])
def test_daily_counts_add_up_with_no_question(put, seed, odds):
    rng = np.random.default_rng(seed)
    rows = [(user, item, rng.geometric(odds)) for user, item, _ in ROWS for _ in range(6)]
    put("log.csv", "user,item,plays", *rows)
    assert read("log.csv").log.plays.sum() == sum(count for *_, count in rows)


def test_purchases_add_no_hours(put):
    bought = [(user, f"Game {item}", "purchase", 1.0, 0) for user, item, _ in ROWS]
    put("log.csv", *bought, *((user, f"Game {item}", "play", 1.5 * n, 0) for user, item, n in ROWS if n > 1))
    found = answered("log.csv", ("no header", "item=2"), ("'column 3' holds", '"play"'), ("the play count", "=4"))
    assert (found.log.plays.nnz, found.log.plays.sum()) == (18, 81)


def test_genres_with_spaces_between_them(put):
    rows = ["101\tAction", "102\tAction Comedy", "103\tComedy Drama", "104\tDrama"]
    split = [("101", "Action"), ("102", "Action"), ("102", "Comedy"), ("103", "Comedy"), ("103", "Drama")]
    put("demo.item", "item_id:token\tclass:token_seq", *rows)
    assert read("plays.csv --tags demo.item").tags == [*split, ("104", "Drama")]
    put("demo.item", "item\tgenres", *rows)
    assert answered("plays.csv --tags demo.item", ('Does " " join', '" "')).tags == [*split, ("104", "Drama")]


@pytest.mark.parametrize("column", ["user", "item"])
def test_100_beside_100_point_0(put, column):
    frame = pd.DataFrame(ROWS, columns=["user", "item", "plays"])
    put(
        "plays.csv",
        frame[::2].to_csv(index=False) + frame[1::2].astype({column: float}).to_csv(header=False, index=False),
    )
    if column == "item":  # odd and even items never meet, so the item table shows it
        put("items.csv", "item,artist", *((item, "A") for item in ITEMS))
    options = "plays.csv" + (" --items items.csv" if column == "item" else "")
    found = answered(options, (r"\.0|decimal point", "true"))
    assert found.size == (6, 12, 24) and "." not in "".join([*found.log.users, *found.log.items])


@pytest.mark.parametrize("word", ["NULL", "\\N", "nan", "None", "undefined"])
@pytest.mark.parametrize("row", ["{},101,1", "11,{},1"])
def test_a_null_word_is_no_id(put, word, row):
    put("plays.csv", "user,item,plays", *ROWS, row.format(word))
    found = answered("plays.csv", ("line 26: .* may mean that there is none", "true"))
    assert found.size == (6, 12, 24) and found.funnel["rows_lost"][1] == 1


@pytest.mark.parametrize(
    ("option", "header", "row"),
    [
        ("items", "item,artist", "{},A"),
        ("items", "item,artist_id", "102,{}"),
        ("tags", "item,tag", "{},rock"),
        ("users", "user,plan", "{},free"),
        ("lists", "user,item,rank", "11,{},2"),
    ],
)
@pytest.mark.parametrize(("value", "question"), [("NULL", "none"), ("1.2E+11", "rounded"), ("{}.0", "decimal point")])
def test_every_id_column_is_checked(put, option, header, row, value, question):
    good = 11 if option == "users" else 101
    put(
        "table.csv",
        header,
        row.format(good).replace("102,", "101,").replace(",2", ",1"),
        row.format(value.format(good)),
    )
    asks(f"plays.csv --{option} table.csv", f"table.csv, line 3: .*{question}")


def test_ids_whose_last_digits_a_float_has_lost():
    for ids in (np.float32([2**24 + 2, 5]), np.float64([2**60, 5]), [f"{10**14 + n}000" for n in range(6)]):
        with pytest.raises(AuditError, match=r"row 1: the user value .* was rounded"):
            logs.dataset(pd.DataFrame({"user": ids, "item": "a"}))


def test_two_songs_of_one_title_are_two_items(put):
    rows = [(user, f"Band {item % 4}", "Intro" if item < 103 else f"Tune {item}") for user, item, _ in ROWS]
    put("log.csv", "user,artist,title", *rows)
    found = answered("log.csv --items log.csv", ("this title has come up with another artist", "artist"))
    assert found.size == (6, 12, 24) and found.providers["Band 2 | Intro"] == "Band 2"
    put("log.csv", *((user, "2001-01-01T00:00:00Z", *names) for user, *names in rows))
    assert answered("log.csv", ("no header", "item=4"), ("another column 3", "[3, 4]")).size == (6, 12, 24)


def test_the_parts_of_a_key_cannot_run_into_each_other(put):
    put("log.csv", "user,a,b", "u,x | y,z", "u,x,y | z", "u,x \\,| y")
    assert read("log.csv --set 'dataset.interactions.item=[a, b]'").size == (1, 3, 3)


def test_a_column_that_is_not_used_may_come_twice(put):
    rows = ((user, f"a{item % 4}", f"Band {item % 4}", f"t{item}", f"Tune {item}") for user, item, _ in ROWS)
    put("log.csv", "user,artist_id,artist,artist_id,song", *rows)
    assert read("log.csv").size == (6, 12, 24)


def test_a_log_is_its_own_item_table(put):
    rows = ((at, f"u{u}", f"s{i}", float(n), f"Band {i % 4}", 1990 + i % 3) for at, (u, i, n) in enumerate(ROWS))
    put("log.csv", ",user_id,song_id,listen_count,artist_name,year", *rows)
    found = read("log.csv --items log.csv")
    assert (found.size[1], len(found.catalogue.artists), found.log.plays.sum()) == (12, 4, 60)
    assert list(found.catalogue.item_attributes) == ["year"]


def test_movielens_1m(put):
    put("ratings.dat", *(f"{user}::{item}::{count}::10000011{user}" for user, item, count in ROWS))
    put(
        "movies.dat",
        *(f"{i}::Marée{', La' * (i % 2)} {i}::{'Drama|War' if i % 2 else 'Comedy'}" for i in ITEMS),
        encoding="latin-1",
    )
    found = answered(
        "ratings.dat --items movies.dat --tags movies.dat",
        *[("no header", "item=2"), ("the play count", "none")],
        *[("not utf-8", "items"), ("column 3 repeats", "none"), ("not utf-8", "tags"), ("holds no numbers", "tag=3")],
    )
    assert found.size == (6, 12, 24) and {tag for _, tag in found.tags} == {"Drama", "War", "Comedy"}
    assert found.providers["101"] == "Marée, La 101"


@pytest.mark.parametrize("row", ["{}  {}  {}", "  {:>4} {:>9} {} ", "{}<SEP>{}<SEP>{}"])
def test_runs_of_spaces_and_other_long_delimiters(put, row):
    put("ratings.txt", *(row.format(*cells) for cells in ROWS))
    assert read("ratings.txt").plays == read("plays.csv").plays


LIST_SHAPES = {
    "bare.txt": [" ".join(map(str, [user, *items])) for user, items in LISTS.items()],
    "cell.csv": ["user_id,items", *(f'{user},"{items}"' for user, items in LISTS.items())],
    "wide.csv": ["user_id,item_1,item_2,item_3", *((user, *items) for user, items in LISTS.items())],
    "scores.tsv": ["\t".join(map(str, row)) for row in SCORED],
    "rank-zero.csv": ["user,item,rank,score", *((user, item, 0, score) for user, item, score in SCORED[::-1])],
    "masked.csv": [
        "user,item,score",
        "11,101,-inf",
        "12,103,NaN",
        "13,105,",
        "14,107,-3.4028235e+38",
        "15,109,-1e9",
        *SCORED,
    ],
    "map.json": [str({str(user): items for user, items in LISTS.items()}).replace("'", '"')],
}


@pytest.mark.parametrize("name", [*LIST_SHAPES, "nested.parquet"])
def test_lists_in_each_shape(put, name):
    if name in LIST_SHAPES:
        put(name, *LIST_SHAPES[name])
    else:
        structs = [[{"movieId": item, "rating": 0.5} for item in items] for items in LISTS.values()]
        pd.DataFrame({"userId": list(LISTS), "recommendations": structs}).to_parquet(name)
    found = read(f"plays.csv --lists {name}")
    assert found.lists["served"] == SLOTS
    assert found.list_funnels["served"]["rows"].tolist()[:2] == [23 if name == "masked.csv" else 18, 18]


@pytest.mark.parametrize("order", ["score", "rank"])
def test_two_lists_of_a_user_are_not_merged(put, order):
    rows = [(user, item, "for-you", rank) for user, rank, item in SLOTS] + [
        (user, 101, "charts", 1) for user in (11, 12)
    ]
    put("served.csv", f"user,item,carousel,{order}", *rows)
    found = answered("plays.csv --lists served.csv", ("'carousel'", "charts"))
    assert found.lists["served"] == [("11", 1, "101"), ("12", 1, "101")]


def test_a_slot_that_is_left_out_moves_no_other(put):
    put("served.csv", "user,item,rank,shown", "11,101,0,no", "11,102,1,yes", "12,101,0,no", "12,102,1,yes")
    found = answered("plays.csv --lists served.csv", ("not have been shown", "yes"))
    assert found.lists["served"] == [("11", 2, "102"), ("12", 2, "102")]


def test_the_funnel_of_lists_names_the_columns_left_out(put):
    put("served.csv", "user,item,rank,score,clicked", "11,101,1,0.7,1", "11,102,2,0.5,0")
    note = read("plays.csv --lists served.csv").list_funnels["served"]["note"][0]
    assert note == "user from user, item from item, rank from rank, click from clicked; not used: score"


@pytest.mark.parametrize(
    "cell",
    [
        "Band 1;Band 2",
        "Band 1|Band 2",
        "Band 1 feat. X",
        "Band 1 & Band 2",
        '"Band 1, Band 2"',
    ],
)
def test_several_providers_are_not_taken_for_one_name(put, cell):
    put("items.csv", "item,artists", f"101,{cell}", *((item, f"Band {item % 4}") for item in ITEMS[1:]))
    found = answered("plays.csv --items items.csv", ("line 2: 'artists' seems to hold several", "first"))
    assert (found.providers["101"], len(found.catalogue.artists)) == ("Band 1", 4)


def test_names_with_marks_in_them_are_names(put):
    put("items.csv", "item,artist", "101,[unknown]", "102,{{ 7*7 }}", "103,=cmd|x")
    assert list(read("plays.csv --items items.csv").providers.values())[:3] == ["[unknown]", "{{ 7*7 }}", "=cmd|x"]
    names = ["Earth, Wind & Fire", "AC/DC", "[unknown]", "Sunn O)))", "(hed) p.e.", "{fields}", "Tolkien, J. R. R."]
    put("items.csv", "item,artist", *(f'{item},"{name}"' for item, name in zip(ITEMS, names, strict=False)))
    assert list(read("plays.csv --items items.csv").providers.values())[:7] == names


@pytest.mark.parametrize(
    "cell", ["{'id': 1, 'name': 'A'}", "[{'id': 1}, {'id': 2}]", "[(1, 0.5), (2, 0.4)]", "[1 2 ... 9]", "1:3 2:1"]
)
@pytest.mark.parametrize(("option", "header"), [("items", "item,artist"), ("tags", "item,tag"), ("lists", "user,item")])
def test_an_object_is_refused(put, cell, option, header):
    put("table.csv", header, f'101,"{cell}"')
    asks(f"plays.csv --{option} table.csv", "line 2: .* is a nested object")


@pytest.mark.parametrize(
    ("options", "lines", "question"),
    [
        ("t.csv", ["user,artist,name", "u,Abba,SOS", "u,Abba,Waterloo"], "is the item 'artist', or any of ..name"),
        ("t.csv", ["u1,2020-09-13T12:26:40Z,500", "u1,2020-09-13T12:42:57Z,505"], "no header.*user=1 .*item=3"),
        ("t.csv", ["0,u1,500", "1,u1,505", "2,u2,500"], "no header.*user=2 .*item=3"),
        ("t.json", ['{"uid": ["u1", "u2"], "sid": ["a", "b"]}'], "is clearly the item"),
        ("t.csv", ["user,item", "u,a", "\ufeffuser,item", "v,a"], "line 3: the header appears again"),
        ("t.csv", ["user,item", "-----,-----", "u,a"], "line 2: .* there is none"),
        (
            "t.csv --set dataset.interactions.user=c1 --set dataset.interactions.item=c*",
            ["c0,c1", "u,a"],
            "another role",
        ),
        ("plays.csv --lists t.csv", ["user,item_id,recommended_item_id,rank", "11,101,105,1"], "served, or any of"),
        ("plays.csv --lists t.jsonl", ['{"user": 11, "items": [101], "predicted": [105]}'], "served, or any of"),
        ("plays.csv --lists t.jsonl", ['{"user": 11, "items": [[101, 0.9]]}'], "the item is a nested object"),
        ("plays.csv --lists t.csv", ["user,item,rank", "11,101,0.93", "11,102,0.12"], "may be a score"),
        ("plays.csv --lists t.csv", ["user,item,rank,score", "11,101,2,0.9", "11,102,1,0.1"], "has the lowest score"),
        ("plays.csv --tags t.csv", ["item,genre,value", "101,rock,1", "101,pop,0"], "tags do not apply"),
        ("plays.csv --tags t.csv --set dataset.tags.tag=rock", ["item,rock", "101,1", "102,0"], "holds a yes or no"),
        ("plays.csv --tags t.csv", ["item,genre,genre2", "101,rock,pop"], "'genre' or 'genre to genre2'"),
        ("plays.csv --items t.csv", ["item,artist_id,artist_name", "101,0,Cure", "102,0,Devo"], "'0' may mean"),
        (
            "t.csv",
            ["user,content_id,media_type", "u,27,movie", "v,27,tv"],
            "content_id has come up with another media_type",
        ),
        ("t.csv", ["user,recording_msid,track_name", "u,r1,Intro", "u,r2,Intro"], "another recording_msid"),
        ("t.csv", ["user,series,episode", "u,Lost,1", "v,Dark,1"], "episode has come up with another series"),
        ("t.csv", ["user,item", *(f'{user},"[0, 0, 0, {user + 1}]"' for user in range(9))], "'0' may mean"),
        ("t.csv", ["user,item", *((user, 1) for user in (0, *range(10_001, 10_009)))], "'0' may mean"),
        ("t.csv", ["user,item,order_status", "u,a,sent", "u,b,cancelled"], "may not be plays"),
        ("t.csv", ["user,item,total_listening_time", "u,a,00:02:10"], "save it in seconds"),
        ("plays.csv --lists t.csv", ["user,item,score,display_order", "11,101,0.2,1"], "the order could be"),
        ("plays.csv --lists t.jsonl", ['{"user": 11, "items": [101, 102], "scores": [0.2, 0.9]}'], "not in the order"),
        ("plays.csv --tags t.dat", [f"{n}::Film no {n}::A|B" for n in ITEMS], "column 3 its weight"),
        ("plays.csv --items t.csv", ["item,artist", *((n, "Unknown Artist") for n in ITEMS)], "may mean"),
        ("plays.csv --items t.csv", ["item,label,made_by", "101,Tune,A"], "any of .*made_by.* the provider"),
        ("plays.csv --items t.csv", ["item,title,label", "101,a,0", "102,b,1"], "the provider"),
    ],
)
def test_other_tables_with_two_readings(put, options, lines, question):
    put(next(word for word in options.split() if word.startswith("t.")), *lines)
    asks(options, question)


def test_a_null_word_is_no_group_and_a_tag_may_stand_in_quotes(put):
    put("users.csv", "user,country", "11,\\N", "12,NA", "13,NA", "14,SE")
    put("tags.tsv", "item\ttags", '101\trock|"jazz"', "102\tjazz")
    found = read("plays.csv --users users.csv --tags tags.tsv")
    assert list(found.users["country"].cat.categories) == ["NA", "SE"]
    assert found.tags == [("101", "jazz"), ("101", "rock"), ("102", "jazz")]


def test_a_poor_join_is_a_warning_in_python():
    frames = logs.frames(40, 40)
    users = pd.DataFrame({"user": frames["plays"]["user"].unique()[:14]})
    served = logs.served(**{"listener-0000": ["s000", "new"]})
    with pytest.warns(AuditWarning) as caught:
        recaudit.audit(frames["plays"], served, items=frames["items"][:4], users=users)
    first, second, third = (str(warning.message) for warning in caught)
    assert first.startswith("Only 9.8% of the audited items") and second.startswith("Only 35.0% of the audited users")
    assert "the figures on providers and attributes describe" in first
    assert third.startswith("1 of the 2 slots of “served”")


def test_with_no_providers_in_it_a_poor_item_table_limits_only_the_attributes(put):
    put("items.csv", "item,country", "101,SE", "102,SE", "103,NO")
    found = read("plays.csv --items items.csv")
    (warning,) = poor_joins({"data_funnel": found.funnel})
    assert "the figures on attributes describe" in warning and len(found.catalogue.artists) == 12
