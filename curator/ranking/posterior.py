"""The default learner's arithmetic: the Laplace approximation to a logistic regression's posterior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curator.ranking.logistic import PairLikelihood
from curator.ranking.prior import Block

_DEGREES_OF_FREEDOM = 4
_MAX_STEPS, _MAX_HALVINGS = 100, 20
_TOLERANCE = 0.05  # of the last step's squared length in standard errors, and of a prior's variance


@dataclass(frozen=True, eq=False)
class Gaussian:
    mean: np.ndarray
    covariance: np.ndarray
    converged: bool = True

    def given(self, columns: np.ndarray, values: np.ndarray) -> "Gaussian":
        """The distribution of all weights once those in `columns` are known."""
        gain = self.covariance[:, columns] @ np.linalg.pinv(self.covariance[np.ix_(columns, columns)])
        mean = self.mean + gain @ (values - self.mean[columns])
        mean[columns] = values
        return Gaussian(mean, self.covariance - gain @ self.covariance[columns], self.converged)

    def scaled(self, factors: np.ndarray) -> "Gaussian":
        return Gaussian(self.mean * factors, self.covariance * np.outer(factors, factors), self.converged)


def fit_posterior(likelihood: PairLikelihood, blocks: Sequence[Block], columns: np.ndarray) -> Gaussian:
    """Newton's method, while MacKay's update sets each block's variance from how far the votes move it.

    The blocks cover `columns` of the likelihood's. Other coefficients stay 0.
    """
    # Whitened: coefficients = prior_mean + factor @ z, where a block's z has one variance and no correlation.
    block_of = np.arange(len(blocks)).repeat([len(each) for each in blocks])
    prior_mean, factor = np.zeros(likelihood.width), np.zeros((likelihood.width, len(columns)))
    for index, block in enumerate(blocks):
        prior_mean[columns[block_of == index]] = block.mean
        factor[np.ix_(columns[block_of == index], block_of == index)] = np.linalg.cholesky(block.covariance)

    def newton(stage: PairLikelihood, z: np.ndarray, variances: np.ndarray) -> tuple[Gaussian, np.ndarray]:
        margins = stage.margins(prior_mean + factor @ z)
        for _ in range(_MAX_STEPS):
            gradient, information = stage.derivatives(margins)
            gradient = gradient @ factor - z / variances
            covariance = np.linalg.inv(factor.T @ information @ factor + np.diag(1 / variances))
            step = covariance @ gradient
            decrement, change = step @ gradient, stage.margins(factor @ step)
            if decrement > 1:  # so far from the mode that a whole step may overshoot
                before = stage.value(margins) - z**2 @ (0.5 / variances)
                for _ in range(_MAX_HALVINGS):
                    if stage.value(margins + change) - (z + step) ** 2 @ (0.5 / variances) >= before:
                        break
                    step, change = step / 2, change / 2
            z, margins = z + step, margins + change
            determined = np.bincount(block_of, 1 - covariance.diagonal() / variances)
            by_block = (_DEGREES_OF_FREEDOM + np.bincount(block_of, z**2)) / (
                _DEGREES_OF_FREEDOM + determined
            )
            if decrement < _TOLERANCE and np.allclose(by_block[block_of], variances, rtol=_TOLERANCE):
                return Gaussian(z, covariance), variances
            variances = by_block[block_of]
        return Gaussian(z, covariance, converged=False), variances

    found, variances = Gaussian(np.zeros(len(columns)), np.eye(len(columns))), np.ones(len(columns))
    for stage in likelihood.rough_to_exact():
        found, variances = newton(stage, found.mean, variances)
    return Gaussian(prior_mean + factor @ found.mean, factor @ found.covariance @ factor.T, found.converged)
