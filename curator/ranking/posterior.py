"""The default learner's arithmetic: a Gaussian posterior, averaged over priors by their evidence."""

from dataclasses import dataclass

import numpy as np

from curator.ranking.logistic import PairLikelihood

_MAX_STEPS = 30
_TOLERANCE = 1e-3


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


def fit_posterior(likelihood: PairLikelihood, mean: np.ndarray, covariances: np.ndarray) -> Gaussian:
    """Newton's method under an even mixture of priors N(mean, covariances[k])."""
    precisions = np.linalg.inv(covariances)
    log_volumes = np.linalg.slogdet(covariances)[1]
    weights = np.zeros_like(mean)
    for _ in range(_MAX_STEPS):
        gradient, curvature = likelihood.expand(weights)
        pull = gradient + curvature @ (weights - mean)
        spreads = np.linalg.inv(precisions + curvature)
        shifts = spreads @ pull
        log_evidence = (shifts @ pull + np.linalg.slogdet(spreads)[1] - log_volumes) / 2
        belief = np.exp(log_evidence - log_evidence.max())
        belief /= belief.sum()
        shift = belief @ shifts
        step = mean + shift - weights
        weights = weights + step
        if np.abs(step).max(initial=0) < _TOLERANCE:
            break
    apart = shifts - shift
    return Gaussian(weights, np.tensordot(belief, spreads, 1) + (apart.T * belief) @ apart)
