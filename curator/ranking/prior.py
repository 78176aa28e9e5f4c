"""What the default learner believes before any pick.

A weight is the log-odds that one typical spread of a score is worth. A person probably weighs all the
categories about equally, or a few about equally and the rest hardly at all. They may care little or much
about Look, or care for one plain trait of a picture, such as darkness.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, product
from math import comb

import numpy as np

from curator.ranking.look import LookPart
from curator.ranking.posterior import PriorFamily

_ALL_MATTER = 0.4  # the chance that every category matters, and not just a few
_FEW = 4
_MAX_SUBSETS = 1000
_SPREAD_POWER = 1.5  # a score that tells images further apart is likelier to be one of the few

# Each of these is (size, chance).
Sizes = Sequence[tuple[float, float]]
_DEPARTURES: Sizes = ((0.08, 0.48), (0.4, 0.48), (2.5, 0.04))  # the last lets a decided person overrule us
_LOOKS: Sizes = ((0.1, 0.6), (0.4, 0.3), (1.5, 0.1))  # the spread of each part's contribution
_TRAITS: Sizes = ((0.8, 0.6), (2.0, 0.4))

_ONE_TRAIT = 0.15  # the chance that Look is one trait
_PROFILE_LOOK_DOUBT = 0.4  # as a share of the profile's Look


def taste_prior(
    spreads: np.ndarray, profile: np.ndarray | None, pixels: LookPart, embedding: LookPart
) -> tuple[np.ndarray, list[PriorFamily]]:
    """The shared mean and the families of priors, for categories with these `spreads` in their units."""
    count = len(spreads)
    centres, chances = _subsets(count) if profile is None else (profile[None], np.ones(1))
    usual = centres[-1]
    tilt = np.log(np.maximum(spreads, 0.1))
    chances = chances * np.exp(_SPREAD_POWER * (centres > 0) @ (tilt - tilt.sum() / max(count, 1)))
    look_means = np.concatenate([pixels.means, embedding.means])
    looks = _LOOKS if len(look_means) else _LOOKS[:1]
    families = [
        PriorFamily(
            centres, chances / chances.sum() * (1 - _ONE_TRAIT), *_covariances(usual, look_means, looks)
        )
    ]
    if len(pixels.traits):
        sizes, size_chances = np.transpose(
            [(sign * size, chance / 2) for size, chance in _TRAITS for sign in (1, -1)]
        )
        traits = np.concatenate(sizes[:, None, None] * pixels.traits)
        centres = np.column_stack([np.tile(usual, (len(traits), 1)), traits])
        chances = _ONE_TRAIT * size_chances.repeat(len(pixels.traits)) / len(pixels.traits)
        families.append(PriorFamily(centres, chances, *_covariances(usual, look_means, _LOOKS[:1])))
    return np.concatenate([np.zeros(count), look_means]), families


def _covariances(usual: np.ndarray, look_means: np.ndarray, looks: Sizes) -> tuple[np.ndarray, np.ndarray]:
    """A covariance for each size of departure and of Look, and its chance."""
    count = len(usual)
    covariances, chances = [], []
    for (departure, departure_chance), (look, look_chance) in product(_DEPARTURES, looks):
        variances = np.full(count, departure**2 / max(count, 1))
        covariance = np.diag(np.append(variances, np.where(look_means, _PROFILE_LOOK_DOUBT, look) ** 2))
        covariance[:count, :count] += departure**2 * np.outer(usual, usual)  # all may rise or fall together
        covariances.append(covariance)
        chances.append(departure_chance * look_chance)
    return np.array(covariances), np.array(chances) / sum(chances)


@cache
def _subsets(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Equal weights that sum to 1 on each small set of categories, then on all of them; and their chances."""
    sizes = [size for size in range(1, min(_FEW + 1, count)) if comb(count, size) <= _MAX_SUBSETS]
    subsets = [subset for size in sizes for subset in combinations(range(count), size)]
    centres = np.zeros((len(subsets) + 1, count))
    for centre, subset in zip(centres, [*subsets, range(count)], strict=True):
        centre[list(subset)] = 1 / max(len(subset), 1)
    chances = [(1 - _ALL_MATTER) / len(sizes) / comb(count, len(subset)) for subset in subsets]
    return centres, np.array([*chances, _ALL_MATTER])
