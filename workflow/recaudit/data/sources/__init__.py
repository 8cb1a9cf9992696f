"""One module per source. Each has `interactions(settings, folder)` and `metadata(settings, folder, log)`."""

from importlib import import_module
from types import ModuleType

MODULES = {
    "files": "data.sources.files",
    "synthetic": "data.sources.taste_profile",
    "taste-profile": "data.sources.taste_profile",
    "lastfm-2k": "data.sources.lastfm",
    "movielens-small": "data.sources.movielens",
}


def module_of(source: str) -> ModuleType:
    return import_module(f"recaudit.{MODULES[source]}")
