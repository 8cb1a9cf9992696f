"""A recommender that needs the order of events: what do others play right after this user's last item?"""

import numpy as np
from scipy.sparse import csr_array


class Recommender:
    def fit(self, plays, seed, data):
        events, n_items = data.events, plays.shape[1]
        before = events.groupby("user")["item"].shift().dropna().astype(int)
        pairs = (before.to_numpy(), events["item"][before.index].to_numpy())
        self.follows = csr_array((np.ones(len(before)), pairs), shape=(n_items, n_items))
        self.last = events.groupby("user")["item"].last()

    def scores(self, users):
        return self.follows[self.last[users].to_numpy()].toarray()
