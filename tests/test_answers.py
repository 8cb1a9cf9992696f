"""Every setting that a message offers works when pasted, and the command drops no option."""

import ast
import inspect
import shutil
import zipfile
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest
import recaudit
from recaudit.cli.command import read_arguments
from recaudit.compute.fingerprint import PACKAGE
from recaudit.data import published
from recaudit.data.download import fetch
from recaudit.errors import Answer, AuditError
from recaudit.storage.results.folder import ResultsFolder

from tests import logs
from tests.asking import asks, offers, read, settings

PLAYS = "user,item,plays\n1,1,1\n1,2,2\n2,2,3\n2,3,4\n"
PLUGIN = "class Mine:\n def fit(self, plays, seed): ...\n def scores(self, users): return [[1, 2, 3]] * len(users)"
OUTCOMES = "--lists l.csv --set recommenders.served.outcomes=t"
# The options after the plays, the content of the file `t`, and the question. With no options, `t` is the plays.
QUESTIONS = [
    ("", "user,item\n1,é".encode("cp1252"), "not utf-8"),
    ("", "user,item\n1,é".encode("utf-16"), "not utf-8"),
    ("", "who,what\nu,a\nv,b", "cannot tell whether"),
    ("", "1::a,b\n2::c,d", "could be split at"),
    ("", "1  2\t3\n2  2\t3", "could be split at"),
    ("", 'user,item\nu,"a\nv,b', "does not end properly"),
    ("", "user,item\nu,a\\,b\nv,b", "3 cells"),
    ("", "1 2 3\n" * 400 + "1  2 3", "4 cells"),
    ("", "1 2 3\n2 3 4\n3 4", "2 cells"),
    ("", "user,item\nu,a\n,b", "cell is empty"),
    ("", "user,song_id,track_id\nu,a,b", "could be"),
    ("", "user,song_id,song_id\nu,a,b", "could be"),
    ("t --set dataset.interactions.header=true", "user,no,it's,a.b=c,007,none,r1,r2\nu,a,b,c,d,e,f,g", "clearly"),
    ("", "1,A a,B b,4\n2,C c,D d,5", "no header"),
    ("", "user,item_1,item_2\n1,0,0\n2,1,1", "counts and not items"),
    ("", "0,u,a\n1,u,b\n2,v,a", "no header"),
    ("", "user,artist,uri\nu,A,a", "is the item"),
    ("t --set dataset.interactions.user=V1", "V1,V2,V3\nu,a,3", "clearly the item"),
    ("", "user,item,plays\nu,a,0", "every count"),
    ("p.csv --tags t", "item,tag,has\n1,a,1\n1,b,0", "do not apply"),
    (
        "p.csv --tags t",
        "item,tag,relevance\n" + "".join(f"{n // 3},t{n % 3},0.{n}\n" for n in range(9)),
        "do not apply",
    ),
    ("p.csv --lists t", "user,item,rec_item,rank\n1,1,2,1", "served, or any"),
    ("p.csv --lists t", "user,item,rank,final_rank\n1,1,1,1", "the order could be"),
    ("p.csv --lists t", "user,item,rank\n1,1,0.9", "has fractions"),
    ("p.csv --lists t", "user,item,rank,score\n1,1,1,0.1\n1,2,2,0.9", "lowest score"),
    ("", 'user,item,plays\nu,"[1, 2]",[1]\nv,"[1, 2]","[1, 2]"', "another number"),
    ("", "user,item,at,genre\nu,a,2024-01-01,x\nu,a,2024-01-01,y", "add up"),
    ("", "user,item,deleted_at\nu,a,2024-01-01\nu,b,", "may not be plays"),
    ("p.csv --items t", "1,2003,a\n2,2004,b", "like years"),
    ("p.csv --lists t", 'user,items,scores\n1,"[1, 2]","[0.1, 0.2]"', "order of their scores"),
    ("", "user,item,secs\nu,a,3", "the play count"),
    ("", "1,2,x\n1,3,y", "holds no numbers"),
    ("", "1,2,20240101\n1,3,20240101", "times, dates"),
    ("", "user,item,plays\nu,a,1e99", "over the limit"),
    ("", "user,item,plays\nu,a,1\nu,b,-1", "is negative"),
    ("", "user;item;plays\nu;a;1,234", "two ways"),
    ("", "user,item,event.type,vote\nu,a,no,1\nu,b,it's on,-1", "may not be plays"),
    ("", "user,item,vote\nu,a,0.5\nu,b,-1", "may not be plays"),
    ("", "user,artist,track\nu,X,Intro\nv,Y,Intro", "another artist"),
    ("", "user,item\nu,1;2\nu,2;3\nu,3;4", "join them"),
    ("", "user,item\nu,NULL\nu,a", "there is none"),
    ("", "user,item\nu,1\nu,1.0", "decimal point"),
    ("", "user,item\nu,1.2E+11", "was rounded"),
    ("t.jsonl", '{"user": 1, "item": 1}\n{"user"', "whole JSON object"),
    ("t --items p.csv --set dataset.items.artist=none", "user,item\nu,1.0", r"ends in \.0"),
    ("p.csv --set filter.min_item_users=9", "", "leaves nothing"),
    ("p.csv --items t", "1,a,b,c\n2,a,b,c", "no header"),
    ("p.csv --items t", "1,a,x\n2,b,x", "column 3 repeats"),
    ("p.csv --items t", "item,Host\n1,X", "the provider"),
    ("p.csv --items t", "item,author,publisher\n1,X,Y", "could be"),
    ("p.csv --items t", "item,artist\n1,\n9,X", "no audited item has an artist"),
    ("p.csv --items t", "item,artist\n1,X\n2,X;Y", "several values"),
    ("p.csv --items t", "item,artist\n1,X\n2,NULL", "there is none"),
    ("p.csv --items t", "item,artist\n1,X\n1,Y", "earlier row"),
    ("p.csv --items t", "id,rec_id,artist\n1,2,X\n2,1,Y", "of the plays' ids"),
    ("p.csv --items t", "artist_id,disc_id,country\n1,2,SE", "names providers"),
    ("p.csv --users t", "user,plan\n1,a\n1,b\n2,a\n3,a", "earlier row"),
    ("p.csv --tags t", "item,tag\n1,a;b\n1,c", "join them"),
    ("p.csv --tags t", "item,tag,weight\n1,a,-1", "is negative"),
    ("p.csv --tags t", "1,a,b\n1,c,d", "holds no numbers"),
    ("p.csv --tags t --set dataset.tags.artist=who", "who,tag\n1,a", "need dataset.items"),
    ("p.csv --tags t --items i.csv", "artist_id,tag\n1,a", "names providers"),
    ("p.csv --lists t", "user,item,p\n1,1,0.5\n1,2,0.2", "no rank or score"),
    ("p.csv --lists t", "1,1,3\n2,2,1", "a rank or a score"),
    ("p.csv --lists t", "1,1,x\n1,2,y", "a rank or a score"),
    ("p.csv --lists t", "user,item,rank,shown\n1,1,1,1\n1,2,2,0", "not have been shown"),
    ("p.csv --lists t", "user,item,score,row\n1,1,1,a\n1,2,2,a\n1,3,2,b", "several lists"),
    ("p.csv --lists t", "user,item,rank,score\n1,1,1,3\n1,2,1,2\n1,3,2,1", "this rank already"),
    ("p.csv --lists t", "user,item,rank\n1,1,1\n1,2,1", "this rank already"),
    ("p.csv --lists t", "user,item,rank\n1,1,1\n1,1,1", "this item already"),
    ("p.csv --lists t", "user,item,rank,day\n1,1,1,2024-01-01\n1,1,1,2024-01-02", "another 'day'"),
    ("p.csv --lists t", "user,item,rank,arm\n1,1,1,a\n2,1,1,b", "several systems"),
    ("p.csv --lists t --set recommenders.served.header=true", "item,rank\n1,1\n2,2", "clearly the user"),
    ("--lists t", "item,time,shown_at\n1,2024-01-01,2024-01-02", "the time could be"),
    ("dated.csv --lists t", "user,item,rank,request,time\n1,1,1,a,2024-01-01\n1,1,1,b,2024-01-02", "needs those of"),
    ("t --set dataset.interactions.origin=source", "user,item,source\n1,1,home\n1,2,search", "mean by"),
    (f"p.csv {OUTCOMES}", "user,item,secs\n1,1,3", "the play count"),
    ("p.csv --set 'recommenders.mine={kind: python, path: mine.py}'", "", "needs a class"),
]


def audit_tags(options):
    given = settings(options).model_dump(include={"tag_counting"})
    tags = pd.DataFrame({"item": ["a"], "tag": ["rock"]})
    recaudit.audit(logs.pairs(u="ab"), logs.served(u="a"), tags=tags, **given)


def audit_unheard(options):
    recaudit.audit(logs.pairs(u="ab"), **settings(options).model_dump(include={"recommenders"}))


def check_download(options):
    fetch(published.downloads(settings(options).dataset)["ml-latest-small.zip"], Path())


def check_fresh_download(options):
    with mock.patch(
        "recaudit.data.download._transfer", return_value=(Path(shutil.copy("ml-latest-small.zip", "z")), "md5:00")
    ):
        fetch(published.downloads(settings(options).dataset)["ml-latest-small.zip"], Path("new"))


def find_ratings(options):
    published.holder(Path(settings(options).dataset.folder), "ratings.csv")


def start_a_run(options):
    folder = ResultsFolder(Path("results", settings(options).name))
    folder.refuse_others_files([folder.page])


def ask_for_events(options):
    return read(options).data.events


OTHER_QUESTIONS = [
    (ask_for_events, "dated.csv", "the order of the plays is not known"),
    (ask_for_events, "dated.csv --set dataset.interactions.time=day", "whether the day or the month comes first"),
    (audit_tags, "p.csv --set tag_counting.rule=strong", "No tag counts"),
    (audit_unheard, "p.csv --set 'recommenders.top={kind: popular, repeats: false}'", "gives no user a list"),
    (check_download, "movielens-small.yaml", "has the checksum"),
    (check_fresh_download, "movielens-small.yaml", "came whole"),
    (find_ratings, "movielens-small.yaml --set dataset.folder=in", "more than once"),
    (start_a_run, "p.csv --name taken", "did not write it"),
]


def places_that_offer():
    """Where each call that makes an answer ends."""
    makers = {"Answer", "answer", "skipping", "keeping", "keeping_all", "keeping_each"}
    return {
        (file.relative_to(PACKAGE).as_posix(), node.end_lineno, node.end_col_offset)
        for file in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", "")) in makers
    }


def test_every_answer_in_the_source_is_pasted_and_gets_past_its_question(put, monkeypatch):
    made_at, make = {}, Answer.__init__

    def noting_its_callers(self, *arguments):
        make(self, *arguments)
        frame, made_at[id(self)] = inspect.currentframe(), set()
        while (frame := frame.f_back) and (file := Path(frame.f_code.co_filename)).is_relative_to(PACKAGE):
            at = inspect.getframeinfo(frame, 0).positions
            made_at[id(self)].add((file.relative_to(PACKAGE).as_posix(), at.end_lineno, at.end_col_offset))

    def paste_each(run, options, question):
        with pytest.raises(AuditError, match=question) as raised:
            run(options)
        error = raised.value
        flags = offers(error.worded(Answer.as_flags))
        assert len(flags) == len(error.answers) > 0
        for offer in flags:
            settings(f"{options} {offer}")
            try:
                run(f"{options} {offer}")
            except AuditError as later:  # the next question, or a fault that this choice lays bare
                assert later.problem != error.problem and "there is no column" not in later.problem, offer
        return set().union(*(made_at[id(answer)] for answer in error.answers))

    monkeypatch.setattr(Answer, "__init__", noting_its_callers)
    for name, content in {
        "p.csv": PLAYS,
        "l.csv": "user,item,rank\n1,1,1",
        "i.csv": "item,band\n1,1",
        "mine.py": PLUGIN,
        "dated.csv": "user,item,day\n1,1,01/02/2024",
    }.items():
        put(name, content)
    for name in ("in/a/ratings.csv", "in/b/ratings.csv", "results/taken/report.html"):
        put(name)
    with zipfile.ZipFile("ml-latest-small.zip", "w") as archive:
        archive.writestr("ratings.csv", "")
    pasted = set()
    for options, content, question in QUESTIONS:
        Path("t.jsonl" if "jsonl" in options else "t").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        pasted |= paste_each(read, options or "t", question)
    for run, options, question in OTHER_QUESTIONS:
        pasted |= paste_each(run, options, question)
    assert sorted(places_that_offer() - pasted) == []


def test_in_python_the_answers_are_keywords():
    plays = logs.pairs(u="ab").assign(event=["play", "skip"])
    with pytest.raises(AuditError, match=r"Use dataset=\{'interactions': \{'keep': \{'event': \['play'\]\}\}\} or"):
        recaudit.audit(plays)
    tables = recaudit.audit(plays, logs.served(u="a"), dataset={"interactions": {"keep": {"event": ["play"]}}})
    assert tables["data_funnel"]["rows"].tolist()[:2] == [2, 1]


def test_a_published_file_is_offered_no_setting_that_it_does_not_have(put, tmp_path):
    put("ratings.csv", "userId,movieId,timestamp", "1,1,5", "1,,6")
    put("movies.csv")
    with pytest.raises(AuditError, match=r"line 3: .* not the file as it was published") as raised:
        logs.built({"dataset": {"source": "movielens-small", "folder": str(tmp_path)}})
    assert not raised.value.answers


@pytest.fixture
def files(put):
    put("p.csv", PLAYS)
    for name, item in (("a", 1), ("b", 2)):
        put(f"{name}.csv", "user,item,rank,artist", (item, item, 1, name))


@pytest.mark.usefixtures("files")
class TestTheCommand:
    def test_one_key_of_a_default_changes_and_the_rest_stays(self):
        before = settings("p.csv").model_dump()
        for key, value in {
            "recommenders.als.confidence": "log",
            "recommenders.als-unheard.factors": 8,
            "feedback.scenarios.paper.users": "random",
            "paradox.scenarios.figure2.steps": 9,
        }.items():
            after = pd.json_normalize(settings(f"p.csv --set {key}={value}").model_dump()).iloc[0].to_dict()
            assert after == pd.json_normalize(before).iloc[0].to_dict() | {key: value}
        assert list(settings("p.csv --set recommenders.knn.kind=knn").recommenders) == ["knn"]

    def test_a_file_option_given_twice_reads_both(self):
        found = read("p.csv --items a.csv --items b.csv --lists a.csv --lists b.csv")
        assert found.providers == {"1": "a", "2": "b", "3": ""}
        assert found.lists == {"served-a": [("1", 1, "1")], "served-b": [("2", 1, "2")]}

    def test_a_mapping_takes_back_no_other_option(self):
        audit = settings(
            "p.csv --lists a.csv --items a.csv --set dataset.items.title=user --set 'dataset.items={artist: none}' "
            "--set 'recommenders={top: {kind: popular}}'"
        )
        assert (audit.dataset.items.path, audit.dataset.items.title, audit.dataset.items.artist) == (
            "a.csv",
            "user",
            "none",
        )
        assert list(audit.recommenders) == ["served", "top"]

    def test_a_second_value_is_refused_or_announced(self, put, capsys):
        asks("p.csv --items a.csv --set dataset.items=b.csv", "given twice, as 'a.csv' and as 'b.csv'. Keep one")
        assert settings("p.csv --set k=5 --set k=7").k == 7
        assert "k is given twice, as 5 and as 7. The second holds." in capsys.readouterr().err
        rules = "--set dataset.interactions.keep.source=all --set dataset.interactions.keep.source.at_least=0"
        file = settings(f"p.csv {rules} --set dataset.interactions.delimiter=::").dataset.interactions
        assert (file.keep["source"].at_least, file.delimiter) == (0, "::")
        put("audit.yaml", "dataset:", "  source: files", "  interactions: p.csv", "  interactions: a.csv")
        asks("audit.yaml", "line 4: 'interactions' is also on line 3")
        with pytest.raises(SystemExit):
            read_arguments(["run", "p.csv", "--name", "a", "--name", "b"])
