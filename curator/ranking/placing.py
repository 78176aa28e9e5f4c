"""Which paragraphs a picture may belong to: from what it shows, its prompt, and the files made around it.

docs/library.md gives the method.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curator.book.story import Paragraph
from curator.ranking.habit import Habit, likeliest_habit, normalised
from curator.ranking.story_match import fullness, sections

SUGGESTIONS = 5
CONFIDENT = 0.9

_TEMPERATURE, _POPULARITY_TEMPERATURE = 0.015, 0.03  # of cosine similarity
_PICTURE_BESIDE_PROMPT = 0.6  # the two say much the same
_WORDS_WEIGHT = 22  # log-odds for a TF-IDF cosine of 1
_SECTION_WEIGHT, _SECTION_WORDS_WEIGHT = 1, 5  # of a section's mean, against a paragraph's own
_IMPOSSIBLE = np.float32(1e-15)
_LONGEST_SECTION = 200
_SLIPS = (
    0.25,
    0.07,
)  # how often a picture stands one and two paragraphs from the text that it shows, relatively
# Where a picture, or its prompt, is as likely as not to tell of some paragraph; and how fast that changes.
_PICTURE_FITS, _PROMPT_FITS = (0.095, 0.012), (0.45, 0.05)


class Run(NamedTuple):
    """Images in the order in which they were made. The first three are (images, paragraphs)."""

    similarity: np.ndarray  # to each paragraph's text; zeros where the index has not seen either
    words: np.ndarray  # what its prompt shares with each paragraph
    siblings: np.ndarray  # the share of the images with its prompt that stand in each paragraph
    batch_sizes: np.ndarray  # how many images have its prompt
    places: np.ndarray  # the position of its paragraph, or -1 if it has none


class Placing:
    def __init__(self, story: Sequence[Paragraph], sample: np.ndarray) -> None:
        """`sample` has the similarities of some of the book's images."""
        self._lengths = np.array([len(each) for each in sections(story, _LONGEST_SECTION)])
        self._prior = normalised(np.sqrt(fullness(story) + 1)).astype(np.float32)
        self._popularity = self._popularity_in(sample) if len(sample) else np.float32(0)

    def _section_means(self, values: np.ndarray) -> np.ndarray:
        sums = np.add.reduceat(values, self._lengths.cumsum() - self._lengths, axis=-1)
        return (sums / self._lengths).astype(np.float32).repeat(self._lengths, axis=-1)

    def _popularity_in(self, sample: np.ndarray) -> np.ndarray:
        """How well each paragraph fits the book's pictures at large, as one that names their style would.

        Pictures that all point to one paragraph or section may really be of it, so then this counts for less.
        """
        lead = (sample - sample.mean(axis=1, keepdims=True)) / _POPULARITY_TEMPERATURE
        popularity = _POPULARITY_TEMPERATURE * np.log(np.exp(lead).mean(axis=0))
        nearest, of_sections = sample.argmax(axis=1), self._section_means(popularity)
        within = _diversity(nearest) ** 2 * (popularity - of_sections)
        return within + _diversity(self._lengths.cumsum().searchsorted(nearest, "right")) ** 2 * of_sections

    def _evidence(self, run: Run) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Log likelihoods: from the picture alone, from all that is known, and as the neighbours take it."""
        picture = (run.similarity - self._popularity) * run.similarity.any(axis=1, keepdims=True)
        picture = (picture + _SECTION_WEIGHT * self._section_means(picture)) / _TEMPERATURE
        if not run.words.any():
            return picture, picture, picture
        words = (run.words + _SECTION_WORDS_WEIGHT * self._section_means(run.words)) * _WORDS_WEIGHT
        seen = picture * np.where(run.words.any(axis=1, keepdims=True), np.float32(_PICTURE_BESIDE_PROMPT), 1)
        return picture, seen + words, seen + words / run.batch_sizes[:, None].astype(np.float32)

    def _observed(self, run: Run, evidence: np.ndarray) -> np.ndarray:
        likelihood, placed = _likelihoods(evidence), np.flatnonzero(run.places >= 0)
        likelihood[placed] = _IMPOSSIBLE
        likelihood[placed, run.places[placed]] = 1
        return likelihood

    def habit_in(self, run: Run) -> Habit:
        return likeliest_habit(self._observed(run, self._evidence(run)[2]), self._prior)

    def confidence(self, run: Run, habit: Habit) -> np.ndarray:
        """(images, paragraphs): about the chance that each belongs to each."""
        picture, own, passed_on = self._evidence(run)
        expected = habit.between(self._observed(run, passed_on), self._prior)
        expected = expected * (1 - run.siblings.sum(axis=1, keepdims=True)) + run.siblings
        chances = normalised(expected * _likelihoods(own))
        # Neighbours and stray words err together. Only the picture itself, or a quotation, makes one sure.
        unseen = 1 - normalised(_likelihoods(picture) * self._prior)
        unquoted = 1 - _fit(run.words, *_PROMPT_FITS)
        # Some paragraph is always the nearest, even to a picture that is not of this story.
        foreign = (1 - _fit(run.similarity.max(axis=1), *_PICTURE_FITS)) * unquoted.min(axis=1)
        return chances * (1 - unseen * unquoted / 2) * (1 - foreign[:, None])


def _fit(values: np.ndarray, even: float, width: float) -> np.ndarray:
    return 1 / (1 + np.exp((even - values) / width))


def _likelihoods(evidence: np.ndarray) -> np.ndarray:
    return np.maximum(np.exp(evidence - evidence.max(axis=1, keepdims=True)), _IMPOSSIBLE)


def _diversity(labels: np.ndarray) -> float:
    """The chance that two of them differ."""
    shares = np.bincount(labels) / len(labels)
    return float(1 - shares @ shares)


def spread_choice(confidence: np.ndarray) -> np.ndarray:
    """(images, up to 5) positions, best first: the likeliest, and others that cover different passages."""
    rows, count = np.arange(len(confidence))[:, None], confidence.shape[1]
    left, chosen = _with_neighbours(confidence, _SLIPS), confidence.argmax(axis=1)[:, None]
    for _ in range(min(SUGGESTIONS, count) - 1):
        left[rows, (chosen[:, -1:] + np.arange(-1, 2)).clip(0, count - 1)] = 0
        gain = _with_neighbours(left, [0.99])
        gain[rows, chosen] = -1
        chosen = np.hstack([chosen, gain.argmax(axis=1)[:, None]])
    return np.take_along_axis(chosen, np.argsort(-confidence[rows, chosen], axis=1, kind="stable"), axis=1)


def _with_neighbours(values: np.ndarray, weights: Sequence[float]) -> np.ndarray:
    sums = values.copy()
    for distance, weight in enumerate(weights, 1):
        sums[:, distance:] += weight * values[:, :-distance]
        sums[:, :-distance] += weight * values[:, distance:]
    return sums
