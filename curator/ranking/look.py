"""Look: many pixel statistics or embedding values, reduced to the few directions in which candidates differ."""

from collections.abc import Sequence

import numpy as np

_DIRECTIONS = 16
_SAMPLE_ROWS = 1500


def sample_rows(blocks: Sequence[np.ndarray]) -> np.ndarray:
    """Rows from ballots spread through the book, enough to measure how images differ."""
    stride = 1 + sum(map(len, blocks)) // _SAMPLE_ROWS
    return np.concatenate([block[index % stride :: stride] for index, block in enumerate(blocks)]).astype(
        float
    )


def look_basis(sample: np.ndarray, *, standardise: bool) -> np.ndarray:
    """(width, directions): principal axes of centred rows, scaled so that their variances sum to about 1."""
    spread = np.sqrt(np.mean(sample**2, axis=0))
    if not spread.any():
        return np.empty((sample.shape[1], 0))
    scale = (
        np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
        if standardise
        else np.ones_like(spread)
    )
    rows = sample * scale
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    keep = np.flatnonzero(variances > 1e-9 * variances[-1])[-_DIRECTIONS:]
    return scale[:, None] * axes[:, keep] / np.sqrt(variances[keep].sum())
