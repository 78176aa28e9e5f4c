"""The default learner's arithmetic: a Gaussian posterior, averaged over many priors by their evidence."""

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


@dataclass(frozen=True, eq=False)
class MixturePrior:
    """A Gaussian for each combination of a centre and a covariance, each drawn with its own odds."""

    centres: np.ndarray  # (centres, k): the means of the first k weights
    centre_log_odds: np.ndarray
    other_means: np.ndarray  # of the remaining weights, the same in every component
    covariances: np.ndarray  # (covariances, weights, weights)
    covariance_log_odds: np.ndarray


def fit_posterior(likelihood: PairLikelihood, prior: MixturePrior) -> Gaussian:
    """Newton's method: treat the log-likelihood as quadratic about the posterior mean, and repeat."""
    precisions = np.linalg.inv(prior.covariances)
    log_odds = prior.covariance_log_odds - np.linalg.slogdet(prior.covariances)[1] / 2
    origin = np.concatenate([np.zeros(prior.centres.shape[1]), prior.other_means])
    weights = np.zeros_like(origin)
    pace, last_size = 1.0, np.inf
    for _ in range(_MAX_STEPS):
        gradient, curvature = likelihood.expand(weights)
        found = _average(prior, precisions, log_odds, gradient + curvature @ (weights - origin), curvature)
        step = origin + found.mean - weights
        size = np.abs(step / np.sqrt(found.covariance.diagonal())).max(initial=0)
        if size < _TOLERANCE:
            return Gaussian(weights + step, found.covariance)
        # Steps that stop shrinking are swinging between components.
        pace, last_size = pace / 2 if size >= last_size else min(1.5 * pace, 1), size
        weights = weights + pace * step
    return Gaussian(weights, found.covariance)


def _average(
    prior: MixturePrior, precisions: np.ndarray, log_odds: np.ndarray, pull: np.ndarray, curvature: np.ndarray
) -> Gaussian:
    """The posterior's moments, which are exact for the log-likelihood pull @ w - w @ curvature @ w / 2."""
    centres, k = prior.centres, prior.centres.shape[1]
    # One inverse for each covariance serves every centre: with the centre at c, the mean is base + carry @ c.
    spreads = np.linalg.inv(precisions + curvature)
    base, carry = spreads @ pull, spreads @ precisions[:, :, :k]
    log_evidence = (
        (log_odds + (base @ pull + np.linalg.slogdet(spreads)[1]) / 2)[:, None]
        + prior.centre_log_odds
        + pull @ carry @ centres.T
        - np.einsum("gck,ck->gc", centres @ (curvature[:k] @ carry), centres) / 2
    )
    belief = np.exp(log_evidence - log_evidence.max())
    belief /= belief.sum()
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
    return Gaussian(mean, covariance)
