"""How learning has gone. Choices are given oldest first."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary, ref

import numpy as np

from curator.ranking.evaluation import Checkpoint, carry_on, held_out_utilities, plain_sum
from curator.ranking.features import Choice
from curator.ranking.metrics import in_top
from curator.ranking.taste import TasteOptions, fit_taste

_RECENT_PICKS = 20
_MAX_POINTS = 24

# A new pick leaves the earlier points as they were. Each is kept, with what it was fitted from,
# for as long as its last choice lives.
_earlier_points: WeakKeyDictionary[Choice, tuple[object, np.ndarray]] = WeakKeyDictionary()


@dataclass(frozen=True)
class RecentRecord:
    """Of the latest `picks`, how many had a winner in the top 3. A tie for third gives a fraction."""

    picks: int
    learner: float
    plain_sum: float
    chance: float


@dataclass(frozen=True, eq=False)
class WeightHistory:
    picks: np.ndarray  # (points,), rising from 0 to all of them
    weights: np.ndarray  # (points, categories + 2), as displayed


def recent_record(
    choices: Sequence[Choice],
    categories: Sequence[str],
    options: TasteOptions,
    checkpoint: Checkpoint = carry_on,
) -> RecentRecord:
    """Judge each of the last 20 picks by a fit that did not see its paragraph."""
    picks = [choice for choice in choices if choice.is_pick][-_RECENT_PICKS:]

    def hits(utilities: Sequence[np.ndarray]) -> float:
        judged = zip(utilities, picks, strict=True)
        return sum(in_top(utility, np.asarray(pick.values) != 0, 3) for utility, pick in judged)

    return RecentRecord(
        len(picks),
        hits(held_out_utilities(choices, picks, categories, options, checkpoint)),
        hits([plain_sum(pick) for pick in picks]),
        hits([np.zeros(len(pick.features)) for pick in picks]),
    )


def weight_history(
    choices: Sequence[Choice],
    categories: Sequence[str],
    options: TasteOptions,
    checkpoint: Checkpoint = carry_on,
) -> WeightHistory:
    """The weights after evenly spaced numbers of picks, each with the votes cast before the next pick."""
    ends = [position for position, choice in enumerate(choices) if choice.is_pick] + [len(choices)]
    total = len(ends) - 1
    stride = 1
    while total > stride * (_MAX_POINTS - 1):
        stride *= 2
    counts = [*range(0, total, stride), total]
    weights = []
    for count in counts:
        checkpoint()
        weights.append(_weights_after(choices[: ends[count]], categories, options))
    return WeightHistory(np.array(counts), np.array(weights))


def _weights_after(choices: Sequence[Choice], categories: Sequence[str], options: TasteOptions) -> np.ndarray:
    if not choices:
        return fit_taste(choices, categories, options).weights
    settings = options.learner, dict(options.pinned), options.off, options.profile, options.survey
    inputs = list(map(ref, choices)), tuple(categories), settings
    point = _earlier_points.get(choices[-1])
    if point is None or point[0] != inputs:
        point = _earlier_points[choices[-1]] = inputs, fit_taste(choices, categories, options).weights
    return point[1]
