"""A person's taste: what is fitted, shown in the panel, cached in the book and saved as a profile."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from curator.book.errors import CuratorError
from curator.ranking.features import Choice, Features
from curator.ranking.learner import Expectation, Fit, learn
from curator.ranking.posterior import Gaussian

Learner = Literal["default", "classic"]

_FORMAT = "curator-taste-1"
_Z95 = 1.959964
_USUAL_UNIT = 1.25  # how far a paragraph's scores from 1 to 10 lie from their mean, until picks show it
_LOOK_REACH = 2.5  # the most that Look's spread in one paragraph may be, in multiples of its usual spread
_LEAST_FREE_WEIGHT = 0.1  # what pins leave, on average, for each other category


@dataclass(frozen=True, eq=False)
class Taste:
    """`weights`, `low` and `high` are for display: one for each category, then Look.

    The weights of the categories that are on have mean absolute value 1. Look's is the spread of its
    contribution, where 1 is that of a typical category of weight 1. `low` and `high` bound 95%.
    """

    categories: tuple[str, ...]
    weights: np.ndarray
    low: np.ndarray
    high: np.ndarray
    strength: float  # log-odds for one unit of score at weight 1
    units: np.ndarray  # for each category, the points of score in one unit
    pixel_coefficients: np.ndarray  # empty when pixel statistics play no part
    embedding_coefficients: np.ndarray  # likewise

    @property
    def coefficients(self) -> np.ndarray:
        """Log-odds for one point of each category's score."""
        return self.weights[:-1] * self.strength / self.units

    def contributions(self, features: Features) -> np.ndarray:
        """(images, categories + 1): what each category and Look add, against the paragraph's mean."""
        parts = np.zeros((len(features), len(self.weights)))
        parts[:, :-1] = features.centred_scores * self.coefficients
        for part, coefficients in self._look_parts(features):
            # Summed row by row, so that equal images get exactly equal values; BLAS does not promise that.
            parts[:, -1] += np.einsum("ij,j->i", features.centred_look[part], coefficients)
        # Images unlike any that Look has learned from would otherwise let it drown the categories.
        reach, spread = _LOOK_REACH * abs(self.weights[-1]) * self.strength, np.linalg.norm(parts[:, -1])
        if spread > (limit := reach * np.sqrt(len(parts))):
            parts[:, -1] *= limit / spread
        return parts

    def utility(self, features: Features) -> np.ndarray:
        """Log-odds of one paragraph's candidates, with mean 0. NaN where nothing that counts is known."""
        known = np.isfinite(features.scores).any(axis=1)
        for part, _ in self._look_parts(features):
            known |= np.isfinite((features.pixels, features.embedding)[part]).any(axis=1)
        # Rounded so that sums that are equal on paper tie.
        return np.where(known, self.contributions(features).sum(axis=1).round(12), np.nan)

    def _look_parts(self, features: Features) -> list[tuple[int, np.ndarray]]:
        parts = (features.pixels, self.pixel_coefficients), (features.embedding, self.embedding_coefficients)
        return [
            (part, coefficients)
            for part, (values, coefficients) in enumerate(parts)
            if 0 < len(coefficients) == values.shape[1]
        ]

    def without_embedding(self) -> "Taste":
        """For use with another scorer, whose embedding means something else."""
        return replace(self, embedding_coefficients=np.empty(0))

    def to_json(self) -> str:
        fields = {name: np.asarray(value).tolist() for name, value in vars(self).items()}
        return json.dumps({"format": _FORMAT, **fields}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Taste":
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise CuratorError(f"This is not a taste profile: it is not JSON ({error}).") from error
        if not isinstance(fields, dict) or fields.get("format") != _FORMAT:
            raise CuratorError(f"This is not a taste profile: its “format” is not “{_FORMAT}”.")
        names = fields.get("categories")
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise CuratorError("The taste profile is damaged: “categories” is not a list of names.")
        weights, low, high = (
            _numbers(fields, name, (len(names) + 1,)) for name in ("weights", "low", "high")
        )
        return cls(
            tuple(names),
            weights,
            low,
            high,
            float(_numbers(fields, "strength", (), positive=True)),
            _numbers(fields, "units", (len(names),), positive=True),
            _numbers(fields, "pixel_coefficients"),
            _numbers(fields, "embedding_coefficients"),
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
    """Columns count the categories from 0; the one after the last is Look."""

    learner: Learner = "default"
    pinned: Mapping[int, float] = field(default_factory=dict)  # column to displayed weight
    off: frozenset[int] = frozenset()
    profile: Taste | None = None  # a taste to start from, in place of equal weights


def fit_taste(choices: Sequence[Choice], categories: Sequence[str], options: TasteOptions) -> Taste:
    """Learn from `choices`. The same arguments always give the same taste, so undo restores every figure."""
    count = len(categories)
    on = np.array([column not in options.off for column in range(count + 1)])
    expected = _expectation(categories, options.profile)
    fit = learn(choices, on, expected, classic=options.learner == "classic")
    columns = np.flatnonzero(on[:-1])
    pins = np.array([options.pinned.get(column, np.nan) for column in columns.tolist()])
    strength = float(np.abs(fit.belief.mean[: len(columns)]).sum() / max(len(columns), 1)) or 1.0
    belief = _pin(fit.belief, pins, strength)

    weights, errors, units = np.zeros(count + 1), np.zeros(count + 1), expected.units.copy()
    weights[columns] = np.where(np.isnan(pins), belief.mean[: len(columns)] / strength, pins)
    errors[columns] = (
        np.isnan(pins) * np.sqrt(belief.covariance.diagonal()[: len(columns)].clip(0)) / strength
    )
    units[columns] = fit.units
    look, spread, error = _look(fit, belief)
    if look.any() and not spread and options.profile:  # no choice has shown yet how far its Look reaches here
        spread = abs(options.profile.weights[-1]) * options.profile.strength
        error = (options.profile.high[-1] - options.profile.weights[-1]) * options.profile.strength / _Z95
    weights[-1], errors[-1] = spread / strength, error / strength
    allowed = min(weights[-1], _look_ceiling(choices, options.profile))
    if count in options.pinned and on[-1]:
        allowed, errors[-1] = options.pinned[count], 0
    look = look * (allowed / weights[-1] if spread else 0)
    weights[-1] = allowed
    low, high = weights - _Z95 * errors, weights + _Z95 * errors
    low[-1] = max(low[-1], min(weights[-1], 0))
    pixels, embedding = (
        basis @ part if part.any() else np.empty(0)
        for basis, part in zip(fit.bases, np.split(look, [fit.bases[0].shape[1]]), strict=True)
    )
    return Taste(tuple(categories), weights, low, high, strength, units, pixels, embedding)


def _expectation(categories: Sequence[str], profile: Taste | None) -> Expectation:
    """Equal weights, or the profile's for the categories that it names."""
    weights, units = np.ones(len(categories)), np.full(len(categories), _USUAL_UNIT)
    if profile is None:
        return Expectation(None, units, (np.empty(0), np.empty(0)))
    saved = {name.strip().casefold(): column for column, name in enumerate(profile.categories)}
    if saved:
        units[:] = np.median(profile.units)
    for column, name in enumerate(categories):
        if (match := saved.get(name.strip().casefold())) is not None:
            weights[column], units[column] = profile.weights[match], profile.units[match]
    look = (profile.pixel_coefficients, profile.embedding_coefficients)
    return Expectation(weights * profile.strength, units, look)


def _pin(belief: Gaussian, pins: np.ndarray, strength: float) -> Gaussian:
    """Hold the categories whose pin is a number. The others adjust, and share the rest of a mean of 1."""
    pinned, free = np.flatnonzero(~np.isnan(pins)), np.flatnonzero(np.isnan(pins))
    if not pinned.size:
        return belief
    belief = belief.given(pinned, pins[pinned] * strength)
    left = max(len(pins) - np.abs(pins[pinned]).sum(), _LEAST_FREE_WEIGHT * len(free))
    stretch = np.ones(len(belief.mean))
    if total := np.abs(belief.mean[free]).sum():
        stretch[free] = left * strength / total
    return Gaussian(belief.mean * stretch, belief.covariance * np.outer(stretch, stretch))


def _look_ceiling(choices: Sequence[Choice], profile: Taste | None) -> float:
    """The most that Look may weigh: after votes on three paragraphs, as much as one category.

    A few picks that go against the scores take the categories' weights toward 0, and would leave Look alone.
    """
    paragraphs = len({choice.paragraph for choice in choices if choice.is_overall})
    return (paragraphs / 3) ** 3 + (2 * abs(profile.weights[-1]) if profile else 0)


def _look(fit: Fit, belief: Gaussian) -> tuple[np.ndarray, float, float]:
    """Look's weights along its directions, the spread of its contribution, and the spread's error."""
    first = len(fit.units)
    weights = belief.mean[first:]
    spread = float(np.sqrt(max(weights @ fit.look_covariance @ weights, 0)))
    if not spread:
        return weights, 0, 0
    slope = fit.look_covariance @ weights / spread
    return weights, spread, float(np.sqrt(max(slope @ belief.covariance[first:, first:] @ slope, 0)))
