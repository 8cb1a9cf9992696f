"""What a recommender does to who gets heard. In a notebook, start with `recaudit.audit`."""

from importlib import import_module
from typing import Any

from recaudit.audit import Audit
from recaudit.notebook.call import audit  # from here on, `recaudit.audit` is this function, and not the module

__all__ = ["Audit", "audit"]
_TYPES = {
    "Dataset": "data.dataset",
    "Slates": "data.slates",
    "Model": "recommenders.model",
    "Measure": "measures.measure",
    "UserModel": "users.model",
}


def __getattr__(name: str) -> Any:
    """The five types are imported on first use, since every job and every dry run imports this package."""
    if name not in _TYPES:
        raise AttributeError(name)
    return getattr(import_module(f"recaudit.{_TYPES[name]}"), name)
