"""How well one ordering agrees with one ballot. Ties count as they would on average if broken at random."""

from math import comb

import numpy as np


def pairs_right(utility: np.ndarray, pairs: np.ndarray) -> float:
    """How many (winner, loser) pairs are in order."""
    winners, losers = utility[pairs]
    return float(np.count_nonzero(winners > losers) + np.count_nonzero(winners == losers) / 2)


def in_top(utility: np.ndarray, won: np.ndarray, places: int) -> float:
    """The chance that a winner is among the first `places`."""
    best = utility[won].max()
    tied = utility == best
    ties, tied_losers = int(tied.sum()), int((tied & ~won).sum())
    left = min(max(places - int((utility > best).sum()), 0), ties)
    return 1 - comb(tied_losers, left) / comb(ties, left)
