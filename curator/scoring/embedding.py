"""The image encoder's tokens, reduced to a vector small enough to store for every image."""

from functools import cache

import numpy as np

WIDTH = 256


def compact_embedding(tokens: np.ndarray) -> np.ndarray:
    """Reduce an (n_tokens, width) array to `WIDTH` float32 values."""
    return tokens.mean(axis=0, dtype=np.float32) @ _projection(tokens.shape[1])


@cache
def _projection(width: int) -> np.ndarray:
    # RandomState's stream is frozen, so stored embeddings stay comparable with new ones.
    return (np.random.RandomState(0).standard_normal((width, WIDTH)) / np.sqrt(width)).astype(np.float32)
