"""The recommenders, by `kind`. Each is the file of its name here, whose `KIND` is its class."""

from functools import reduce
from importlib import import_module
from operator import or_
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from recaudit.recommenders.kind import Kind

NAMES = ("als", "bpr", "svd", "knn", "popular", "random", "neutral", "python", "lists")
KINDS: dict[str, type[Kind]] = {name: import_module(f"{__name__}.{name}").KIND for name in NAMES}

if TYPE_CHECKING:
    Recommender = Kind
else:
    Recommender = Annotated[reduce(or_, KINDS.values()), Field(discriminator="kind")]
