"""The image encoder's tokens, reduced to a vector small enough to store for every image."""

from functools import cache

import numpy as np

WIDTH = 128


def compact_embedding(tokens: np.ndarray) -> np.ndarray:
    """Reduce an (n_tokens, width) array to `WIDTH` float32 values: its mean direction, randomly projected."""
    tokens = tokens.astype(np.float32)
    # Encoders give a few tokens several times the length of the rest, and those would own a plain mean.
    lengths = np.linalg.norm(tokens, axis=1, keepdims=True).clip(min=1e-12)
    return (tokens / lengths).mean(axis=0) @ _projection(tokens.shape[1])


@cache
def _projection(width: int) -> np.ndarray:
    # RandomState's stream is frozen, so stored embeddings stay comparable with new ones.
    return (np.random.RandomState(0).standard_normal((width, WIDTH)) / np.sqrt(WIDTH)).astype(np.float32)
