"""A measure: how much of each list is from its user's own country?"""

import numpy as np

label = "Local share"
meaning = "The fraction of a list that is from its user's own country."


def measure(data, slates):
    of_item = data.items["country"].astype("str").to_numpy()[slates.items]
    of_user = data.users["country"].astype("str").to_numpy()[slates.users]
    local = np.bincount(slates.rows, of_item == of_user, minlength=len(slates.lengths))
    return local / np.maximum(slates.lengths, 1)
