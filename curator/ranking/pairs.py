"""Ballots as pairs of a winner and a loser."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curator.book.ballot import Kind

_PAIR_CORRELATION = 0.4
# All pairs of a ballot that marks thousands would fill the memory, and say no more than this many an image.
_MOST_RIVALS = 16


def ballot_pairs(kind: Kind, values: np.ndarray) -> np.ndarray:
    """(2, pairs): the positions of the winners and losers that a ballot implies, or an even sample."""
    if kind == Kind.RANKING:
        placed = np.flatnonzero(values)
        place = np.where(values > 0, values, np.inf)
        pairs = _pairings(placed, np.arange(len(values)))
        return pairs[:, place[pairs[0]] < place[pairs[1]]]
    won = (values != 0) != (kind == Kind.REJECT)
    return _pairings(won.nonzero()[0], (~won).nonzero()[0])


def _pairings(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Each of the larger group meets all of the smaller, or _MOST_RIVALS that are spread over it."""
    if min(len(firsts), len(seconds)) <= _MOST_RIVALS:
        pairs = np.empty((2, len(firsts), len(seconds)), np.intp)
        pairs[0], pairs[1] = firsts[:, None], seconds
        return pairs.reshape(2, -1)
    if len(firsts) < len(seconds):
        return _pairings(seconds, firsts)[::-1]
    rivals = np.arange(len(firsts))[:, None] + np.arange(_MOST_RIVALS) * len(seconds) // _MOST_RIVALS
    return np.array([firsts.repeat(_MOST_RIVALS), seconds[rivals.ravel() % len(seconds)]])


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
    def sample_weights(self) -> np.ndarray:
        """How much each pair counts.

        A ballot's pairs share their winner, so they are largely the same evidence. A duel counts once,
        a pick among five 1.8 times, and no ballot more than 2.5 times.
        """
        return (1 / (1 + _PAIR_CORRELATION * (self.counts - 1))).repeat(self.counts)
