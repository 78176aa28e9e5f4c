"""The likelihood that both learners share: a winner beats a loser with odds exp(difference in utility)."""

import numpy as np

from curator.ranking.pairs import Pairs

# Curvature steers the fit and sizes its intervals. This many pairs are plenty for both.
_CURVATURE_PAIRS = 3000


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):  # 1 / inf is the right answer
        return 1 / (1 + np.exp(-log_odds))


class PairLikelihood:
    """The log-likelihood of weights w: the sum of share * log sigmoid((winner's row - loser's row) @ w)."""

    def __init__(self, rows: np.ndarray, pairs: Pairs, shares: np.ndarray) -> None:
        self._rows, self._pairs, self._shares = rows, pairs, shares
        self._sample, self._sample_shares = _thin(shares)
        self._differences = rows[pairs.winners[self._sample]] - rows[pairs.losers[self._sample]]

    def expand(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and the curvature (minus the Hessian) at `weights`."""
        winners, losers, count = self._pairs.winners, self._pairs.losers, len(self._rows)
        precision = self._rows.dtype
        utility = self._rows @ weights.astype(precision)
        upset = sigmoid(utility.take(losers) - utility.take(winners))
        pull = self._shares * upset
        net = np.bincount(winners, pull, count) - np.bincount(losers, pull, count)
        upset = upset[self._sample]
        scaled = (
            self._differences * np.sqrt(self._sample_shares * upset * (1 - upset), dtype=precision)[:, None]
        )
        return (net.astype(precision) @ self._rows).astype(float), (scaled.T @ scaled).astype(float)


def _thin(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs spaced evenly by share, and the shares that make them stand for all."""
    if len(shares) <= _CURVATURE_PAIRS:
        return np.arange(len(shares)), shares
    running = np.cumsum(shares)
    step = running[-1] / _CURVATURE_PAIRS
    return np.searchsorted(running, (np.arange(_CURVATURE_PAIRS) + 0.5) * step), np.full(
        _CURVATURE_PAIRS, step
    )
