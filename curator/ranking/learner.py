"""From choices to weights: the one fit behind the window, the commands and the estimators."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from curator.ranking.classic import fit_classic
from curator.ranking.features import Choice
from curator.ranking.logistic import PairLikelihood
from curator.ranking.look import look_part, spread_sample, unmeasured
from curator.ranking.pairs import Pairs
from curator.ranking.posterior import Gaussian, fit_posterior
from curator.ranking.prior import taste_prior

# A ranking for one category shows only whether that score sees what the person sees.
_CATEGORY_RANKING_SHARE = 0.5
# Beyond this a fit waits on memory, and single precision halves the wait.
_MANY_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Expectation:
    """What holds until choices say otherwise."""

    weights: np.ndarray | None  # a profile's, in log-odds for one unit of each category; None for equal ones
    units: np.ndarray
    look: tuple[np.ndarray, np.ndarray]  # a profile's coefficients for each part of Look, or empty arrays


@dataclass(frozen=True, eq=False)
class Fit:
    belief: Gaussian  # about the weights of the categories that are on, and after them Look's directions
    units: np.ndarray  # for each of those categories, the points of score that its weight pays for
    bases: tuple[np.ndarray, ...]  # for each part of Look, (width, directions)
    look_covariance: np.ndarray  # of the images that were shown, along Look's directions


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def learn(choices: Sequence[Choice], on: np.ndarray, expected: Expectation, *, classic: bool) -> Fit:
    """Fit the columns that are `on`: a flag for each category, and a last one for Look."""
    choices = [choice for choice in choices if choice.pairs.size]
    pairs = Pairs.stack([choice.pairs for choice in choices], [len(choice.features) for choice in choices])
    columns, no_rows = np.flatnonzero(on[:-1]), np.empty((0, len(on) - 1))
    scores = np.concatenate([no_rows, *map(_scores_judged, choices)]).take(columns, axis=1)
    sizes = np.max([no_rows.sum(axis=0), *(choice.features.score_sizes for choice in choices)], axis=0)
    units, spreads = _units(scores, sizes[columns], expected.units[columns], len(choices))
    # The matrices are small: a second BLAS thread only waits for a core that the window is using.
    with _thread_pools().limit(limits=1, user_api="blas"):
        if classic and scores.any():
            found = fit_classic(scores, pairs)
            belief = Gaussian(found.mean * units, found.covariance * np.outer(units, units))
            return Fit(belief, units, (np.empty((0, 0)),) * 2, np.empty((0, 0)))
        # The classic learner has no Look. With no scores to learn from, it too gives the plain sum.
        parts = [
            look_part(choices, part, saved) if on[-1] and not classic else unmeasured(len(scores), saved[:0])
            for part, saved in enumerate(expected.look)
        ]
        precision = np.float32 if len(scores) > _MANY_ROWS else np.float64
        rows = np.concatenate([scores / units, *(part.rows for part in parts)], axis=1, dtype=precision)
        profile = None if expected.weights is None else expected.weights[columns]
        prior = taste_prior(choices, spreads, profile, *parts)
        worth = np.array([1 if choice.category is None else _CATEGORY_RANKING_SHARE for choice in choices])
        belief = fit_posterior(PairLikelihood(rows, pairs, pairs.shares * worth.repeat(pairs.counts)), *prior)
        look = spread_sample(rows[:, len(units) :])
        return Fit(belief, units, tuple(part.basis for part in parts), look.T @ look / max(len(look), 1))


def _scores_judged(choice: Choice) -> np.ndarray:
    scores = choice.features.centred_scores
    return scores if choice.category is None else scores * (np.arange(scores.shape[1]) == choice.category)


def _units(
    centred: np.ndarray, sizes: np.ndarray, fallback: np.ndarray, ballots: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's unit, and its spread in that unit.

    Columns that run up to the same power of ten share their pooled spread as a unit: standardising each
    alone would inflate those that are only noise.
    """
    differs = centred != 0
    scored = max(np.count_nonzero(differs.any(axis=1)), 1)
    variances = np.einsum("ij,ij->j", centred, centred) / scored
    varying = variances > 0
    if not varying.any():
        return fallback, np.ones(len(fallback))
    # A column that is mostly level may be tiny only by luck, and would swamp the rest when it is not.
    sizes = np.where(2 * differs.sum(axis=0) < scored, np.maximum(sizes, 1), sizes)
    decades = np.ceil(np.log10(sizes[varying]))
    alike = decades[:, None] == decades
    pooled = np.sqrt(alike @ variances[varying] / alike.sum(axis=1))
    # The first ballot or two may be between near twins, whose tiny spread says nothing of the book's.
    pooled = np.maximum(pooled, (alike * sizes[varying]).max(axis=1) / 10 / ballots**2)
    units = np.full(len(variances), np.median(pooled))
    units[varying] = pooled
    return units, np.sqrt(variances) / units
