"""How full the lists are. Short ones look more concentrated, whatever the model does."""

from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.measures.measure import Measure, Value, Wording


def length(data: Dataset, slates: Slates) -> dict[str, Value]:
    return {"list_length": slates.lengths.mean()}


MEASURE = Measure(length, {"list_length": Wording("Items in a list", "The mean over all users, with a list or not.")})
