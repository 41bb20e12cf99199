"""The seeded source of this package's random choices."""

import numpy as np

_STREAM = 0x5E1EC7  # a table simulated from the same small seed must not share its draws with ours


def generator(seed: int = 0) -> np.random.Generator:
    return np.random.default_rng([_STREAM, seed])
