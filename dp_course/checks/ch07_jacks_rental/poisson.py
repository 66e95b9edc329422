"""Poisson counts, listed one by one until the tail is below rounding."""

import numpy as np

MOST = 80  # for the means used here, of 15 at most, the rest have a probability below 1e-30


def chances(mean: float, most: int = MOST) -> np.ndarray:
    """The probabilities of the counts 0 to `most`."""
    return np.exp(-mean) * np.cumprod([1, *(mean / np.arange(1, most + 1))])
