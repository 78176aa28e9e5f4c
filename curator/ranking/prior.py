"""What the default learner believes before any vote: for each block of features, a mean and a spread.

Coefficients are log-odds for one point of a feature. docs/benchmarks.md says what data they were chosen on.
"""

from dataclasses import dataclass

import numpy as np

from curator.ranking.survey import Survey

_CATEGORIES_MEAN, _CATEGORIES_SPREAD = 0.7, 0.35  # of all together, for one unit of score
STORY_MATCH_MEAN, _STORY_MATCH_SPREAD = 2.5, 1.2
_PIXELS_SPREAD = 0.7  # of all the statistics' contribution
_EMBEDDING_SPREAD = 2.0  # along each axis
_EXPLAINED = 0.7  # the share of those two spreads that a trusted scorer's categories take over
FIRST_GUESS_MEAN = 7.5
_START_SPREAD = 0.7  # as a share of the first guess, or of a profile's Look


@dataclass(frozen=True, eq=False)
class Block:
    """A Student's t prior: a Gaussian whose overall spread the votes may show to be wider or narrower."""

    mean: np.ndarray
    covariance: np.ndarray

    def __len__(self) -> int:
        return len(self.mean)


def categories_block(survey: Survey, on: np.ndarray, units: np.ndarray, saved: np.ndarray | None) -> Block:
    """Categories that say the same thing share one category's weight, and tend to rise and fall together."""
    correlation = survey.scores.correlation[np.ix_(on, on)]
    shares = 1 / (correlation.clip(0) ** 2).sum(axis=1)
    shares /= shares.sum()
    spreads = _CATEGORIES_SPREAD * np.sqrt(survey.trust * shares) / units[on]
    mean = survey.trust * _CATEGORIES_MEAN * shares / units[on] if saved is None else saved[on]
    return Block(mean, (np.eye(len(shares)) + correlation) / 2 * np.outer(spreads, spreads))


def story_match_block(saved: float | None) -> Block:
    return Block(
        np.array([STORY_MATCH_MEAN if saved is None else saved]), np.array([[_STORY_MATCH_SPREAD**2]])
    )


def _left_to_look(survey: Survey) -> float:
    return 1 if survey.scores.units is None else 1 - _EXPLAINED * survey.trust


def pixels_block(survey: Survey, saved: np.ndarray) -> Block:
    spreads = _left_to_look(survey) * _PIXELS_SPREAD / survey.pixel_spreads
    mean = saved if len(saved) == len(spreads) else np.zeros(len(spreads))
    return Block(mean, np.diag(spreads**2 / len(spreads)) + _START_SPREAD**2 * np.outer(mean, mean))


def embedding_block(survey: Survey, has_start: bool) -> Block:
    """For the survey's axes and, with `has_start`, one more: the first guess, or a profile's Look."""
    counts = survey.axes.shape[1], has_start
    spreads = np.repeat([_left_to_look(survey) * _EMBEDDING_SPREAD, _START_SPREAD], counts)
    return Block(np.repeat([0.0, 1], counts), np.diag(spreads**2))
