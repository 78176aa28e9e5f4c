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


class _Source(NamedTuple):
    """How one kind of cosine counts."""

    weight: float  # log-odds for a cosine of 1
    nearby: float  # of the mean over the paragraphs around, against a paragraph's own
    section: float  # likewise of a soft maximum over its section
    softness: float


_PICTURE, _WORDS = _Source(55, 0.8, 1.4, 0.015), _Source(15, 1.8, 3.6, 0.028)
_PICTURE_BESIDE_PROMPT = 0.45  # the two say much the same
_NEARBY = np.exp(-np.arange(1, 7) / 3.6).tolist()
_POPULAR_SPREADS, _FULL_DIVERSITY, _FEW = 1.4, 0.8, 8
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
    def __init__(self, story: Sequence[Paragraph], sample: Run) -> None:
        """`sample` is of the book's images at large."""
        self._lengths = np.array([len(each) for each in sections(story, _LONGEST_SECTION)])
        self._starts = self._lengths.cumsum() - self._lengths
        self._fullness = fullness(story)[None].astype(np.float32) + 1
        self._prior = normalised(np.sqrt(self._fullness[0]))
        self._popularity = {
            _PICTURE: self._popularity_in(sample.similarity),
            _WORDS: self._popularity_in(sample.words),
        }

    def _section_means(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self._starts, axis=-1) / self._lengths.astype(np.float32)

    def _popularity_in(self, cosines: np.ndarray) -> np.ndarray:
        """How well each paragraph fits pictures that are not of it, as one that names their style would.

        Those that all point to one paragraph or section may really be of it, so then this counts for less.
        """
        if not len(cosines := cosines[cosines.any(axis=1)]):
            return np.zeros_like(self._prior)
        lead, nearest = cosines - cosines.mean(axis=1, keepdims=True), cosines.argmax(axis=1)
        popularity = lead.mean(axis=0) + _POPULAR_SPREADS * lead.std(axis=0)
        popularity *= len(lead) ** 2 / (len(lead) ** 2 + _FEW**2)  # among few, it is mostly one's own fit
        of_sections = self._section_means(popularity).repeat(self._lengths)
        within = _diversity(nearest) ** 2 * (popularity - of_sections)
        return within + _diversity(self._starts.searchsorted(nearest, "right")) ** 4 * of_sections

    def _evidence_of(self, source: _Source, cosines: np.ndarray) -> np.ndarray:
        own = (cosines - self._popularity[source]) * cosines.any(axis=1, keepdims=True)
        soft = self._section_means(_likelihoods(own / source.softness))
        section = (source.softness * np.log(soft)).repeat(self._lengths, axis=1)
        nearby = _with_neighbours(own * self._fullness, _NEARBY) / _with_neighbours(self._fullness, _NEARBY)
        return source.weight * (own + source.nearby * nearby + source.section * section)

    def _evidence(self, run: Run) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Log likelihoods: from the picture alone, from all that is known, and as the neighbours take it."""
        picture = self._evidence_of(_PICTURE, run.similarity)
        if not run.words.any():
            return picture, picture, picture
        words = self._evidence_of(_WORDS, run.words)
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
    """From 0 to 1, by the chance that two of them differ."""
    shares = np.bincount(labels) / len(labels)
    return min(float(1 - shares @ shares) / _FULL_DIVERSITY, 1)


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
