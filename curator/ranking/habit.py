"""People generate pictures in the story's order, more or less. This is a hidden Markov model of that.

A likelihood is a (files, paragraphs) array, oldest file first.
"""

from dataclasses import dataclass
from itertools import pairwise, product, starmap

import numpy as np

_BACKWARD = 0.1  # against a step of the same length forward
_PROOF, _SHUFFLES = 8, 4  # a habit must beat having none, and other orders of the files, by these log-odds
_DOUBT = 0.3  # neighbours that look alike may share one mistake


def normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Habit:
    """How somebody moves through the story from one file to the next."""

    jumps: float = 1  # the share of files that are for just any paragraph
    stays: float = 0  # the share of the others that are for the same one again
    stride: int = 1  # about how many paragraphs the rest move on

    def expected(self, likelihood: np.ndarray, prior: np.ndarray, direction: int = 1) -> np.ndarray:
        """Each file's chances, given only the files before it or, with -1, after it."""
        expected, reach = np.tile(prior, (len(likelihood), 1)), 5 * self.stride
        steps = np.arange(-reach, reach + 1) * direction
        moves = normalised(
            np.exp(-abs(steps) / self.stride) * np.select([steps > 0, steps < 0], [1, _BACKWARD])
        )
        kernel = ((1 - self.jumps) * np.where(steps, (1 - self.stays) * moves, self.stays)).astype(
            prior.dtype
        )
        for last, row in pairwise(range(len(likelihood))[::direction]) if self.jumps < 1 else ():
            moved = np.convolve(normalised(expected[last] * likelihood[last]), kernel)[reach:-reach]
            expected[row] = moved + self.jumps * prior
        return expected

    def between(self, likelihood: np.ndarray, prior: np.ndarray) -> np.ndarray:
        """Each file's chances, given only the others."""
        both = self.expected(likelihood, prior) * self.expected(likelihood, prior, -1) / prior
        return (1 - _DOUBT) * normalised(both) + _DOUBT * prior


_HABITS = list(starmap(Habit, product((0.3, 0.03), (0.1, 0.75), (1, 4, 12))))


def likeliest_habit(likelihood: np.ndarray, prior: np.ndarray) -> Habit:
    """In a shuffled folder it is none, and the neighbours then count for nothing."""

    def fit(habit: Habit, files: np.ndarray) -> float:
        return float(np.log((habit.expected(files, prior) * files).sum(axis=1)).sum())

    best = max(_HABITS, key=lambda habit: fit(habit, likelihood))
    # Pictures that are merely alike would seem to stay put in any order.
    chance = np.random.default_rng(0)
    rivals = [
        fit(Habit(), likelihood),
        *(fit(best, chance.permutation(likelihood)) for _ in range(_SHUFFLES)),
    ]
    return best if fit(best, likelihood) > max(rivals) + _PROOF else Habit()
