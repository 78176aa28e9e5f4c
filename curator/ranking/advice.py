"""What the votes so far suggest doing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from curator.ranking.evaluation import Checkpoint, accuracy_gain, carry_on, held_out_utilities
from curator.ranking.features import Choice, Features
from curator.ranking.taste import Taste, TasteOptions, fit_taste

MIN_PARAGRAPHS = 10  # with fewer, every category looks as if it made no difference

_MAX_SUGGESTIONS = 3
_TOLERATED_LOSS = 0.005


@dataclass(frozen=True)
class Droppable:
    column: int
    category: str
    accuracy_change: float  # in held-out pairwise accuracy, when this category alone is dropped
    margin: float  # of that change, at 95%


def droppable_categories(
    choices: Sequence[Choice],
    categories: Sequence[str],
    options: TasteOptions,
    checkpoint: Checkpoint = carry_on,
) -> list[Droppable]:
    """Up to three of the least influential categories that held-out paragraphs do not miss, safest first."""
    tests = [choice for choice in choices if choice.is_overall and choice.features.centred_scores.any()]
    if len({choice.paragraph for choice in tests}) < MIN_PARAGRAPHS:
        return []
    taste = fit_taste(choices, categories, options)
    parts = np.concatenate([taste.contributions(test.features) for test in tests])
    influence = np.abs(parts[:, : len(categories)]).mean(axis=0)
    scored = np.any([np.isfinite(choice.features.scores).any(axis=0) for choice in tests], axis=0)
    slight = [
        column
        for column in np.argsort(influence, kind="stable").tolist()
        if scored[column]
        and influence[column] < influence.mean()
        and column not in options.off
        and column not in options.pinned
    ]
    with_all = held_out_utilities(choices, tests, categories, options, checkpoint)
    found = []
    for column in slight[:_MAX_SUGGESTIONS]:
        dropped = replace(options, off=options.off | {column})
        without = held_out_utilities(choices, tests, categories, dropped, checkpoint)
        change, margin = accuracy_gain(tests, without, with_all)
        if change >= -_TOLERATED_LOSS:
            found.append(Droppable(column, categories[column], change, float(margin)))
    return sorted(found, key=lambda droppable: -droppable.accuracy_change)


def most_informative_paragraph(taste: Taste, paragraphs: Mapping[int, Features]) -> int | None:
    """The paragraph whose likely winners differ most in the categories whose weights are least sure.

    None when no paragraph has scores that differ.
    """
    uncertainty = (taste.high - taste.low)[: len(taste.units)] * taste.strength / taste.units
    best, most = None, 0.0
    for paragraph, features in paragraphs.items():
        scores = features.centred_scores
        if not scores.any():
            continue
        utility = taste.contributions(features).sum(axis=1)
        chances = np.exp(utility - utility.max())
        chances /= chances.sum()
        information = chances @ (scores - chances @ scores) ** 2 @ uncertainty**2
        if information > most:
            best, most = paragraph, information
    return best
