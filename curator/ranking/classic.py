"""The classic learner: the published method, and the baseline to beat.

It makes the rows (winner's scores, loser's scores) with label 1 and their mirror with label 0, and fits
elastic-net logistic regression. By that symmetry the optimum has no intercept and coefficients (b, -b), so
it is the minimum of

    C * sum(log(1 + exp(-(winner - loser) @ b))) + ratio * |b|_1 + (1 - ratio) / 2 * |b|^2

and a category's weight is 2b. Newton's method reaches the point that saga creeps toward, far sooner.
"""

import numpy as np

from curator.ranking.logistic import sigmoid
from curator.ranking.pairs import Pairs
from curator.ranking.posterior import Gaussian

C = 0.03
L1_RATIOS = (0.5, 0.6, 0.7, 0.8, 0.9)

_FOLDS = 5
_MAX_STEPS = 100
_TOLERANCE = 1e-7


def fit_classic(scores: np.ndarray, pairs: Pairs) -> Gaussian:
    """The weights for each point of score, with their uncertainty."""
    differences = scores[pairs.winners] - scores[pairs.losers]
    fits = [np.zeros(scores.shape[1])]
    for ratio in L1_RATIOS:
        fits.append(elastic_net(differences, ratio, fits[-1]))
    best = _best_ratio(differences, pairs.ballots, fits[1])
    half = fits[1 + best]
    # The method has no interval of its own. This is the curvature's, counting each ballot about once.
    upset = sigmoid(-differences @ half)
    information = (differences.T * (pairs.shares * upset * (1 - upset))) @ differences
    penalty = (1 - L1_RATIOS[best]) / C * np.eye(len(half))
    return Gaussian(2 * half, 4 * np.linalg.inv(information + penalty))


def _best_ratio(differences: np.ndarray, ballots: np.ndarray, start: np.ndarray) -> int:
    """The position of the L1 ratio that orders most pairs of held-out ballots rightly."""
    right = np.zeros(len(L1_RATIOS))
    for fold in np.unique(ballots % _FOLDS):
        held_out = ballots % _FOLDS == fold
        train, test, half = differences[~held_out], differences[held_out], start
        for position, ratio in enumerate(L1_RATIOS):
            half = elastic_net(train, ratio, half)
            right[position] += np.sign(test @ half).sum()
    return int(right.argmax())


def elastic_net(differences: np.ndarray, ratio: float, start: np.ndarray) -> np.ndarray:
    """The b that minimises the objective above, by proximal Newton steps from `start`."""

    def objective(b: np.ndarray, margins: np.ndarray) -> float:
        loss = np.log1p(np.exp(-np.abs(margins))).sum() - np.minimum(margins, 0).sum()
        return C * loss + ratio * np.abs(b).sum() + (1 - ratio) / 2 * b @ b

    half, margins = start, differences @ start
    value = objective(half, margins)
    for _ in range(_MAX_STEPS):
        upset = sigmoid(-margins)
        curvature = C * (differences.T * (upset * (1 - upset))) @ differences
        pull = C * upset @ differences + curvature @ half
        step = _lasso(curvature + (1 - ratio) * np.eye(len(half)), pull, ratio, half) - half
        change = differences @ step
        size = np.abs(change).max(initial=0)
        while size > _TOLERANCE and (lower := objective(half + step, margins + change)) > value:
            step, change, size = step / 2, change / 2, size / 2
        half, margins = half + step, margins + change
        # Convergence is quadratic: the next step would be about the square of this one.
        if size**2 < _TOLERANCE:
            break
        value = lower
    return half


def _lasso(curvature: np.ndarray, pull: np.ndarray, penalty: float, start: np.ndarray) -> np.ndarray:
    """Minimise b @ curvature @ b / 2 - pull @ b + penalty * |b|_1.

    Once the signs are known the answer is one linear solve. Weights leave the active set as they cross 0,
    and join it, steepest first, while their slope is above the penalty.
    """
    b = start.copy()
    for _ in range(_MAX_STEPS):
        signs, active = np.sign(b), b != 0
        exact = np.zeros_like(b)
        exact[active] = np.linalg.solve(curvature[np.ix_(active, active)], (pull - penalty * signs)[active])
        crossing = np.flatnonzero(np.sign(exact) != signs)
        if crossing.size:
            reach = b[crossing] / (b - exact)[crossing]
            b += reach.min() * (exact - b)
            b[crossing[reach.argmin()]] = 0
            continue
        b = exact
        slope = np.where(active, 0, pull - curvature @ b)
        steepest = np.abs(slope).argmax()
        if abs(slope[steepest]) <= penalty:
            break
        b[steepest] = (slope[steepest] - penalty * np.sign(slope[steepest])) / curvature[steepest, steepest]
    return b
