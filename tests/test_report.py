"""What the page says, and that users' text stays text."""

import csv
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import recaudit
from recaudit.config.load import parse
from recaudit.errors import AuditWarning
from recaudit.report.blocks import Results
from recaudit.report.figures.style import house_style
from recaudit.report.page import write_report
from recaudit.report.sections import dropped, feedback, named, paradox, providers, quality, remedies, styles, users
from recaudit.report.words import estimate, listed
from recaudit.storage.tables import write_tables

from tests import logs, reports
from tests.loops import ALS, loop_tables
from tests.runs import TINY_WORLD


def test_the_page_is_computed_from_the_tables_and_keeps_names_as_text(tmp_path):
    tables, page = reports.build(tmp_path)
    assert f"their audiences is {tables['exposure_summary']['artist_gini'][0]:.2f}" in page
    assert "<img" not in page and "<b>" not in page
    assert "listener-0" not in page and "/home/someone" not in page
    assert "Published" not in page and 'id="feedback"' not in page and "ynthetic data" not in page
    labels = {
        text.text
        for text in ElementTree.parse(tmp_path / "figures" / "top_tags.svg").iter("{http://www.w3.org/2000/svg}text")
    }
    assert set(logs.HOSTILE) <= labels
    assert {file.stem for file in tmp_path.glob("figures/*.png")} == {
        file.stem for file in tmp_path.glob("figures/*.svg")
    }


def test_everything_made_from_synthetic_data_says_so(tmp_path):
    _, page = reports.build(tmp_path, "synthetic")
    assert "Synthetic data." in page and "Published" not in page
    assert ["synthetic" in file.read_text() for file in tmp_path.glob("figures/*.svg")] == [True] * 4


def test_the_taste_profile_is_set_beside_the_published_values(tmp_path):
    _, page = reports.build(tmp_path, "taste-profile")
    assert all(value in page for value in ("445,067", "4.7807", "0.6182", "−9.4%"))
    assert all(rule in page for rule in ("once for each tag<", "by each tag&#39;s weight", "by an unknown rule"))


def test_a_log_too_small_for_any_group_still_gets_a_page(tmp_path):
    frames = {"plays": logs.pairs(u1="ab", u2="b"), "tags": pd.DataFrame({"item": ["a"], "tag": ["x"]})}
    _, page = reports.build(tmp_path, frames=frames)
    assert "only 2 users" in page and " nan" not in page


def sentences(module, tables, **config):
    section = module.section(Results(parse({"dataset": {"source": "lastfm-2k"}} | config), tables))
    return " ".join(
        [*section.warnings, *section.findings, *(block for block in section.blocks if isinstance(block, str))]
    )


def test_the_findings_say_if_lists_cover_only_some_users_and_lead_with_production(tmp_path):
    frames = logs.frames(100, 60)
    served = logs.served(**{user: ["s059"] for user in frames["plays"]["user"].unique()[:40]})
    logs.pairs(**{user: ["s000", "s001", "s002", "s003"] for user in frames["plays"]["user"].unique()}).to_csv(
        later := tmp_path / "later.csv", index=False
    )
    systems = {"als": ALS, "served": {"kind": "lists", "path": "x", "outcomes": str(later)}}
    tables = recaudit.audit(**frames, lists=served, recommenders=systems)
    assert sentences(dropped, tables, recommenders=systems).startswith("Only 40 of the 100 audited users have a list")
    assert (
        sentences(quality, tables, recommenders=systems)
        .split(" It is ")[1]
        .startswith("less accurate than recommending")
    )


def test_the_page_says_how_the_model_was_tuned_and_sets_it_beside_knn():
    systems = {"als": {"kind": "als", "factors": 8}, "paper": ALS}
    tables = recaudit.audit(**logs.frames(100, 60), recommenders=systems)
    text, chosen = sentences(quality, tables, recommenders=systems), tables["tuning"].query("chosen").iloc[0]
    assert f"tried {len(tables['tuning'])} settings and chose α = {chosen['alpha']:g} and λ = " in text
    assert f"(kNN), at {tables['accuracy'].set_index('recommender')['ndcg']['knn']:.3f}" in text
    assert "“paper”: not tuned, as the config sets α = 1 and λ = 0.01" in text
    assert sentences(quality, recaudit.audit(logs.pairs(u1="ab", u2="bc"))).startswith("The log is too small to tune")


def test_the_page_accuses_unbiased_lists_of_nothing():
    frames, systems = logs.frames(), {"served": {"kind": "lists", "path": "x"}}
    tables = recaudit.audit(**frames, lists=logs.unbiased(frames["plays"], np.random.default_rng(0)))
    with house_style():
        text = " ".join(sentences(module, tables, recommenders=systems) for module in (providers, styles, users))
    for words in (
        "not clearly more or less popular",
        "0 of the 60 artists clearly gain",
        "none of the 4 clearly",
        "no clear and sizeable gap",
    ):
        assert words in text
    assert (
        len(named.providers(Results(parse({"dataset": {"source": "lastfm-2k"}, "recommenders": systems}), tables))) == 1
    )


def test_short_histories_are_held_against_lists_that_are_as_short():
    plays = logs.frames(100, 60)["plays"].groupby("user").head(3)
    config = {"recommenders": {"random": {"kind": "random"}}}
    tables = recaudit.audit(plays, **config)
    shorter = recaudit.audit(plays, k=3, **config)["exposure_summary"].iloc[0]
    assert tables["exposure_summary"]["trimmed_artist_gini"][0] == pytest.approx(shorter["artist_gini"], abs=0.05)
    with house_style():
        assert "fill only 30% of the slots; cut as short" in sentences(providers, tables, **config)


def test_the_page_names_only_what_all_fits_share(tmp_path):
    """Every fit lists s000 and s001 to all, and a third item of its own choosing. Artists have one item each."""
    (path := tmp_path / "fickle.py").write_text(
        "import numpy as np\nclass Recommender:\n"
        " def fit(self, plays, seed): self.row = np.random.default_rng(seed).random(plays.shape[1]); self.row[:2] = 2\n"
        " def scores(self, users): return np.tile(self.row, (len(users), 1))"
    )
    config = {"recommenders": {"fickle": {"kind": "python", "path": str(path)}}, "k": 3}
    tables = recaudit.audit(logs.frames(400, 60)["plays"], **config)
    listed = tables["artist_exposure"].query("users_reached > 0")
    assert sorted(listed["finding"]) == ["above", "above", "fits differ"]
    _, gainers, _, nothing = named.providers(Results(parse({"dataset": {"source": "lastfm-2k"}} | config), tables))
    assert sorted(gainers.columns["Artist"]) == ["s000", "s001"]
    assert set(nothing.columns["Artist"]) <= set(tables["artist_exposure"].query("fits_listed == 0")["artist"])


def test_the_page_warns_of_a_poor_join_and_counts_providers_with_no_plays():
    items = pd.DataFrame({"item": ["a", "x", "y", "z"], "artist": ["A", "A", "B", "B"]})
    with pytest.warns(AuditWarning):
        text = sentences(dropped, recaudit.audit(logs.pairs(u1="ab", u2="bc"), items=items))
    assert text.startswith("Only 33.3% of the audited items, with 25.0% of the rows, are in the item table")
    assert "3 items that were neither played nor served, and with them 1 more artists" in text


def test_a_loop_with_too_few_users_for_any_style_still_gets_its_tables():
    audit = parse({"dataset": {"source": "lastfm-2k"}, "recommenders": {"als": ALS}, "feedback": {"rounds": 2}})
    tables = loop_tables(logs.dataset(**logs.frames(6, 40)), audit)
    assert tables["style_findings"].empty and len(tables["feedback_trends"])


def test_the_page_warns_of_a_stand_in_that_finds_no_taste():
    rng = np.random.default_rng(0)
    plays = logs.pairs(**{f"u{n}": rng.choice(100, 12, replace=False) for n in range(200)})
    assert "a poor stand-in" in sentences(quality, recaudit.audit(plays))
    assert "a poor stand-in" not in sentences(quality, recaudit.audit(**logs.frames()))


def test_a_loop_that_runs_out_of_items_is_not_judged():
    frames = logs.frames(40, 50)
    config = {"recommenders": {"als": ALS | {"repeats": False}}, "feedback": {"rounds": 6, "replicates": 2}}
    config["sweep"] = {"settings": {"factors": [4]}}
    with house_style():
        text = sentences(feedback, recaudit.audit(**frames, **config), **config)
    assert "users run out of items" in text and "At 1 of the 1 settings the trend cannot be judged" in text
    assert "nan" not in text and "that of the base" not in text


@pytest.mark.parametrize(
    ("plays", "reason"),
    [(logs.pairs(u1="a", u2="b"), "since accuracy cannot"), (logs.pairs(u1="ab", u2="bc"), "nothing to choose")],
)
def test_remedies_that_could_not_be_tried_are_not_reported_as_useless(plays, reason):
    assert reason in sentences(remedies, recaudit.audit(plays, recommenders={"als": ALS}, remedies=True))


def test_a_paradox_with_one_world_and_no_fans_of_the_extremes_is_not_judged():
    world = TINY_WORLD | {"gamma": [0.01, 1, 1, 1, 0.01]}
    config = {"paradox": {"worlds": 1, "scenarios": {"tiny": world}, "sweep": {"settings": {"v": [3, 4]}}}}
    tables = recaudit.audit(logs.pairs(u="ab"), logs.served(u="a"), **config)
    text = sentences(paradox, tables, **config)
    assert "2 points cannot be judged" in text and "no user likes them best" in text and "holds at" not in text


def test_a_spreadsheet_gets_no_formula_and_parquet_gets_the_names_as_typed(tmp_path):
    table = pd.DataFrame({"artist": logs.HOSTILE, "gain": -1.5})
    write_tables([tmp_path / "t.csv", tmp_path / "t.parquet"], {"t": table})
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.reader(file))[1:]
    assert rows == [["'" * (name in ("+44", "=LOVE")) + name, "-1.5"] for name in logs.HOSTILE]
    assert pd.read_parquet(tmp_path / "t.parquet").equals(table)


def test_words():
    assert (
        estimate({"x": -0.0001, "x_low": -0.2, "x_high": 0.2}, "x", "+.1f").replace("\u00a0", " ")
        == "+0.0 (−0.2 to +0.2)"
    )
    assert estimate({"x": 1, "x_low": float("nan"), "x_high": float("nan")}, "x", ".0%") == "100%"
    assert [listed([]), listed("a"), listed("abc"), listed("abcd", 3)] == ["none", "a", "a, b and c", "a, b and 2 more"]


def test_a_whole_study_with_sweeps_and_a_remedy_in_the_loop(tmp_path):
    recommenders = {"als": ALS | {"iterations": 3, "repeats": False}}
    sweep = {"grid": True, "settings": {"v": [3, 5], "lambda": [4, 8]}}
    config = {
        "recommenders": recommenders,
        "feedback": {"rounds": 4, "replicates": 3},
        "sweep": {"settings": {"repeats": [True], "factors": [6, 8]}},
        "remedies": {"methods": ["providers"], "strengths": [0.1], "loop_strength": 0.5},
        "paradox": {"worlds": 3, "als_worlds": 0, "scenarios": {"tiny": TINY_WORLD}, "sweep": sweep},
    }
    tables, as_published = recaudit.audit(**logs.frames(200, 80), **config), {"dataset": {"source": "taste-profile"}}
    write_report(parse(config | as_published), tables, tmp_path / "report.html", tmp_path / "figures")
    page, trends = (tmp_path / "report.html").read_text(), tables["feedback_trends"].query("metric == 'artist_gini'")
    first = trends.iloc[0]
    assert f"{first['trend']} from {first['first']:.3f} to {first['last']:.3f} in “paper”" in page
    same = trends[trends["scenario"].isin(["paper.repeats-true", "paper.factors-6"])]["trend"].eq(first["trend"]).sum()
    assert f"base scenario at {same} of 2 other settings" in page
    assert f"holds at {tables['paradox_verdicts']['holds'][1:].sum()} of 4 points" in page and "0.95 → 0.98" in page
    assert {"sensitivity", "remedies_in_the_loop", "paradox_sweep_tiny"} <= {f.stem for f in tmp_path.glob("figures/*")}
    assert tables["remedies"]["artist_gini"][0] == tables["exposure_summary"]["artist_gini"][0]
    assert tables["remedies"]["ndcg"][0] == tables["accuracy"]["ndcg"][0]
