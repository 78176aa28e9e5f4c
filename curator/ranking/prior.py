"""What the default learner believes before any pick.

Weights are log-odds for one typical spread of a score. A person probably weighs all categories about
equally, or a few of them about equally and the rest hardly at all; and may care about Look or not.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, product
from math import comb

import numpy as np

from curator.ranking.posterior import MixturePrior

TOTAL_WEIGHT = 1.0

_ALL_MATTER = 0.4  # the chance that every category matters, and not just a few
_FEW = 4
_MAX_SUBSETS = 1000
_SPREAD_POWER = 1.5  # a score that tells images further apart is likelier to be one of the few

# (size, chance). The widest departure lets the picks of a decided person overrule all of this.
_DEPARTURES = ((0.08, 0.48), (0.4, 0.48), (2.5, 0.04))
# (spread of the contribution of pixel statistics, of the embedding, chance)
_LOOKS = ((0.15, 0.15, 1), (0.6, 0.6, 1), (1.5, 1.5, 1))

_PROFILE_LOOK_DOUBT = 0.4  # as a share of the profile's Look


def taste_prior(
    spreads: np.ndarray, profile: np.ndarray | None, look_means: Sequence[np.ndarray]
) -> MixturePrior:
    """`spreads` are the categories' relative spreads, and `profile` their saved weights.

    `look_means` has an entry for each direction of the two parts of Look: 1 for a profile's own, else 0.
    """
    count = len(spreads)
    if profile is None:
        centres, log_odds = _subsets(count)
        tilt = np.log(np.maximum(spreads, 0.1))
        log_odds = log_odds + _SPREAD_POWER * (centres > 0) @ (tilt - tilt.sum() / max(count, 1))
        level = centres[-1]
    else:
        centres, log_odds, level = profile[None], np.zeros(1), profile
    other_means = np.concatenate(look_means)
    looks = _LOOKS if len(other_means) else _LOOKS[:1]
    covariances, chances = [], []
    for (departure, chance), (*sizes, look_chance) in product(_DEPARTURES, looks):
        deviations = [np.full(count, departure / np.sqrt(max(count, 1)))]
        deviations += [
            np.where(means, _PROFILE_LOOK_DOUBT, size) for means, size in zip(look_means, sizes, strict=True)
        ]
        covariance = np.diag(np.concatenate(deviations) ** 2)
        covariance[:count, :count] += departure**2 * np.outer(level, level)
        covariances.append(covariance)
        chances.append(chance * look_chance)
    return MixturePrior(centres, log_odds, other_means, np.array(covariances), np.log(chances))


@cache
def _subsets(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Equal weights on each small set of categories, then on all of them; and the log-chance of each."""
    sizes = [size for size in range(1, min(_FEW + 1, count)) if comb(count, size) <= _MAX_SUBSETS]
    subsets = [subset for size in sizes for subset in combinations(range(count), size)]
    centres = np.zeros((len(subsets) + 1, count))
    for centre, subset in zip(centres, [*subsets, range(count)], strict=True):
        centre[list(subset)] = TOTAL_WEIGHT / max(len(subset), 1)
    chances = [(1 - _ALL_MATTER) / len(sizes) / comb(count, len(subset)) for subset in subsets]
    return centres, np.log([*chances, _ALL_MATTER])
