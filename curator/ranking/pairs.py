"""Ballots as pairs of a winner and a loser."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curator.book.ballot import Kind

_PAIR_CORRELATION = 0.4


def ballot_pairs(kind: Kind, values: np.ndarray) -> np.ndarray:
    """(2, pairs): the positions of every winner and loser that a ballot implies."""
    if kind == Kind.RANKING:
        place = np.where(values > 0, values, np.inf)
        placed = np.flatnonzero(values)
        winners, losers = np.nonzero(place[placed, None] < place)
        return np.array([placed[winners], losers])
    won = (values != 0) != (kind == Kind.REJECT)
    (winners,), (losers,) = won.nonzero(), (~won).nonzero()
    pairs = np.empty((2, len(winners), len(losers)), np.intp)
    pairs[0], pairs[1] = winners[:, None], losers
    return pairs.reshape(2, -1)


@dataclass(frozen=True, eq=False)
class Pairs:
    """The pairs of many ballots, as rows of a table that stacks the ballots' images."""

    winners: np.ndarray
    losers: np.ndarray
    counts: np.ndarray  # how many pairs each ballot gave

    @classmethod
    def stack(cls, pairs: Sequence[np.ndarray], sizes: Sequence[int]) -> "Pairs":
        counts = np.array([ballot.shape[1] for ballot in pairs], np.intp)
        first_rows = np.cumsum([0, *sizes])[:-1]
        winners, losers = np.concatenate([np.empty((2, 0), np.intp), *pairs], axis=1) + first_rows.repeat(
            counts
        )
        return cls(winners, losers, counts)

    def __len__(self) -> int:
        return len(self.winners)

    @property
    def ballots(self) -> np.ndarray:
        """The ballot that each pair came from."""
        return np.arange(len(self.counts)).repeat(self.counts)

    @property
    def shares(self) -> np.ndarray:
        """How much each pair counts.

        A ballot's pairs share their winner, so they are largely the same evidence. A duel counts once,
        a pick among five 1.8 times, and no ballot more than 2.5 times.
        """
        return (1 / (1 + _PAIR_CORRELATION * (self.counts - 1))).repeat(self.counts)
