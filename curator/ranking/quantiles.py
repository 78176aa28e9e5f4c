"""Where each image stands among those that have a signal."""

import numpy as np


def quantiles(values: np.ndarray) -> np.ndarray:
    """Mean ranks, stretched to run from 0 to 1. All equal gives 0, and NaN stays NaN."""
    result = np.full(len(values), np.nan)
    known = ~np.isnan(values)
    if known.any():
        _, level, counts = np.unique(values[known], return_inverse=True, return_counts=True)
        ranks = np.cumsum(counts) - (counts - 1) / 2
        result[known] = ((ranks - ranks[0]) / (ranks[-1] - ranks[0] or 1))[level]
    return result
