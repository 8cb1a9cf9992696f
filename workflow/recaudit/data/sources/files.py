"""A user's own tables."""

from dataclasses import replace
from pathlib import Path

from recaudit.config.dataset import Files
from recaudit.data.catalogue import Metadata
from recaudit.data.log import Interactions, Log
from recaudit.data.tables.items import read_items
from recaudit.data.tables.keys import known_from
from recaudit.data.tables.plays import read_interactions
from recaudit.data.tables.tags import read_tags


def interactions(settings: Files, _: Path) -> Interactions:
    assert settings.interactions
    return read_interactions(settings.interactions)


def metadata(settings: Files, _: Path, log: Log) -> Metadata:
    known = known_from(log)
    described = read_items(settings.items, None, known, bool(settings.tags)) if settings.items else Metadata()
    tags, tags_note = read_tags(settings.tags, known=known, described=described) if settings.tags else (None, "")
    names = {part: file.label for part in ("items", "tags") if (file := getattr(settings, part))}
    return replace(described, tags=tags, tags_note=tags_note, names=names)
