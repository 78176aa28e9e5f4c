"""A simulated person who picks by a known taste."""

import numpy as np

from curator.book.ballot import Kind
from curator.ranking.features import Choice, Features


def names(count):
    return [f"Category {column + 1}" for column in range(count)]


def pick(features, winner, paragraph=1, chapter=1):
    return Choice(paragraph, chapter, features, Kind.PICK, (np.arange(len(features)) == winner).astype(int))


def simulated_picks(count, weights, *, candidates=8, pixels=(), embedding=(), noise=1.0, seed=0):
    """Picks by `weights` on scores from 1 to 10, and by `pixels` and `embedding` on normal features."""
    random = np.random.default_rng(seed)
    choices = []
    for paragraph in range(count):
        features = Features(
            random.normal(5.5, 1.5, (candidates, len(weights))).clip(1, 10),
            np.empty((candidates, 0)),
            random.standard_normal((candidates, len(pixels)), np.float32),
            random.standard_normal((candidates, len(embedding)), np.float32),
        )
        liking = features.scores @ weights + features.pixels @ pixels + features.embedding @ embedding
        winner = np.argmax(liking + noise * random.gumbel(size=candidates))
        choices.append(pick(features, winner, paragraph, 1 + paragraph % 4))
    return choices
