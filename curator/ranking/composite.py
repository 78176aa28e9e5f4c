"""The composite: picks, duels and rankings fused with the learned score.

An image has a separate standing in each paragraph for which it is a candidate.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Literal

import numpy as np

from curator.book.ballot import Ballot, Kind
from curator.ranking.borda import borda_points
from curator.ranking.elo import elo_ratings
from curator.ranking.logistic import sigmoid
from curator.ranking.quantiles import quantiles

Prior = Literal["learned", "flat"]

ELO_WEIGHT = 0.15
BORDA_WEIGHT = 0.10
FLAT_MEAN = 0.2
PRIOR_BALLOTS = 10  # the prior counts as much as this many ballots


@dataclass(frozen=True, eq=False)
class Tally:
    """The book's votes, counted. Each array has a row for each key, and a last row for the unvoted."""

    keys: np.ndarray  # sorted; each packs a paragraph id and an image id
    shown: np.ndarray
    selected: np.ndarray
    elo: np.ndarray
    elo_quantile: np.ndarray
    borda: np.ndarray
    borda_quantile: np.ndarray
    polarization: np.ndarray
    polarization_quantile: np.ndarray

    @property
    def coverage(self) -> dict[str, int]:
        """How many images have each signal: picks, duels, rankings and polarization."""
        signals = {"duels": self.elo, "rankings": self.borda, "polarization": self.polarization}
        counts = {name: int(np.isfinite(values).sum()) for name, values in signals.items()}
        return {"picks": int(np.count_nonzero(self.shown)), **counts}


@dataclass(frozen=True, eq=False)
class Standings:
    """A value for each image asked about, NaN where a signal is missing."""

    prior_mean: np.ndarray
    shown: np.ndarray
    selected: np.ndarray
    alpha: np.ndarray  # the backbone is Beta(alpha, beta)
    beta: np.ndarray
    posterior_mean: np.ndarray
    uncertainty: np.ndarray  # the backbone's standard deviation
    elo: np.ndarray
    elo_quantile: np.ndarray
    borda: np.ndarray
    borda_quantile: np.ndarray
    composite: np.ndarray
    polarization: np.ndarray
    broad_appeal: np.ndarray

    @cached_property
    def low(self) -> np.ndarray:
        """The lower end of the backbone's 95% equal-tailed interval."""
        return self._quantile(0.025)

    @cached_property
    def high(self) -> np.ndarray:
        return self._quantile(0.975)

    def _quantile(self, probability: float) -> np.ndarray:
        from scipy.special import betaincinv  # slow to import, and sorting the grid does not need it

        return betaincinv(self.alpha, self.beta, probability)


def tally(ballots: Sequence[Ballot]) -> Tally:
    """Count the whole book's ballots, given oldest first. Rejects only teach the learner."""
    picks, duels, rankings = (
        [ballot for ballot in ballots if ballot.kind == kind] for kind in (Kind.PICK, Kind.DUEL, Kind.RANKING)
    )
    (pick_keys, chosen), (duel_keys, won), (ranking_keys, places) = map(_entries, (picks, duels, rankings))
    keys, rows = np.unique(np.concatenate([pick_keys, duel_keys, ranking_keys]), return_inverse=True)
    pick_rows, duel_rows, ranking_rows = np.split(rows, np.cumsum([len(chosen), len(won)]))
    count = len(keys) + 1

    winners = duel_rows[won != 0]
    elo = elo_ratings(winners, duel_rows[won == 0], count)
    # Rounded so that ratings that are equal on paper tie. Losing must not lift an image.
    elo_quantile = quantiles(elo.round(8)) * (np.bincount(winners, minlength=count) > 0)
    borda = borda_points(ranking_rows, places, count)
    polarization = _polarization(picks, pick_rows, chosen != 0, count)
    return Tally(
        keys,
        np.bincount(pick_rows, minlength=count),
        np.bincount(pick_rows[chosen != 0], minlength=count),
        elo,
        elo_quantile,
        borda,
        quantiles(borda),
        polarization,
        quantiles(polarization),
    )


def _key(paragraphs: np.ndarray, images: np.ndarray) -> np.ndarray:
    return (np.asarray(paragraphs, np.int64) << 32) + np.asarray(images, np.int64)


def _entries(ballots: Sequence[Ballot]) -> tuple[np.ndarray, np.ndarray]:
    """The key and the value of every image on every ballot."""
    sizes = np.array([len(ballot.images) for ballot in ballots], np.intp)
    paragraphs = np.array([ballot.paragraph for ballot in ballots], np.int64).repeat(sizes)
    images = np.fromiter(chain.from_iterable(ballot.images for ballot in ballots), np.int64, len(paragraphs))
    values = np.fromiter(chain.from_iterable(ballot.values for ballot in ballots), np.int64, len(paragraphs))
    return _key(paragraphs, images), values


def _polarization(picks: Sequence[Ballot], rows: np.ndarray, chosen: np.ndarray, count: int) -> np.ndarray:
    """The standard deviation of the reviewers' outcomes: 1 for one who ever chose the image, else 0."""
    numbers: dict[str, int] = {}
    reviewers = np.array([numbers.setdefault(ballot.reviewer, len(numbers)) for ballot in picks], np.int64)
    sightings = reviewers.repeat([len(ballot.images) for ballot in picks]) * count + rows

    def reviewers_of(entries: np.ndarray) -> np.ndarray:
        entries = np.sort(entries)
        return np.bincount(entries[np.diff(entries, prepend=-1) > 0] % count, minlength=count)

    saw, chose = reviewers_of(sightings), reviewers_of(sightings[chosen])
    # One division of whole numbers, so that 1 of 3 ties exactly with 2 of 3 and with 2 of 6.
    return np.sqrt(np.divide(chose * (saw - chose), saw**2, out=np.full(count, np.nan), where=saw >= 2))


def standings(
    tally: Tally,
    paragraphs: np.ndarray,
    images: np.ndarray,
    utility: np.ndarray,
    prior: Prior = "learned",
    elo_weight: float = ELO_WEIGHT,
    borda_weight: float = BORDA_WEIGHT,
) -> Standings:
    """The standings of all the candidates of one paragraph or of many, given as parallel arrays."""
    keys = _key(paragraphs, images)
    rows = np.searchsorted(tally.keys, keys)
    rows[np.append(tally.keys, -1)[rows] != keys] = len(tally.keys)
    shown, selected = tally.shown[rows], tally.selected[rows]
    elo_quantile, borda_quantile = tally.elo_quantile[rows], tally.borda_quantile[rows]

    prior_mean = np.full(len(keys), FLAT_MEAN)
    if prior == "learned":
        prior_mean = _learned_mean(np.asarray(paragraphs), np.asarray(utility, float))
    alpha = PRIOR_BALLOTS * prior_mean + selected
    beta = PRIOR_BALLOTS * (1 - prior_mean) + (shown - selected)
    mean = alpha / (PRIOR_BALLOTS + shown)
    boost = 1 + elo_weight * np.nan_to_num(elo_quantile) + borda_weight * np.nan_to_num(borda_quantile)
    return Standings(
        prior_mean=prior_mean,
        shown=shown,
        selected=selected,
        alpha=alpha,
        beta=beta,
        posterior_mean=mean,
        uncertainty=np.sqrt(mean * (1 - mean) / (PRIOR_BALLOTS + shown + 1)),
        elo=tally.elo[rows],
        elo_quantile=elo_quantile,
        borda=tally.borda[rows],
        borda_quantile=borda_quantile,
        composite=mean * boost,
        polarization=tally.polarization[rows],
        broad_appeal=mean * (1 - np.nan_to_num(tally.polarization_quantile[rows])),
    )


def _learned_mean(paragraphs: np.ndarray, utility: np.ndarray) -> np.ndarray:
    known = np.isfinite(utility)
    group = np.unique(paragraphs, return_inverse=True)[1]
    utility = np.where(known, utility, 0)
    lead = utility - (np.bincount(group, utility) / np.maximum(np.bincount(group, known), 1))[group]
    # Beyond these log-odds a mean would round to 0 or 1, and neither makes a Beta distribution.
    log_odds = np.clip(np.log(FLAT_MEAN / (1 - FLAT_MEAN)) + lead, -600, 25)
    return np.where(known & (lead != 0), sigmoid(log_odds), FLAT_MEAN)
