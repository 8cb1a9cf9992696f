"""What a recommender does to who gets heard. In a notebook, start with `recaudit.audit`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from recaudit.audit import Audit
from recaudit.notebook.call import audit  # from here on, `recaudit.audit` is this function, and not the module

if TYPE_CHECKING:
    from recaudit.data.dataset import Dataset
    from recaudit.data.slates import Slates
    from recaudit.measures.measure import Measure
    from recaudit.recommenders.model import Model
    from recaudit.users.model import UserModel

__all__ = ["Audit", "Dataset", "Measure", "Model", "Slates", "UserModel", "audit"]


def __getattr__(name: str) -> Any:
    """The five types are imported on first use, since every job and every dry run imports this package."""
    if name not in __all__:
        raise AttributeError(name)
    homes = {"Dataset": "data.dataset", "Slates": "data.slates", "Measure": "measures.measure"}
    homes |= {"Model": "recommenders.model", "UserModel": "users.model"}
    return getattr(import_module(f"recaudit.{homes[name]}"), name)
