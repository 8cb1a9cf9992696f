"""A user's own tables. In a notebook, `frames` stands in for the files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from recaudit.config.dataset import Files
from recaudit.data.catalogue import Metadata
from recaudit.data.log import Interactions, Log
from recaudit.data.reader.parts import Source
from recaudit.data.tables.items import read_items
from recaudit.data.tables.keys import known_from
from recaudit.data.tables.plays import read_interactions
from recaudit.data.tables.tags import read_tags


def interactions(settings: Files, frames: Any = None) -> Interactions:
    return read_interactions(settings.interactions, _frames(frames).get("interactions"))


def metadata(settings: Files, frames: Any, log: Log) -> Metadata:
    given, known = _frames(frames), known_from(log)
    described = read_items(settings.items, given.get("items"), known) if settings.items else Metadata()
    tags, tags_note = read_tags(settings.tags, given.get("tags"), known, described) if settings.tags else (None, "")
    names = {part: file.label for part in ("items", "tags") if (file := getattr(settings, part))}
    return replace(described, tags=tags, tags_note=tags_note, names=names)


def _frames(frames: Any) -> Mapping[str, Source]:
    return frames if isinstance(frames, Mapping) else {}
