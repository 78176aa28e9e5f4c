"""A person's taste: what is fitted, shown in the panel, cached in the book and saved as a profile."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Literal

import numpy as np

from curator.book.errors import CuratorError
from curator.ranking.features import Choice, Features, centre
from curator.ranking.learner import Fit, Start, learn
from curator.ranking.posterior import Gaussian
from curator.ranking.prior import STORY_MATCH_MEAN
from curator.ranking.survey import Survey, usual_units

Learner = Literal["default", "classic"]

STORY_MATCH, LOOK = "Story match", "Look"
_FORMAT, _FIRST_FORMAT = "curator-taste-2", "curator-taste-1"
_Z95 = 1.959964
# How far a paragraph's candidates usually lie from their mean: in Story match, and along an embedding's axis.
_STORY_MATCH_UNIT, _EMBEDDING_UNIT = 0.25, 0.02
# Log-odds for a weight of 1 in those two. It is fixed, so that a pin outlasts a change of scorer.
_WEIGHT_UNIT = 0.1
_LEAST_FREE_WEIGHT = 0.1  # what pins leave, on average, for each other category


@dataclass(frozen=True, eq=False)
class Taste:
    """`weights`, `low` and `high` are for display: one for each of `names`.

    The weights of the categories that are on have mean absolute value 1. The last two are the usual
    spreads of their contributions, in tenths of a log-odds. `low` and `high` bound 95%.
    """

    categories: tuple[str, ...]
    weights: np.ndarray
    low: np.ndarray
    high: np.ndarray
    strength: float  # log-odds for one unit of score at weight 1
    units: np.ndarray  # for each category, the points of score in one unit
    pixel_coefficients: np.ndarray  # empty when pixel statistics play no part
    embedding_coefficients: np.ndarray  # likewise
    converged: bool = True
    trust: float = 1  # in the scorer that it was learned with

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.categories, STORY_MATCH, LOOK)

    @property
    def coefficients(self) -> np.ndarray:
        """Log-odds for one point of each category's score."""
        return self.weights[:-2] * self.strength / self.units

    @property
    def story_match_coefficient(self) -> float:
        return float(self.weights[-2] * _WEIGHT_UNIT / _STORY_MATCH_UNIT)

    @property
    def categories_together(self) -> float:
        """Their weights' sum, on the scale of Story match and Look."""
        return float(np.abs(self.weights[:-2]).sum() * self.strength / _WEIGHT_UNIT)

    def contributions(self, features: Features) -> np.ndarray:
        """(images, names): what each adds, against the paragraph's mean."""
        parts = np.zeros((len(features), len(self.weights)))
        parts[:, :-2] = features.centred_scores * self.coefficients
        parts[:, -2] = centre(features.story_match).sum(axis=1) * self.story_match_coefficient
        parts[:, -1] = self.look(features)
        return parts

    def look(self, features: Features) -> np.ndarray:
        adds = features.embedding_along(self.embedding_coefficients[:, None])[:, 0].astype(float)
        if features.pixels.shape[1] == len(self.pixel_coefficients):
            adds += np.einsum("ij,j->i", centre(features.pixels), self.pixel_coefficients)
        return adds

    def utility(self, features: Features) -> np.ndarray:
        """Log-odds of one paragraph's candidates, with mean 0. NaN where nothing that counts is known."""
        counts = self.weights[-2], len(self.pixel_coefficients), len(self.embedding_coefficients)
        blocks = compress((features.story_match, features.pixels, features.embedding_lengths), counts)
        known = np.isfinite(np.hstack([features.scores, *blocks])).any(axis=1)
        # Rounded so that sums that are equal on paper tie.
        return np.where(known, self.contributions(features).sum(axis=1).round(12), np.nan)

    def to_json(self) -> str:
        fields = {name: np.asarray(value).tolist() for name, value in vars(self).items()}
        return json.dumps({"format": _FORMAT, **fields}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Taste":
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise CuratorError(f"This is not a taste profile: it is not JSON ({error}).") from error
        if not isinstance(fields, dict) or fields.get("format") not in (_FORMAT, _FIRST_FORMAT):
            raise CuratorError(f"This is not a taste profile: its “format” is not “{_FORMAT}”.")
        names = fields.get("categories")
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise CuratorError("The taste profile is damaged: “categories” is not a list of names.")
        is_first = fields["format"] == _FIRST_FORMAT
        shown = [_numbers(fields, name, (len(names) + 2 - is_first,)) for name in ("weights", "low", "high")]
        strength = float(_numbers(fields, "strength", (), positive=True))
        if is_first:  # it has no Story match, and its embedding was another model's
            usual = STORY_MATCH_MEAN * _STORY_MATCH_UNIT
            shown = [
                np.append(each[:-1], np.divide([usual, each[-1] * strength], _WEIGHT_UNIT)) for each in shown
            ]
            fields |= {"embedding_coefficients": [], "trust": 1}
        weights, low, high = shown
        return cls(
            tuple(names),
            weights,
            low,
            high,
            strength,
            _numbers(fields, "units", (len(names),), positive=True),
            _numbers(fields, "pixel_coefficients"),
            _numbers(fields, "embedding_coefficients"),
            bool(fields.get("converged", True)),
            float(_numbers(fields, "trust", (), positive=True)),
        )


def _numbers(
    fields: dict, name: str, shape: tuple[int, ...] | None = None, positive: bool = False
) -> np.ndarray:
    damaged = CuratorError(f"The taste profile is damaged: “{name}” is {fields.get(name, 'missing')!s:.60}.")
    try:
        values = np.array(fields.get(name), dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise damaged from error
    fits = values.shape == ((values.size,) if shape is None else shape)
    if not fits or not np.isfinite(values).all() or (positive and (values <= 0).any()):
        raise damaged
    return values


@dataclass(frozen=True)
class TasteOptions:
    """Columns count from 0, as in `Taste.names`."""

    learner: Learner = "default"
    pinned: Mapping[int, float] = field(default_factory=dict)  # column to displayed weight
    off: frozenset[int] = frozenset()
    profile: Taste | None = None  # a taste to start from
    survey: Survey | None = None  # of the whole book; without it, the choices' own images are surveyed


def fit_taste(choices: Sequence[Choice], categories: Sequence[str], options: TasteOptions) -> Taste:
    """Learn from `choices`. The same arguments always give the same taste, so undo restores every figure."""
    count, profile = len(categories), options.profile
    on = np.array([column not in options.off for column in range(count + 2)])
    survey = options.survey or Survey.of([each.features for each in choices if each.pairs.size], count)
    units, start = _start(categories, survey, profile)
    fit = learn(choices, survey, on, units, start, classic=options.learner == "classic")

    per_unit = np.concatenate([units, [_STORY_MATCH_UNIT], np.ones(len(fit.look_covariance))])
    posterior = fit.posterior.scaled(per_unit)
    strength = float(np.abs(posterior.mean[:count]).sum() / max(on[:count].sum(), 1)) or 1 / max(count, 1)
    has = on & np.append(np.ones(count, bool), [options.learner == "default"] * 2)
    pins = np.where(has, [options.pinned.get(column, np.nan) for column in range(count + 2)], np.nan)
    scales = np.append(np.full(count, strength), [_WEIGHT_UNIT] * 2)
    posterior = _pin(posterior, (pins * scales)[:-1], on[:count], strength)

    pixels, along_axes = np.split(posterior.mean[count + 1 :], [fit.design.statistics])
    embedding = fit.design.axes @ along_axes
    spread, error = _look(fit, posterior)
    if not spread and (pixels.any() or embedding.any()):  # no choice has shown yet how far it reaches here
        saved = abs(profile.weights[-1]) * _WEIGHT_UNIT if profile else 0
        spread = error = saved or float(np.linalg.norm(embedding)) * _EMBEDDING_UNIT
    free = np.append(posterior.mean[: count + 1], spread) / scales
    errors = np.append(np.sqrt(posterior.covariance.diagonal()[: count + 1].clip(0)), error) / scales
    weights, margins = np.where(np.isnan(pins), free, pins), _Z95 * errors * np.isnan(pins)
    low, high = weights - margins, weights + margins
    low[-1] = max(low[-1], min(weights[-1], 0))
    gain = weights[-1] / free[-1] if spread else 0
    pixels, embedding = (each * gain if gain and each.any() else np.empty(0) for each in (pixels, embedding))
    return Taste(
        tuple(categories),
        weights,
        low,
        high,
        strength,
        units,
        pixels,
        embedding,
        posterior.converged,
        float(survey.trust),
    )


def _start(categories: Sequence[str], survey: Survey, profile: Taste | None) -> tuple[np.ndarray, Start]:
    """The categories' units, and the profile's coefficients. A category that it does not name weighs 1."""
    weights, units = np.ones(len(categories)), usual_units(len(categories))
    saved = {name.strip().casefold(): i for i, name in enumerate(profile.categories if profile else ())}
    if profile and saved:
        units[:] = np.median(profile.units)
        for column, name in enumerate(categories):
            if (match := saved.get(name.strip().casefold())) is not None:
                weights[column], units[column] = profile.weights[match], profile.units[match]
    units = units if survey.scores.units is None else survey.scores.units
    if profile is None:
        return units, Start()
    look = profile.pixel_coefficients, profile.embedding_coefficients
    coefficients = weights * profile.strength / units * survey.trust / profile.trust
    # A Story match of exactly 0 was never learned: it was switched off, or the learner was the classic one.
    return units, Start(coefficients, profile.story_match_coefficient or None, *look)


def _pin(posterior: Gaussian, pins: np.ndarray, categories_on: np.ndarray, strength: float) -> Gaussian:
    """Hold what has a pin, in log-odds. The others adjust, and categories keep their mean of 1."""
    pinned, of_categories = np.flatnonzero(~np.isnan(pins)), pins[: len(categories_on)]
    if not pinned.size:
        return posterior
    posterior = posterior.given(pinned, pins[pinned])
    free = np.flatnonzero(categories_on & np.isnan(of_categories))
    left = max(
        categories_on.sum() - np.nansum(np.abs(of_categories)) / strength, _LEAST_FREE_WEIGHT * len(free)
    )
    stretch = np.ones(len(posterior.mean))
    if total := np.abs(posterior.mean[free]).sum():
        stretch[free] = left * strength / total
    return posterior.scaled(stretch)


def _look(fit: Fit, posterior: Gaussian) -> tuple[float, float]:
    """The spread of Look's contribution, and its standard error by the delta method."""
    first = len(posterior.mean) - len(fit.look_covariance)
    coefficients = posterior.mean[first:]
    spread = float(np.sqrt(max(coefficients @ fit.look_covariance @ coefficients, 0)))
    if not spread:
        return 0, 0
    slope = fit.look_covariance @ coefficients / spread
    return spread, float(np.sqrt(max(slope @ posterior.covariance[first:, first:] @ slope, 0)))
