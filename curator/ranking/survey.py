"""What a book's images are like, whoever won: the scales and directions that the priors are laid out on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from curator.ranking.features import Features, centre, unit_rows

_USUAL_UNIT = 1.25  # how far a paragraph's scores from 1 to 10 lie from their mean, until some show it
_AXES, _AXES_ROWS = 40, 256
_UNSEEN = 0.01  # no pixel statistic changes this little in a way that can be seen


@dataclass(frozen=True, eq=False)
class ScoreSample:
    paragraphs: Sequence[Features]
    categories: int

    @cached_property
    def covariance(self) -> np.ndarray:
        """Of the scores within a paragraph."""
        rows = np.concatenate([np.empty((0, self.categories)), *(p.centred_scores for p in self.paragraphs)])
        return rows.T @ rows / max(np.count_nonzero(rows.any(axis=1)), 1)

    @cached_property
    def correlation(self) -> np.ndarray:
        spreads = np.sqrt(self.covariance.diagonal())
        spreads[spreads == 0] = 1
        correlation = self.covariance / np.outer(spreads, spreads)
        np.fill_diagonal(correlation, 1)
        return correlation

    @cached_property
    def units(self) -> np.ndarray | None:
        """For each category, the points of score that its weight pays for. None while no scores differ.

        Columns that run up to the same power of ten share their pooled spread: standardising each alone
        would inflate those that are only noise.
        """
        variances = self.covariance.diagonal()
        varying = variances > 0
        if not varying.any():
            return None
        differs = np.concatenate([each.centred_scores for each in self.paragraphs]) != 0
        sizes = np.fmax.reduce(np.abs(np.concatenate([each.scores for each in self.paragraphs])), initial=0)
        # A column that is mostly level may be tiny only by luck, and would swamp the rest when it is not.
        is_mostly_level = 2 * differs.sum(axis=0) < np.count_nonzero(differs.any(axis=1))
        sizes = np.maximum(sizes, is_mostly_level)[varying]
        alike = np.equal.outer(*[np.ceil(np.log10(sizes))] * 2)
        pooled = np.sqrt(alike @ variances[varying] / alike.sum(axis=1))
        # The first paragraph or two may hold near twins, whose tiny spread says nothing of the book's.
        pooled = np.maximum(pooled, (alike * sizes).max(axis=1) / 10 / len(self.paragraphs) ** 2)
        units = np.full(self.categories, np.median(pooled))
        units[varying] = pooled
        return units


def usual_units(categories: int) -> np.ndarray:
    return np.full(categories, _USUAL_UNIT)


def pixel_spreads(pixels: np.ndarray) -> np.ndarray:
    return np.sqrt((centre(pixels).astype(float) ** 2).sum(axis=0) / max(len(pixels), 1) + _UNSEEN**2)


def embedding_axes(paragraphs: Sequence[Features]) -> np.ndarray:
    """(width, axes): the principal axes of the embedding within a paragraph."""
    seen = [each.embedding[np.isfinite(each.embedding_lengths[:, 0])] for each in paragraphs]
    seen = [rows for rows in seen if len(rows) > 1]
    if not seen:
        return np.empty((0, 0))
    most = max(_AXES_ROWS // len(seen), 2)
    sample = np.concatenate([centre(unit_rows(rows[:: -(-len(rows) // most)])) for rows in seen])
    # There are fewer rows than columns, so their Gram matrix is the quicker way.
    variances, loadings = np.linalg.eigh((sample @ sample.T).astype(float))
    kept = np.flatnonzero(variances > 1e-5 * variances[-1] + 1e-9)[-_AXES:]
    return sample.T @ (loadings[:, kept] / np.sqrt(variances[kept]))


@dataclass(frozen=True, eq=False)
class Survey:
    scores: ScoreSample
    pixel_spreads: np.ndarray
    axes: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    first_guess: np.ndarray = field(default_factory=lambda: np.empty(0))  # from poor pictures to good ones
    trust: float = 1  # in the scorer, from 0 to 1

    @classmethod
    def of(cls, paragraphs: Sequence[Features], categories: int) -> "Survey":
        """Where nothing is known of the images but these."""
        pixels = [each.pixels for each in paragraphs if each.pixels.size] or [np.empty((0, 0))]
        scores = ScoreSample([each for each in paragraphs if each.centred_scores.any()], categories)
        return cls(scores, pixel_spreads(np.concatenate(pixels)), embedding_axes(paragraphs))
