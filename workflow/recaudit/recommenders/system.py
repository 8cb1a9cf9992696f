"""A recommender under audit: its settings as tuned, and the fits that have been made of it."""

from collections.abc import Mapping

from scipy.sparse import csr_array

from recaudit.compute.seeds import round_seed
from recaudit.data.dataset import Dataset
from recaudit.data.slates import Slates
from recaudit.recommenders.kind import Kind, Saved
from recaudit.recommenders.model import Model
from recaudit.recommenders.rerank import rerank


class System:
    """`settled` is what tuning chose. Fit n is of the audited log, with the seed of round 1 of replicate n."""

    def __init__(
        self,
        name: str,
        settings: Kind,
        settled: dict[str, float] | None = None,
        fits: Mapping[int, Saved] | None = None,
    ) -> None:
        self.name, self.settled, self.fits = name, settled or {}, {} if fits is None else fits
        self.settings = settings.named(name, self.settled)

    def view(self, data: Dataset) -> Dataset:
        """A model knows only the users and items that have plays."""
        return data if self.settings.is_served else data.heard

    def nth_fit(self, data: Dataset, seed: int, number: int = 1) -> Model:
        """From `fits`, where served lists are fit 1. A kind that is not saved is fitted now."""
        return self.load_or_fit(self.fits.get(number), data, round_seed(seed, number))

    def load_or_fit(self, saved: Saved | None, data: Dataset, seed: int) -> Model:
        return self.settings.load(saved, data, seed) if saved else self.settings.fit(data, seed)

    def depth(self, k: int) -> int:
        """How many items it asks of the model, for lists of k."""
        return self.settings.rerank.candidates if self.settings.rerank else k

    def serve(
        self, model: Model, data: Dataset, k: int, seed: int, heard: csr_array | None = None, unheard: bool = False
    ) -> Slates:
        """The lists of a model that has learnt from `data`, through the re-ranker if there is one.

        Without repeats, or if they must be `unheard`, they leave out `heard`: the data's plays, unless given.
        """
        repeats = self.settings.repeats and not unheard
        slates = model.recommend(data.plays if heard is None else heard, self.depth(k), repeats, seed)
        return rerank(slates, self.settings.rerank, data, k, seed) if self.settings.rerank else slates
