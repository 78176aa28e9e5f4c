"""Elo ratings from duels."""

import numpy as np

START = 1500.0
K = 32
SCALE = 400


def elo_ratings(winners: np.ndarray, losers: np.ndarray, count: int) -> np.ndarray:
    """The ratings of `count` images after the duels, taken in order. NaN for an image that had none."""
    ratings = [START] * count
    for winner, loser in zip(winners.tolist(), losers.tolist(), strict=True):
        gain = K / (1 + 10 ** ((ratings[winner] - ratings[loser]) / SCALE))
        ratings[winner] += gain
        ratings[loser] -= gain
    duelled = np.bincount(np.concatenate([winners, losers]), minlength=count) > 0
    return np.where(duelled, ratings, np.nan)
