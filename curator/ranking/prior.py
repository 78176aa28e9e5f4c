"""What the default learner believes before any pick.

A weight is the log-odds that one typical spread of a score is worth. A person probably weighs all the
categories about equally, or a few about equally and the rest hardly at all. They may care little or much
about Look, for Look and hardly anything that is scored, or for one plain trait, such as darkness.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, product
from math import comb

import numpy as np

from curator.ranking.features import Choice
from curator.ranking.look import LookPart
from curator.ranking.posterior import PriorFamily

_ALL_MATTER = 0.4  # the chance that every category matters, and not just a few
_FEW = 4
_MAX_SUBSETS = 1000
_SPREAD_POWER = 1.5  # a score that tells images further apart is likelier to be one of the few

# Each of these is (size, chance).
Sizes = Sequence[tuple[float, float]]
_DEPARTURES: Sizes = ((0.08, 0.48), (0.4, 0.48), (2.5, 0.04))  # the last lets a decided person overrule us
_TRAITS: Sizes = ((0.8, 0.3), (-0.8, 0.3), (2.0, 0.2), (-2.0, 0.2))

# Each of these is (the spread of the pixel statistics' contribution, that of the embedding's, chance).
Looks = Sequence[tuple[float, float, float]]
_LITTLE_LOOK = (0.1, 0.05, 0.5)
_LOOKS_BESIDE_SCORES: Looks = ((0.7, 0.2, 0.25), (0.9, 0.9, 0.25))
_LOOKS_ALONE: Looks = ((0.5, 0.1, 0.9), (0.2, 0.8, 0.1))

_ONE_TRAIT = 0.07  # the chance that Look is one trait
_LOOK_ALONE = 0.78  # the chance that the scores miss what the person cares about
_FAINT = 0.07  # what is then left of the categories' weights
# Look can explain any few picks, so its chances start small. They are half grown at this many paragraphs,
# and later beside useful scores, where there is more to lose.
_HALF_SAY, _HALF_SAY_BESIDE_SCORES = 4, 30
_PROFILE_LOOK_DOUBT = 0.4  # as a share of the profile's Look


def taste_prior(
    choices: Sequence[Choice],
    spreads: np.ndarray,
    profile: np.ndarray | None,
    pixels: LookPart,
    embedding: LookPart,
) -> tuple[np.ndarray, list[PriorFamily]]:
    """The shared mean and the families of priors, for categories with these `spreads` in their units."""
    count = len(spreads)
    paragraphs = max(len({choice.paragraph for choice in choices}), 1)
    scored_share = sum(choice.features.scored_share for choice in choices) / max(len(choices), 1)
    centres, chances = _subsets(count) if profile is None else (profile[None], np.ones(1))
    usual = centres[-1]
    tilt = np.log(np.maximum(spreads, 0.1))
    chances = chances * np.exp(_SPREAD_POWER * (centres > 0) @ (tilt - tilt.sum() / max(count, 1)))
    say, say_beside = (1 / (1 + (half / paragraphs) ** 3) for half in (_HALF_SAY, _HALF_SAY_BESIDE_SCORES))
    chances *= (1 - say * (_ONE_TRAIT + _LOOK_ALONE)) / chances.sum()
    look_means = np.concatenate([pixels.means, embedding.means])

    def family(centres: np.ndarray, chances: np.ndarray, departures: Sizes, looks: Looks) -> PriorFamily:
        covariances, odds = [], []
        for (departure, departure_chance), (*look, look_chance) in product(departures, looks):
            look_sizes = np.repeat(look, [len(pixels.means), len(embedding.means)])
            look_sizes[look_means != 0] = _PROFILE_LOOK_DOUBT
            covariance = np.diag(np.append(np.full(count, departure**2 / max(count, 1)), look_sizes**2))
            # All the weights may also rise or fall together.
            covariance[:count, :count] += departure**2 * np.outer(usual, usual)
            covariances.append(covariance)
            odds.append(departure_chance * look_chance)
        return PriorFamily(centres, chances, np.array(covariances), np.array(odds) / sum(odds))

    has_look = not look_means.all()
    larger = [
        (pixel, embedded, say_beside * chance) for pixel, embedded, chance in _LOOKS_BESIDE_SCORES if has_look
    ]
    families = [family(centres, chances, _DEPARTURES, [_LITTLE_LOOK, *larger])]
    if has_look and profile is None:
        # Picks made ahead of the scorer can show that Look matters, but not that the scores do not.
        level = 1 - (1 - _FAINT) * scored_share
        families.append(
            family(level * usual[None], np.array([say * _LOOK_ALONE]), _DEPARTURES[:1], _LOOKS_ALONE)
        )
    if traits := len(pixels.traits):
        sizes, size_chances = np.transpose(_TRAITS)
        along = np.concatenate(sizes[:, None, None] * pixels.traits)
        centres = np.column_stack([np.tile(usual, (len(along), 1)), along])
        chances = say * _ONE_TRAIT * size_chances.repeat(traits) / traits
        families.append(family(centres, chances, _DEPARTURES, [_LITTLE_LOOK]))
    return np.concatenate([np.zeros(count), look_means]), families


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
