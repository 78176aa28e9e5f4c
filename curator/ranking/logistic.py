"""The likelihood that both learners share: a winner beats a loser with odds exp(difference in utility)."""

import numpy as np

from curator.ranking.pairs import Pairs

# Fisher information steers the fit and sizes its intervals. This many pairs are plenty for both.
# Fewer still bring the fit near enough that all of them are needed for only a step or two.
_INFORMATION_PAIRS, _ROUGH_PAIRS = 3000, 1000


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):  # 1 / inf is the right answer
        return 1 / (1 + np.exp(-log_odds))


class PairLikelihood:
    """The sum of sample weight * log sigmoid(margin), where a margin is (winner's row - loser's row) @ w."""

    def __init__(self, rows: np.ndarray, pairs: Pairs, sample_weights: np.ndarray) -> None:
        self._rows, self._pairs, self._sample_weights = rows, pairs, sample_weights
        self.width = rows.shape[1]
        self._subsample, self._subsample_weights = _thin(sample_weights, _INFORMATION_PAIRS)
        self._differences = rows[pairs.winners[self._subsample]] - rows[pairs.losers[self._subsample]]

    def rough_to_exact(self) -> list["PairLikelihood"]:
        if len(self._pairs) <= _INFORMATION_PAIRS:
            return [self]
        chosen, weights = _thin(self._sample_weights, _ROUGH_PAIRS)
        rows = self._rows[np.concatenate([self._pairs.winners[chosen], self._pairs.losers[chosen]])]
        winners, losers = np.arange(len(rows)).reshape(2, -1)
        pairs = Pairs(winners, losers, np.ones(len(chosen), np.intp))
        return [PairLikelihood(rows, pairs, weights), self]

    def margins(self, coefficients: np.ndarray) -> np.ndarray:
        utility = (self._rows @ coefficients.astype(self._rows.dtype)).astype(float)
        return utility.take(self._pairs.winners) - utility.take(self._pairs.losers)

    def value(self, margins: np.ndarray) -> float:
        margins = margins.astype(np.float32)  # several times as fast, and it only guards a long step
        return float(self._sample_weights @ (np.minimum(margins, 0) - np.log1p(np.exp(-np.abs(margins)))))

    def derivatives(self, margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient, and the Fisher information."""
        pairs, count, precision = self._pairs, len(self._rows), self._rows.dtype
        residuals = sigmoid(-margins)
        weighted = self._sample_weights * residuals
        by_row = np.bincount(pairs.winners, weighted, count) - np.bincount(pairs.losers, weighted, count)
        variances = residuals[self._subsample] * (1 - residuals[self._subsample])
        scaled = self._differences * np.sqrt(self._subsample_weights * variances, dtype=precision)[:, None]
        return (by_row.astype(precision) @ self._rows).astype(float), (scaled.T @ scaled).astype(float)


def _thin(weights: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """A systematic sample of the pairs, and the weights that make it stand for all."""
    if len(weights) <= most:
        return np.arange(len(weights)), weights
    running = np.cumsum(weights)
    step = running[-1] / most
    return np.searchsorted(running, (np.arange(most) + 0.5) * step), np.full(most, step)
