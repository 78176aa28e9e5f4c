"""What the learners are told: the features of images, and the choices made among them."""

from dataclasses import dataclass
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


@dataclass(frozen=True, eq=False)
class Features:
    """One row for each of a paragraph's images, NaN where a value is missing."""

    scores: np.ndarray  # (images, categories)
    pixels: np.ndarray  # (images, statistics), which may be none
    embedding: np.ndarray  # (images, width), which may be 0

    @classmethod
    def of_scores(cls, scores: np.ndarray) -> "Features":
        nothing = np.empty((len(scores), 0), np.float32)
        return cls(scores, nothing, nothing)

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def centred_scores(self) -> np.ndarray:
        return centre(np.asarray(self.scores, np.float64))

    @cached_property
    def scored_share(self) -> float:
        """The share of the images that their scores tell from the average."""
        return np.count_nonzero(self.centred_scores.any(axis=1)) / max(len(self), 1)

    @cached_property
    def score_sizes(self) -> np.ndarray:
        """The greatest magnitude in each column of scores."""
        return np.fmax.reduce(np.abs(self.scores), axis=0, initial=0)

    @cached_property
    def centred_look(self) -> tuple[np.ndarray, np.ndarray]:
        """The two parts of Look: pixel statistics, then the embedding."""
        return centre(np.asarray(self.pixels, np.float32)), centre(np.asarray(self.embedding, np.float32))


@dataclass(frozen=True, eq=False)
class Choice:
    """One ballot, with the features of the images it showed. Keep it between fits: it caches its share."""

    paragraph: int
    chapter: int
    features: Features
    kind: Kind
    values: np.ndarray  # as in Ballot
    category: int | None = None  # the column that a ranking was for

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
