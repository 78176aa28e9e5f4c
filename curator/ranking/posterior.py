"""The default learner's arithmetic: a Gaussian posterior, averaged over many priors by their evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curator.ranking.logistic import PairLikelihood

_MAX_STEPS = 30
_TOLERANCE = 0.1  # of a weight's standard error; the step after one so small is far smaller


@dataclass(frozen=True, eq=False)
class Gaussian:
    mean: np.ndarray
    covariance: np.ndarray

    def given(self, columns: np.ndarray, values: np.ndarray) -> "Gaussian":
        """The belief about all weights once those in `columns` are known."""
        gain = self.covariance[:, columns] @ np.linalg.pinv(self.covariance[np.ix_(columns, columns)])
        mean = self.mean + gain @ (values - self.mean[columns])
        mean[columns] = values
        return Gaussian(mean, self.covariance - gain @ self.covariance[columns])


class PriorFamily:
    """Gaussian priors: one for each pairing of a centre with a covariance, each with its own chance.

    `centres` is (centres, k) and moves the first k weights from the prior mean that all families share.
    """

    def __init__(
        self,
        centres: np.ndarray,
        centre_chances: np.ndarray,
        covariances: np.ndarray,
        covariance_chances: np.ndarray,
    ) -> None:
        self._centres = centres
        self._precisions = np.linalg.inv(covariances)
        log_heights = np.log(covariance_chances) - np.linalg.slogdet(covariances)[1] / 2
        self._log_heights = log_heights[:, None] + np.log(centre_chances)

    def update(self, pull: np.ndarray, curvature: np.ndarray) -> tuple[float, Gaussian]:
        """Log-evidence and moments, exact for the log-likelihood pull @ w - w @ curvature @ w / 2."""
        centres, k = self._centres, self._centres.shape[1]
        # One inverse for each covariance serves every centre: from centre c, the mean is base + carry @ c.
        spreads = np.linalg.inv(self._precisions + curvature)
        base, carry = spreads @ pull, spreads @ self._precisions[:, :, :k]
        log_evidence, belief = _normalise(
            self._log_heights
            + (base @ pull + np.linalg.slogdet(spreads)[1])[:, None] / 2
            + pull @ carry @ centres.T
            - np.einsum("gck,ck->gc", centres @ (curvature[:k] @ carry), centres) / 2
        )
        shares = belief.sum(axis=1)
        carried = np.einsum("gwk,gk->gw", carry, belief @ centres)
        mean = shares @ base + carried.sum(axis=0)
        apart = base - mean
        centre_moments = (centres.T * belief[:, None]) @ centres
        covariance = (
            np.tensordot(shares, spreads, 1)
            + (carry @ centre_moments @ carry.transpose(0, 2, 1)).sum(axis=0)
            + (apart.T * shares) @ apart
            + apart.T @ carried
            + carried.T @ apart
        )
        return log_evidence, Gaussian(mean, covariance)


def fit_posterior(likelihood: PairLikelihood, mean: np.ndarray, families: Sequence[PriorFamily]) -> Gaussian:
    """Newton's method: treat the log-likelihood as quadratic about the posterior mean, and repeat."""
    weights = last_step = np.zeros_like(mean)
    pace = 1.0
    for _ in range(_MAX_STEPS):
        gradient, curvature = likelihood.expand(weights)
        found = _average(families, gradient + curvature @ (weights - mean), curvature)
        step = mean + found.mean - weights
        variances = found.covariance.diagonal()
        if (step**2 < _TOLERANCE**2 * variances).all():
            return Gaussian(weights + step, found.covariance)
        # A step that undoes most of the last is swinging between two priors.
        swings = step @ (last_step / variances) < -last_step @ (last_step / variances) / 2
        pace = pace / 2 if swings else min(1.25 * pace, 1)
        weights, last_step = weights + pace * step, step
    return Gaussian(weights, found.covariance)


def _average(families: Sequence[PriorFamily], pull: np.ndarray, curvature: np.ndarray) -> Gaussian:
    log_evidence, beliefs = zip(*(family.update(pull, curvature) for family in families), strict=True)
    shares = _normalise(np.array(log_evidence))[1]
    means = np.array([belief.mean for belief in beliefs])
    apart = means - shares @ means
    within = np.tensordot(shares, [belief.covariance for belief in beliefs], 1)
    return Gaussian(shares @ means, within + (apart.T * shares) @ apart)


def _normalise(log_values: np.ndarray) -> tuple[float, np.ndarray]:
    """The logarithm of the values' sum, and each one's share of it."""
    peak = log_values.max()
    # The floor keeps subnormal numbers, which are very slow, out of the products that follow.
    values = np.exp(np.maximum(log_values - peak, -200))
    return float(peak + np.log(values.sum())), values / values.sum()
