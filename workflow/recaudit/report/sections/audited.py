"""What was audited."""

import platform
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

import yaml

from recaudit.report.blocks import Block, Grid, Results, Section, Verbatim
from recaudit.report.words import listed, numbers

SOURCES = {
    "synthetic": "a synthetic log, generated with the Taste Profile's statistics",
    "taste-profile": "the Echo Nest Taste Profile with Last.fm tags (Million Song Dataset; Bertin-Mahieux et al.)",
    "lastfm-2k": "HetRec 2011 Last.fm 2K (Last.fm; Cantador, Brusilovsky and Kuflik), whose items are artists",
    "movielens-small": "MovieLens small (GroupLens; Harper and Konstan), with each rating as one play",
    "files": "the files listed below",
}
LIBRARIES = ("recaudit", "snakemake", "numpy", "scipy", "numba", "pandas", "implicit")


def section(results: Results) -> Section:
    audit, size, files = results.audit, results.row("data_funnel", step="audited"), results.table("inputs")
    served = [name for name, model in audit.recommenders.items() if model.kind == "lists"]
    models = [name for name in audit.recommenders if name not in served]
    versions = [f"{name} {version(name)}" for name in LIBRARIES]
    blocks: list[Block] = [
        f"The data is {SOURCES[audit.dataset.source]}. After filtering it has {size['users']:,} users, "
        f"{size['items']:,} items, {size['artists']:,} {results.artist}s and {size['rows']:,} (user, item) pairs. "
        f"Each list holds up to {audit.k} items, and the seed is {audit.seed}.",
        (f"Audited as served by a production system: {listed(served, 99)}. " if served else "")
        + (f"Fitted here as stand-ins, and not what any platform served: {listed(models, 99)}." if models else ""),
        Grid(
            "Recommenders",
            {
                "Name": list(audit.recommenders),
                "Kind": [model.kind for model in audit.recommenders.values()],
                "Heard items": [
                    "as served" if n in served else "allowed" if m.repeats else "left out"
                    for n, m in audit.recommenders.items()
                ],
                "Re-ranker": [
                    f"{m.rerank.method} at {m.rerank.strength:g}" if m.rerank else "none"
                    for m in audit.recommenders.values()
                ],
            },
        ),
        Grid("Input files", {"File": files["file"], "Bytes": numbers(files["bytes"], ","), "SHA-256": files["sha256"]}),
        f"Made with Python {platform.python_version()}, {listed(versions, 99)}.",
    ]
    if audit.dataset.source == "files" and len(results.levels) == 1:
        blocks.insert(2, "No provider has more than one item, so figures on providers are figures on items.")
    if not audit.has_tags:
        blocks.insert(2, "No tags were given, so everything on tags and styles is left out of this report.")
    config = yaml.safe_dump(
        _shareable(audit.model_dump(mode="json")), allow_unicode=True, sort_keys=False, default_flow_style=None
    )
    return Section("audited", "What was audited", [*blocks, Verbatim("The full config", config)])


def _shareable(value: Any, key: str = "") -> Any:
    """The page gets passed on, so it holds no folders, mirror, plug-in options or kept values: they may be private."""
    if value and key in ("options", "mirror", "keep"):
        return "(see config.yaml)"
    if isinstance(value, dict):
        return {name: _shareable(inner, name) for name, inner in value.items()}
    if key == "path" and isinstance(value, list):
        return [_shareable(inner, key) for inner in value]
    return PurePath(value).name if isinstance(value, str) and key in ("path", "folder") else value
