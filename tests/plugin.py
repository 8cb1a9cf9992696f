"""Two recommenders of `kind: python`: items that were heard together, and a plain cosine kNN."""

import numpy as np


class Recommender:
    def fit(self, plays, seed):
        plays.data[:] = 1  # a plug-in may change what it is given
        self.plays, self.together = plays, (plays.T @ plays).toarray()

    def scores(self, users):
        return self.plays[users] @ self.together


class Knn:
    """Every item is a neighbour, so there are no ties among them to break."""

    def fit(self, plays, seed):
        self.heard = plays.toarray() > 0
        unit = self.heard / np.sqrt(self.heard.sum(axis=0))
        self.similarity = unit.T @ unit

    def scores(self, users):
        scores = self.heard[users] @ self.similarity
        return np.where(scores > 0, scores, -np.inf)
