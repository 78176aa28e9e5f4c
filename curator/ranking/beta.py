"""Quantiles of many Beta distributions at once."""

import numpy as np
from numpy.polynomial import Chebyshev

from curator.ranking.logistic import sigmoid

_DEGREE = 56
_LOG_ODDS = (-6.0, 1.5)  # the means that the interpolant covers, and to within 1e-10
_WORTH_INTERPOLATING = 500


def beta_quantile(alpha: np.ndarray, total: np.ndarray, probability: float) -> np.ndarray:
    """The quantile of each Beta(alpha, total - alpha).

    Images that were shown equally often have the same total, and among them the quantile is a smooth
    function of the mean. Interpolating it is ten times as fast as solving for each.
    """
    from scipy.special import betaincinv  # slow to import, and sorting the grid does not need it

    def log_quantile(log_odds: np.ndarray, size: float) -> np.ndarray:
        return np.log(betaincinv(size * sigmoid(log_odds), size * sigmoid(-log_odds), probability))

    log_odds = np.log(alpha / (total - alpha))
    covered = (log_odds >= _LOG_ODDS[0]) & (log_odds <= _LOG_ODDS[1])
    sizes, counts = np.unique(total[covered], return_counts=True)
    result = np.full(len(alpha), np.nan)
    for size in sizes[counts >= _WORTH_INTERPOLATING]:
        rows = covered & (total == size)
        result[rows] = np.exp(
            Chebyshev.interpolate(log_quantile, _DEGREE, _LOG_ODDS, (size,))(log_odds[rows])
        )
    rest = np.isnan(result)
    result[rest] = betaincinv(alpha[rest], (total - alpha)[rest], probability)
    return result
