"""Seeds are derived from names, so no result depends on the order in which jobs run."""

import hashlib

import numpy as np


def derive(seed: int, *purpose: str | int) -> int:
    """An independent 31-bit seed for one purpose; 31 bits suit every library."""
    digest = hashlib.sha256("/".join(map(str, (seed, *purpose))).encode()).digest()
    return int.from_bytes(digest[:4], "big") >> 1


def generator(seed: int, *purpose: str | int) -> np.random.Generator:
    return np.random.default_rng(derive(seed, *purpose))


def round_seed(seed: int, replicate: int = 1, round_number: int = 1) -> int:
    """Scenarios share this seed, which pairs them. The exposure audit is round 1 of replicate 1."""
    return derive(seed, "round", replicate, round_number)
