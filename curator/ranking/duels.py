"""Which duel to ask for next, so that a paragraph's best image is found in few of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import erfc, exp, pi, sqrt

import numpy as np

from curator.book.ballot import Ballot, Kind
from curator.ranking.composite import Standings
from curator.ranking.logistic import sigmoid

_PRIOR_SPREAD = 1.0  # how far an image's true log-odds may lie from the backbone's
_NOISE = 0.5  # how far one duel's verdict may stray from the true difference
_HEAD_START = 0.01
_SETTLED = 0.8  # the leader's chance of being better than every unbeaten image


@dataclass(frozen=True)
class DuelAdvice:
    pair: tuple[int, int] | None  # the leader and its challenger; None when the top is settled
    leader: int | None  # None only without images


def next_duel(
    images: Sequence[int] | np.ndarray,
    standings: Standings,
    duels: Sequence[Ballot],
    favourites: Sequence[int] = (),
    *,
    thorough: bool = False,
) -> DuelAdvice:
    """Set the leader against the unbeaten image most likely to beat it.

    `standings` has a row for each of `images`, and `duels` are this paragraph's, oldest first.
    Each duel puts one image out, so n images take n - 1 duels at most. With `thorough`, none is spared.
    `favourites`, best first, start ahead of all others.
    """
    ids = np.asarray(images).tolist()
    if not ids:
        return DuelAdvice(None, None)
    row = {image: position for position, image in enumerate(ids)}
    mean = np.log(standings.alpha / standings.beta)
    for image in reversed([each for each in favourites if each in row]):
        mean[row[image]] = max(
            mean[row[image]], np.delete(mean, row[image]).max(initial=-np.inf) + _HEAD_START
        )
    variance = np.full(len(ids), _PRIOR_SPREAD**2)
    unbeaten = np.ones(len(ids), bool)
    for duel in duels:
        if all(image in row for image in duel.images):
            if duel.kind is Kind.TIE:  # the one that was ahead goes on for both
                loser = min((row[image] for image in duel.images), key=lambda each: (mean[each], -each))
            else:
                winner, loser = (row[image] for image in duel.winner_and_loser)
                _update(mean, variance, winner, loser)
            unbeaten[loser] = False
    leader = int(np.where(unbeaten, mean, -np.inf).argmax() if unbeaten.any() else mean.argmax())
    unbeaten[leader] = False
    rivals = np.flatnonzero(unbeaten)
    if not rivals.size or (not thorough and _chance_best(mean, variance, leader, rivals) >= _SETTLED):
        return DuelAdvice(None, ids[leader])
    behind = (mean[leader] - mean[rivals]) / np.sqrt(variance[leader] + variance[rivals])
    return DuelAdvice((ids[leader], ids[rivals[behind.argmin()]]), ids[leader])


def _chance_best(mean: np.ndarray, variance: np.ndarray, leader: int, rivals: np.ndarray) -> float:
    """The chance that the leader is above all its rivals, averaged over what it may truly be worth."""
    points, weights = np.polynomial.hermite_e.hermegauss(9)
    worth = mean[leader] + np.sqrt(variance[leader]) * points[:, None]
    # This logistic curve is within 0.01 of the normal distribution function.
    above = sigmoid(1.702 * (worth - mean[rivals]) / np.sqrt(variance[rivals]))
    return float(np.average(above.prod(axis=1), weights=weights))


def _update(mean: np.ndarray, variance: np.ndarray, winner: int, loser: int) -> None:
    """Move two Gaussian beliefs to the moments they have once the winner is known (Thurstone's model)."""
    spread = sqrt(variance[winner] + variance[loser] + _NOISE**2)
    lead = max((mean[winner] - mean[loser]) / spread, -20)
    surprise = sqrt(2 / pi) * exp(-(lead**2) / 2) / erfc(-lead / sqrt(2))
    for image, sign in (winner, 1), (loser, -1):
        mean[image] += sign * surprise * variance[image] / spread
        variance[image] *= 1 - surprise * (surprise + lead) * variance[image] / spread**2
