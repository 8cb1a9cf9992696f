"""Users who look at the top of a list most, and tire of what they have taken in earlier rounds."""

import pandas as pd


class Users:
    label = "tire of what they have taken"

    def __init__(self, patience=0.5):
        self.patience = patience

    def choose(self, data, shown, picks, seed):
        slots = pd.MultiIndex.from_arrays([shown.users, shown.items])
        times = data.taken.value_counts(["user", "item"]).reindex(slots, fill_value=0).to_numpy()
        return shown.pick(shown.attention * self.patience**times, picks, seed)
