"""From choices to weights: the one fit behind the window, the commands and the estimators."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from threadpoolctl import ThreadpoolController

from curator.ranking.classic import fit_classic
from curator.ranking.features import Choice
from curator.ranking.logistic import PairLikelihood
from curator.ranking.look import look_basis, sample_rows
from curator.ranking.pairs import Pairs
from curator.ranking.posterior import Gaussian, fit_posterior

TOTAL_WEIGHT = 1.5
_DEPARTURES = (0.1, 0.25, 0.6, 1.5)
_LOOKS = (0.2, 0.7, 2.0)


@dataclass(frozen=True, eq=False)
class Expectation:
    """What is believed before any choice: equal weights and no Look, or a saved taste."""

    weights: np.ndarray  # for each category, in log-odds for one unit of score
    units: np.ndarray  # for each category, the unit to use until choices show one
    look: tuple[np.ndarray, ...]  # coefficients for each part of Look; empty where there are none


@dataclass(frozen=True, eq=False)
class Fit:
    belief: Gaussian  # about the category weights, and after them Look's directions
    units: np.ndarray  # for each category, the points of score that one weight pays for
    bases: tuple[np.ndarray, ...]  # for each part of Look, (width, directions)
    look_covariance: np.ndarray  # of the images that were shown, along Look's directions


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def learn(choices: Sequence[Choice], on: np.ndarray, expected: Expectation, *, classic: bool) -> Fit:
    """Fit the columns that are `on`: a flag for each category, and a last one for Look."""
    choices = [choice for choice in choices if choice.pairs.size]
    pairs = Pairs.stack([choice.pairs for choice in choices], [len(choice.features) for choice in choices])
    count = len(expected.weights)
    scores = np.concatenate([np.empty((0, count)), *map(_scores_judged, choices)])[:, on[:-1]]
    raw = np.concatenate([np.empty((0, count)), *(choice.features.scores for choice in choices)])[:, on[:-1]]
    units = _units(raw, scores, expected.units[on[:-1]])
    # The matrices are small: a second BLAS thread only waits for a core that the window is using.
    with _thread_pools().limit(limits=1, user_api="blas"):
        if classic and scores.any():
            found = fit_classic(scores, pairs)
            belief = Gaussian(found.mean * units, found.covariance * np.outer(units, units))
            return Fit(belief, units, (np.empty((0, 0)),) * 2, np.empty((0, 0)))
        bases, columns, means, variances = [], [scores / units], [expected.weights[on[:-1]]], []
        for part in range(2):
            basis, rows = _look_part(choices if on[-1] and not classic else [], part, len(scores))
            bases.append(basis)
            columns.append(rows)
            means.append(np.zeros(basis.shape[1]))
            variances.append([np.full(basis.shape[1], s * s) for s in (_LOOKS if basis.size else (0,))])
        rows, mean = np.concatenate(columns, axis=1), np.concatenate(means)
        level = np.concatenate([means[0], np.zeros(len(mean) - len(units))])
        covariances = np.array(
            [
                np.diag(np.concatenate([np.full(len(units), d * d / max(len(units), 1)), p, e]))
                + 0.25 * np.outer(level, level)
                for d, p, e in product(_DEPARTURES, *variances)
            ]
        )
        belief = fit_posterior(PairLikelihood(rows, pairs, pairs.shares), mean, covariances)
        look = rows[:: 1 + len(rows) // 2000, len(units) :]
        return Fit(belief, units, tuple(bases), look.T @ look / max(len(look), 1))


def _look_part(choices: Sequence[Choice], part: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    blocks = [choice.features.centred_look[part] for choice in choices]
    width = max((block.shape[1] for block in blocks), default=0)
    if not width:
        return np.empty((0, 0)), np.empty((height, 0))
    blocks = [
        block
        if block.shape[1] == width and choice.category is None
        else np.zeros((len(block), width), np.float32)
        for block, choice in zip(blocks, choices, strict=True)
    ]
    basis = look_basis(sample_rows(blocks), standardise=part == 0)
    return basis, np.concatenate(blocks) @ basis.astype(np.float32)


def _scores_judged(choice: Choice) -> np.ndarray:
    scores = choice.features.centred_scores
    return scores if choice.category is None else scores * (np.arange(scores.shape[1]) == choice.category)


def _units(raw: np.ndarray, centred: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    variances = np.einsum("ij,ij->j", centred, centred) / np.maximum((centred != 0).sum(axis=0), 1)
    varying = variances > 0
    if not varying.any():
        return fallback
    decades = np.ceil(np.log10(np.fmax.reduce(np.abs(raw[:, varying]))))
    alike = decades[:, None] == decades
    pooled = np.sqrt(alike @ variances[varying] / alike.sum(axis=1))
    units = np.full(len(variances), np.median(pooled))
    units[varying] = pooled
    return units
