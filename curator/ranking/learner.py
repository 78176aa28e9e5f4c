"""From choices to coefficients: the one fit behind the window, the commands and the estimators."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from curator.ranking import prior
from curator.ranking.classic import fit_classic
from curator.ranking.features import Choice, Design
from curator.ranking.logistic import PairLikelihood
from curator.ranking.pairs import Pairs
from curator.ranking.posterior import Gaussian, fit_posterior
from curator.ranking.survey import Survey

# A ranking for one category shows only whether that score sees what the person sees.
_CATEGORY_RANKING_WEIGHT = 0.5
_LOOK_SAMPLE_ROWS = 1500


@dataclass(frozen=True, eq=False)
class Start:
    """A profile's coefficients, which take the place of the prior's means."""

    categories: np.ndarray | None = None
    story_match: float | None = None
    pixels: np.ndarray = field(default_factory=lambda: np.empty(0))
    embedding: np.ndarray = field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True, eq=False)
class Fit:
    posterior: Gaussian  # of the coefficients of the design's columns
    design: Design
    look_covariance: np.ndarray  # of Look's columns, among the images that were shown


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def learn(
    choices: Sequence[Choice],
    survey: Survey,
    on: np.ndarray,
    units: np.ndarray,
    start: Start,
    *,
    classic: bool,
) -> Fit:
    """`on` has a flag for each category, then one for Story match and one for Look."""
    choices, count = [choice for choice in choices if choice.pairs.size], len(units)
    pairs = Pairs.stack([choice.pairs for choice in choices], [len(choice.features) for choice in choices])
    direction = _starting_direction(survey, start)
    axes = [each for each in (survey.axes, direction[:, None]) if each.size]
    design = Design(len(survey.pixel_spreads), np.hstack(axes, dtype=np.float32) if axes else survey.axes)
    look_width = design.statistics + design.axes.shape[1]
    no_rows = np.empty((0, count + 1 + look_width), np.float32)
    # The matrices are small: a second BLAS thread only waits for a core that the window is using.
    with _thread_pools().limit(limits=1, user_api="blas"):
        rows = np.concatenate([no_rows, *(choice.regressors(design) for choice in choices)])
        categories = np.flatnonzero(on[:count])
        has_story_match, has_look = on[count:] & (not classic)  # the classic learner knows only scores
        if classic and rows[:, categories].any():
            found, placed = fit_classic(rows[:, categories], pairs), np.eye(rows.shape[1])[:, categories]
            posterior = Gaussian(placed @ found.mean, placed @ found.covariance @ placed.T, found.converged)
        else:
            blocks = [prior.categories_block(survey, on[:count], units, start.categories)]
            blocks += [prior.story_match_block(start.story_match)] if has_story_match else []
            if has_look:
                blocks.append(prior.pixels_block(survey, start.pixels))
                blocks.append(prior.embedding_block(survey, len(direction) > 0))
            columns = np.flatnonzero([*on[:count], has_story_match, *[has_look] * look_width])
            worth = np.array([1 if each.category is None else _CATEGORY_RANKING_WEIGHT for each in choices])
            likelihood = PairLikelihood(rows, pairs, pairs.sample_weights * worth.repeat(pairs.counts))
            posterior = fit_posterior(likelihood, blocks, columns)
        look = rows[:: len(rows) // _LOOK_SAMPLE_ROWS + 1, count + 1 :]
        return Fit(posterior, design, look.T @ look / max(np.count_nonzero(look.any(axis=1)), 1))


def _starting_direction(survey: Survey, start: Start) -> np.ndarray:
    fits = len(start.embedding) and len(survey.axes) in (0, len(start.embedding))
    return start.embedding if fits else prior.FIRST_GUESS_MEAN * survey.first_guess
