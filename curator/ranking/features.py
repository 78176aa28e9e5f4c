"""What the learners are told: the features of images, and the choices made among them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from curator.book.ballot import Kind
from curator.ranking.pairs import ballot_pairs


def centre(values: np.ndarray) -> np.ndarray:
    """Each column's distance from its mean. What is missing counts as average, so it becomes 0."""
    if not values.size:
        return values
    known = np.isfinite(values)
    # Measuring from a value in the column makes a constant column exactly 0.
    if known.all():
        shifted = values - values[0]
        shifted -= shifted.sum(axis=0) / len(values)
        return shifted
    first_known = values[known.argmax(axis=0), np.arange(values.shape[1])]
    shifted = np.subtract(values, first_known, out=np.zeros_like(values), where=known)
    mean = shifted.sum(axis=0) / np.maximum(known.sum(axis=0), 1).astype(values.dtype)
    return (shifted - mean) * known


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1. A row of zeros becomes NaN."""
    rows = vectors.astype(np.float32)
    with np.errstate(invalid="ignore"):
        rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each of a paragraph's images, NaN where a value is missing. A block may have no columns."""

    scores: np.ndarray  # (images, categories)
    story_match: np.ndarray  # (images, 1)
    pixels: np.ndarray  # (images, statistics)
    embedding: np.ndarray  # (images, width), of which only a row's direction counts; zeros where missing

    @classmethod
    def of_scores(cls, scores: np.ndarray) -> "Features":
        nothing = np.empty((len(scores), 0), np.float32)
        return cls(scores, nothing, nothing, nothing)

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def centred_scores(self) -> np.ndarray:
        return centre(np.asarray(self.scores, np.float64))

    @cached_property
    def embedding_lengths(self) -> np.ndarray:
        """(images, 1), NaN where there is no embedding."""
        rows = self.embedding.astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
        return np.where(lengths > 0, lengths, np.nan)

    def embedding_along(self, axes: np.ndarray) -> np.ndarray:
        """(images, axes), centred."""
        if self.embedding.shape[1] != len(axes):
            return np.zeros((len(self), axes.shape[1]), np.float32)
        rows, axes = self.embedding.astype(np.float32), axes.astype(np.float32, copy=False)
        # Row by row, equal images get exactly equal values, and so tie. BLAS does not promise that.
        along = np.einsum("ij,j->i", rows, axes[:, 0])[:, None] if axes.shape[1] == 1 else rows @ axes
        return centre(along / self.embedding_lengths)


@dataclass(frozen=True, eq=False)
class Choice:
    """One ballot, with the features of the images it showed. Keep it between fits: it caches its share."""

    paragraph: int
    chapter: int
    features: Features
    kind: Kind
    values: np.ndarray  # as in Ballot
    category: int | None = None  # the column that a ranking was for
    _regressors: dict[object, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def pairs(self) -> np.ndarray:
        """(2, pairs): the rows of each winner and of its loser."""
        return ballot_pairs(self.kind, np.asarray(self.values))

    @property
    def is_overall(self) -> bool:
        """Whether it says that one image is better than another on the whole."""
        return self.category is None and self.pairs.size > 0

    @property
    def is_pick(self) -> bool:
        return self.kind == Kind.PICK and self.is_overall

    def regressors(self, design: "Design") -> np.ndarray:
        rows = self._regressors.get(design.key)
        if rows is None:
            rows = design.regressors(self.features)
            if self.category is not None:  # that score alone explains it
                rows *= np.arange(rows.shape[1]) == self.category
            self._regressors.clear()
            self._regressors[design.key] = rows
        return rows


@dataclass(frozen=True, eq=False)
class Design:
    """The learner's columns: the categories, Story match, the pixel statistics, and the embedding's axes."""

    statistics: int
    axes: np.ndarray  # (width, axes)

    @cached_property
    def key(self) -> object:
        return self.statistics, self.axes.shape, hash(self.axes.tobytes())

    def regressors(self, features: Features) -> np.ndarray:
        def centred(block: np.ndarray, width: int) -> np.ndarray:
            return centre(block) if block.shape[1] == width else np.zeros((len(block), width))

        blocks = centred(features.story_match, 1), centred(features.pixels, self.statistics)
        return np.concatenate(
            [features.centred_scores, *blocks, features.embedding_along(self.axes)], axis=1, dtype=np.float32
        )
