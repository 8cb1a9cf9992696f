"""A re-ranker that moves an item down for each item of the same artist above it."""

import pandas as pd


def rerank(data, candidates, k, strength, seed):
    artists = data.items["artist_id"].to_numpy()[candidates.items]
    slots = pd.DataFrame({"slate": candidates.rows, "artist": artists})
    above = slots.groupby(["slate", "artist"]).cumcount().fillna(0).to_numpy()
    return -(candidates.places + strength * k * above)
