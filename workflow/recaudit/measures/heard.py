"""How much of a list is nothing new to its user."""

from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.measures.measure import Measure, Value, Wording


def heard_pct(data: Dataset, slates: Slates) -> float:
    """The share of the slots that hold an item which their user had already heard."""
    return 100 * data.before(slates).heard() / max(len(slates.items), 1)


def heard(data: Dataset, slates: Slates) -> dict[str, Value]:
    return {"heard_pct": heard_pct(data, slates)} if data.has_plays and not slates.anonymous else {}


WORDING = Wording("Already heard (%)", "The share of the slots whose user had played that item.")
MEASURE = Measure(heard, {"heard_pct": WORDING}, of_histories=True, of_mirror=False)
