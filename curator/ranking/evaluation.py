"""How well taste is learned, measured only on paragraphs that the fit did not see."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from curator.book.errors import CuratorError
from curator.ranking.features import Choice
from curator.ranking.metrics import in_top, pairs_right
from curator.ranking.taste import TasteOptions, fit_taste

Checkpoint = Callable[[], None]  # called between fits; it may raise Cancelled
Verdict = Literal["too few", "behind", "ahead", "clearly ahead"]

_FOLDS = 5


def carry_on() -> None:
    """The checkpoint of a caller who never cancels."""


@dataclass(frozen=True)
class Quality:
    """One method's row in the report. Shares run from 0 to 1, and are NaN with nothing to count."""

    method: str  # default, classic, plain sum or chance
    pairwise_accuracy: float  # over the pairs of every kind of ballot
    low: float  # of its 95% interval
    high: float
    top_1: float  # this and the next two are over picks
    top_3: float
    mean_percentile: float  # the share of the losers that a winner is above: 1 is first
    paragraphs: int


@dataclass(frozen=True)
class Evaluation:
    rows: tuple[Quality, ...]
    verdict: Verdict  # the chosen learner against the plain sum; "ahead" could still be luck


def evaluate(
    choices: Sequence[Choice],
    categories: Sequence[str],
    options: TasteOptions,
    test_chapters: Collection[int] | None = None,
    checkpoint: Checkpoint = carry_on,
) -> Evaluation:
    """Cross-validate by paragraph, or train on the other chapters and test on `test_chapters`.

    The options apply to the learner that they name; the other learner is left as it comes.
    """
    tests = [choice for choice in choices if choice.is_overall]
    folds = _FOLDS
    if test_chapters is not None:
        tests, folds = [choice for choice in tests if choice.chapter in test_chapters], 1
        _check_split(choices, tests, test_chapters)
        choices = [choice for choice in choices if choice.chapter not in test_chapters]
    utilities: dict[str, list[np.ndarray]] = {}
    for plain in TasteOptions("default"), TasteOptions("classic"):
        chosen = options if plain.learner == options.learner else plain
        utilities[plain.learner] = held_out_utilities(choices, tests, categories, chosen, checkpoint, folds)
    utilities["plain sum"] = [plain_sum(choice) for choice in tests]
    utilities["chance"] = [np.zeros(len(choice.features)) for choice in tests]
    rows = tuple(_quality(method, tests, values) for method, values in utilities.items())
    gain, margin = accuracy_gain(tests, utilities[options.learner], utilities["plain sum"])
    if np.isnan(margin):
        return Evaluation(rows, "too few")
    return Evaluation(rows, "clearly ahead" if gain > margin else "ahead" if gain > 0 else "behind")


def _check_split(choices: Sequence[Choice], tests: Sequence[Choice], chapters: Collection[int]) -> None:
    named = ", ".join(map(str, sorted(chapters)))
    if not tests:
        raise CuratorError(f"There are no votes to test on in chapter {named}.")
    if not any(choice.pairs.size and choice.chapter not in chapters for choice in choices):
        raise CuratorError(f"There are no votes to learn from outside chapter {named}.")


def held_out_utilities(
    choices: Sequence[Choice],
    tests: Sequence[Choice],
    categories: Sequence[str],
    options: TasteOptions,
    checkpoint: Checkpoint,
    folds: int = _FOLDS,
) -> list[np.ndarray]:
    """For each test, its images' utilities under a fit that saw no ballot of its paragraph."""
    paragraphs = sorted({choice.paragraph for choice in tests})
    utilities = {}
    for fold in range(min(folds, len(paragraphs))):
        checkpoint()
        hidden = set(paragraphs[fold::folds])
        taste = fit_taste(
            [choice for choice in choices if choice.paragraph not in hidden], categories, options
        )
        for choice in tests:
            if choice.paragraph in hidden:
                utilities[choice] = _settled(taste.contributions(choice.features))
    return [utilities[choice] for choice in tests]


def plain_sum(choice: Choice) -> np.ndarray:
    return _settled(choice.features.centred_scores)


def _settled(parts: np.ndarray) -> np.ndarray:
    """Row sums, rounded so that sums that are equal on paper tie."""
    return np.round(parts.sum(axis=1) / (np.abs(parts).max(initial=0) or 1), 9)


def accuracy_gain(
    tests: Sequence[Choice], ours: Sequence[np.ndarray], theirs: Sequence[np.ndarray]
) -> tuple[float, float]:
    """How much higher our pairwise accuracy is, and the 95% margin of that; NaN under three paragraphs."""
    right, pairs = _by_paragraph(tests, ours)
    if len(pairs) < 3:
        return np.nan, np.nan
    gain, variance = _share(right - _by_paragraph(tests, theirs)[0], pairs)
    return gain, _critical_value(len(pairs)) * np.sqrt(variance)


def _quality(method: str, tests: Sequence[Choice], utilities: Sequence[np.ndarray]) -> Quality:
    right, pairs = _by_paragraph(tests, utilities)
    accuracy, low, high = _accuracy(right, pairs)
    if method == "chance":
        low = high = accuracy
    picks = [
        (
            in_top(utility, won, 1),
            in_top(utility, won, 3),
            pairs_right(utility, choice.pairs) / choice.pairs.shape[1],
        )
        for choice, utility in zip(tests, utilities, strict=True)
        if choice.is_pick and (won := np.asarray(choice.values) != 0).any()
    ]
    top_1, top_3, percentile = np.mean(picks, axis=0).tolist() if picks else [np.nan] * 3
    return Quality(method, accuracy, low, high, top_1, top_3, percentile, len(pairs))


def _by_paragraph(tests: Sequence[Choice], utilities: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """For each paragraph, the pairs in order and all pairs."""
    paragraphs = np.unique([choice.paragraph for choice in tests], return_inverse=True)[1]
    right = [pairs_right(utility, choice.pairs) for choice, utility in zip(tests, utilities, strict=True)]
    return np.bincount(paragraphs, right), np.bincount(
        paragraphs, [choice.pairs.shape[1] for choice in tests]
    )


def _share(counts: np.ndarray, pairs: np.ndarray) -> tuple[float, float]:
    """A share of all pairs and its variance. Paragraphs are independent; the pairs within one are not."""
    share = counts.sum() / pairs.sum()
    scatter = np.sum((counts - share * pairs) ** 2) * len(pairs) / max(len(pairs) - 1, 1)
    return float(share), float(scatter / pairs.sum() ** 2)


def _accuracy(right: np.ndarray, pairs: np.ndarray) -> tuple[float, float, float]:
    """Pairwise accuracy with Wilson's interval, for as many independent trials as its variance implies."""
    if not len(pairs):
        return np.nan, np.nan, np.nan
    share, variance = _share(right, pairs)
    # A pick of many is worth about three trials when its winner's place is random, and a duel is one.
    trials = min(share * (1 - share) / variance if variance else len(pairs), np.minimum(pairs, 6).sum())
    width = _critical_value(len(pairs)) ** 2 / trials
    middle = (share + width / 2) / (1 + width)
    half = np.sqrt(width * share * (1 - share) + width**2 / 4) / (1 + width)
    return share, float(np.clip(middle - half, 0, share)), float(np.clip(middle + half, share, 1))


def _critical_value(paragraphs: int) -> float:
    """Student's t for 95%."""
    from scipy.special import stdtrit  # slow to import, and the window's first grid does not need it

    return float(stdtrit(max(paragraphs - 1, 1), 0.975))
