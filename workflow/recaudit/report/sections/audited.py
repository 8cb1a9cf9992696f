"""What was audited."""

import platform
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

import yaml

from recaudit.config.given import Given
from recaudit.config.tables import TableFile
from recaudit.report.blocks import Block, Grid, Results, Section, Verbatim
from recaudit.report.words import listed, numbers

SOURCES = {
    "synthetic": "a synthetic log, generated with the Taste Profile's statistics",
    "taste-profile": "the Echo Nest Taste Profile with Last.fm tags (Million Song Dataset; Bertin-Mahieux et al.)",
    "lastfm-2k": "HetRec 2011 Last.fm 2K (Last.fm; Cantador, Brusilovsky and Kuflik), whose items are artists",
    "movielens-small": "MovieLens small (GroupLens; Harper and Konstan), with each rating as one play",
    "files": "the tables listed below",
}
LIBRARIES = ("recaudit", "snakemake", "numpy", "scipy", "numba", "pandas", "implicit")


def section(results: Results) -> Section:
    config, size = results.config, results.row("data_funnel", step="audited")
    served = [name for name, model in results.recommenders.items() if model.is_served]
    models = [name for name in results.recommenders if name not in served]
    versions = [f"{name} {version(name)}" for name in LIBRARIES]
    users = f"{size['users']:,} users, " if size["users"] else ""
    pairs = f", with plays of {size['rows']:,} (user, item) pairs after filtering" if size["rows"] else ""
    lengths = f"A stand-in's list holds up to {config.k} items. " if models else ""
    blocks: list[Block] = [
        f"The data is {SOURCES[config.dataset.source]}. The audit covers what was heard or served: {users}"
        f"{size['items']:,} items and {size['artists']:,} {results.artist}s{pairs}. "
        f"{lengths}The seed is {config.seed}.",
        (f"Audited as served by a production system: {listed(served, 99)}. " if served else "")
        + (f"Fitted here as stand-ins, and not what any platform served: {listed(models, 99)}." if models else ""),
        Grid(
            "Recommenders",
            {
                "Name": list(results.recommenders),
                "Kind": [model.kind for model in results.recommenders.values()],
                "Heard items": [
                    "as served" if n in served else "allowed" if m.repeats else "left out"
                    for n, m in results.recommenders.items()
                ],
                "Re-ranker": [
                    f"{m.rerank.method} at {m.rerank.strength:g}" if m.rerank else "none"
                    for m in results.recommenders.values()
                ],
            },
        ),
        *_served(results, served),
        *_inputs(results),
        f"Made with Python {platform.python_version()}, {listed(versions, 99)}.",
    ]
    if config.dataset.source == "files" and len(results.levels) == 1:
        blocks.insert(2, "No provider has more than one item, so figures on providers are figures on items.")
    if not config.has_tags:
        blocks.insert(2, "No tags were given, so everything on tags and styles is left out of this report.")
    text = yaml.safe_dump(
        _shareable(config.model_dump(mode="json")), allow_unicode=True, sort_keys=False, default_flow_style=None
    )
    return Section("audited", "What was audited", [*blocks, Verbatim("The full config", text)])


def _served(results: Results, names: list[str]) -> list[Block]:
    if not len(rows := results.table("exposure_summary", recommender=names)):
        return []
    columns = {
        "System": rows["recommender"],
        "Slates": numbers(rows["slates"], ","),
        "Slots": numbers(rows["slots"], ","),
    }
    optional = {
        "Users": (rows["users_with_list"], ",.0f"),
        "Of them, with no history": (rows["users_without_history"].where(rows["history"] != "none"), ",.0f"),
        "Days": (rows["days"].where(rows["days"] > 0), ",.0f"),
        "Clicked %": (rows["click_pct"], ".2f"),
    }
    columns |= {title: numbers(values, form) for title, (values, form) in optional.items() if values.notna().any()}
    return [Grid("What was served", columns)]


def _inputs(results: Results) -> list[Block]:
    files, config = results.table("inputs"), results.config
    tables = [*vars(config.dataset).values(), *(its for model in config.recommenders.values() for its in model.tables)]
    frames = [table.label for table in tables if isinstance(table, TableFile) and isinstance(table.path, Given)]
    blocks: list[Block] = [f"Given in Python, and so without a checksum: {listed(frames, 99)}."] if frames else []
    if len(files):
        columns = {"File": files["file"], "Bytes": numbers(files["bytes"], ","), "SHA-256": files["sha256"]}
        blocks.append(Grid("Input files", columns))
    return blocks


def _shareable(value: Any, key: str = "") -> Any:
    """The page gets passed on, so it holds no folders, mirror, plug-in options or kept values: they may be private."""
    if value and key in ("options", "mirror", "keep"):
        return "(see config.yaml)"
    if isinstance(value, dict):
        return {name: _shareable(inner, name) for name, inner in value.items()}
    if key == "path" and isinstance(value, list):
        return [_shareable(inner, key) for inner in value]
    return PurePath(value).name if isinstance(value, str) and key in ("path", "folder") else value
