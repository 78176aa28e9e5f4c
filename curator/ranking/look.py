"""Look: pixel statistics or an embedding, reduced to the few directions in which candidates differ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curator.ranking.features import Choice

PIXELS, EMBEDDING = 0, 1

_DIRECTIONS = {PIXELS: 20, EMBEDDING: 12}
# What many features agree on is likelier to matter, so the prior stretches the leading axes further.
_STRETCH_POWER = 0.35
_SAMPLE_ROWS = 1500
_UNSEEN = 0.01  # no statistic changes this little in a way that can be seen


@dataclass(frozen=True, eq=False)
class LookPart:
    basis: np.ndarray  # (width, directions)
    means: np.ndarray  # the prior mean along each direction: 1 for a profile's own, else 0
    rows: np.ndarray  # (images of all the choices, directions)
    traits: np.ndarray  # (statistics, directions): the weights that follow one pixel statistic alone


def look_part(choices: Sequence[Choice], part: int, saved: np.ndarray) -> LookPart:
    """Reduce PIXELS or EMBEDDING. A profile's `saved` coefficients, if they fit, are one more direction."""
    blocks = [choice.features.centred_look[part] for choice in choices]
    width = max((block.shape[1] for block in blocks), default=0)
    if not width:
        return unmeasured(sum(map(len, blocks)), saved)
    # A ranking for one category says nothing about Look.
    blocks = [
        block
        if block.shape[1] == width and choice.category is None
        else np.zeros((len(block), width), np.float32)
        for block, choice in zip(blocks, choices, strict=True)
    ]
    values = np.concatenate(blocks)
    basis, traits = _principal_axes(spread_sample(values), part)
    means = np.zeros(basis.shape[1])
    if len(saved) == width:
        basis, means = np.column_stack([basis, saved]), np.append(means, 1)
        traits = np.pad(traits, ((0, 0), (0, 1)))
    return LookPart(basis, means, values @ basis.astype(np.float32), traits)


def unmeasured(images: int, saved: np.ndarray) -> LookPart:
    """A part that no choice says anything about: it stays as a profile saved it, if one did."""
    count = min(len(saved), 1)
    return LookPart(
        saved.reshape(len(saved), count), np.ones(count), np.zeros((images, count)), np.empty((0, count))
    )


def spread_sample(rows: np.ndarray) -> np.ndarray:
    """Enough rows to measure how images differ, from all through the book, without those that are unknown."""
    known = np.flatnonzero(np.einsum("ij,ij->i", rows, rows))
    return rows[known[np.linspace(0, len(known) - 1, min(len(known), _SAMPLE_ROWS)).astype(int)]].astype(
        float
    )


def _principal_axes(sample: np.ndarray, part: int) -> tuple[np.ndarray, np.ndarray]:
    """The basis, scaled so that the variances along it sum to about 1, and the traits."""
    if not len(sample):
        return np.empty((sample.shape[1], 0)), np.empty((0, 0))
    covariance = sample.T @ sample / len(sample)
    scale = np.ones(len(covariance))
    if part == PIXELS:  # each statistic has a unit of its own
        scale = 1 / np.sqrt(covariance.diagonal() + _UNSEEN**2)
    variances, axes = np.linalg.eigh(covariance * np.outer(scale, scale))
    keep = np.flatnonzero(variances > 1e-9 * variances[-1])[-_DIRECTIONS[part] :]
    gain = variances[keep] ** _STRETCH_POWER
    gain /= np.sqrt(variances[keep] @ gain**2)
    if part == PIXELS:  # pictures that differ in few statistics leave Look less to go on
        gain *= np.sqrt(variances.mean())
    traits = axes[:, keep] / gain if part == PIXELS else np.empty((0, len(keep)))
    return scale[:, None] * axes[:, keep] * gain, traits
