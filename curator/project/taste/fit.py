"""The owner's taste: the ballots that train it, and the fit."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import repeat
from operator import itemgetter
from typing import cast, get_args

import numpy as np

from curator import __version__
from curator.book.ballot import Ballot
from curator.book.errors import CuratorError
from curator.project.draft import Draft, command
from curator.project.snapshot import Snapshot, derived
from curator.project.taste.features import features_of, shared_inputs, stamps_of, survey_of
from curator.ranking.features import Choice, Features
from curator.ranking.survey import Survey, embedding_axes
from curator.ranking.taste import LOOK, STORY_MATCH, Learner, Taste, TasteOptions, fit_taste
from curator.storage import files, scores
from curator.storage.commits import Topic

LEARNERS = get_args(Learner)
_SURVEYED_BALLOTS = 32

_profile_taste = lru_cache(maxsize=2)(Taste.from_json)


def _surveyed(choices: list[Choice]) -> list[Features]:
    """A sample that changes only when the choices have doubled, as all must be laid on its axes anew."""
    if len(choices) > _SURVEYED_BALLOTS:
        stride = 2 ** int(math.log2(len(choices) // _SURVEYED_BALLOTS))
        choices = choices[: stride * _SURVEYED_BALLOTS : stride]
    return [each.features for each in choices]


@derived(lambda book, sample: None)
def _axes(book: Snapshot, sample: tuple[Features, ...]) -> np.ndarray:
    return embedding_axes(sample)


@derived(lambda book, sample: survey_of(book)[1])
def _survey(book: Snapshot, sample: tuple[Features, ...]) -> Survey:
    return replace(survey_of(book)[0], axes=_axes(book, sample))


def _options(book: Snapshot, learner: str | None, survey: Survey) -> TasteOptions:
    settings, learner = book.settings, learner or book.settings.learner
    if learner not in LEARNERS:
        raise CuratorError(f"There is no learner “{learner}”. Choose {' or '.join(LEARNERS)}.")
    names = (*book.categories, STORY_MATCH, LOOK)
    pinned = {names.index(name): weight for name, weight in settings.pinned.items() if name in names}
    off = frozenset(names.index(name) for name in settings.off if name in names)
    profile = _profile_taste(settings.profile.taste) if settings.profile else None
    return TasteOptions(cast(Learner, learner), pinned, off, profile, survey)


def learning_inputs(
    book: Snapshot, learner: str | None = None
) -> tuple[list[Choice], tuple[str, ...], TasteOptions]:
    """What every fit and evaluation takes."""
    choices = choices_of(book)
    return choices, book.categories, _options(book, learner, _survey(book, tuple(_surveyed(choices))))


@derived(lambda book: (shared_inputs(book), book.trainers))
def _choices_known(book: Snapshot) -> dict[int, tuple[object, list[tuple[int, Choice | None]]]]:
    """Each paragraph's stamps and choices. A `derived` call for each would take a fifth of a click."""
    return {}


def choices_of(book: Snapshot) -> list[Choice]:
    """The training ballots with their images' features, in the order they were cast."""
    known, trainers, found = _choices_known(book), book.trainers, []
    stamps = zip(
        *(map(each.get, book.votes) for each in (book.stamps.get(Topic.VOTES, {}), *stamps_of(book))),
        strict=True,
    )
    for (paragraph, cast_here), now in zip(book.votes.items(), stamps, strict=True):
        entry = known.get(paragraph)
        if entry is None or entry[0] != now:
            training = (
                each for each in cast_here if each.reviewer in trainers and book.by_id[paragraph].trains
            )
            entry = known[paragraph] = now, [(each.position, _choice(book, each)) for each in training]
        found += entry[1]
    return [choice for _, choice in sorted(found, key=itemgetter(0)) if choice]


def _choice(book: Snapshot, ballot: Ballot) -> Choice | None:
    # A copy and its original are one picture: whichever was marked speaks for both.
    originals = files.originals(book.db, ballot.images)
    values: dict[int, int] = {}
    for image, value in zip(ballot.images, ballot.values, strict=True):
        image = originals.get(image, image)
        values[image] = values.get(image) or value
    names = [name.casefold() for name in book.categories]
    category = ballot.category.casefold()
    if len(set(values.values())) < 2 or (category and category not in names):
        return None
    return Choice(
        paragraph=ballot.paragraph,
        chapter=book.by_id[ballot.paragraph].chapter,
        features=features_of(book, ballot.paragraph, list(values)),
        kind=ballot.kind,
        values=np.array(list(values.values())),
        category=names.index(category) if category else None,
    )


def _basis(book: Snapshot) -> str:
    """What a fit must share with the book to be of any use, even as a stale stand-in."""
    return repr((__version__, book.settings.scorer, book.categories))


def _inputs(book: Snapshot) -> str:
    """As text, to be stored with the fit."""
    settings = book.settings
    voted = [paragraph for paragraph, cast in book.votes.items() if cast]
    seen = [max(map(each.get, voted, repeat(0)), default=0) for each in stamps_of(book)]
    stamps = [book.stamp(topic) for topic in (Topic.VOTES, Topic.STORY)]
    who, how = (book.owner, settings.included_guests), (settings.learner, settings.pinned, settings.off)
    return repr((_basis(book), seen, stamps, survey_of(book)[1], who, how, settings.rubric, settings.profile))


def _stored(book: Snapshot) -> tuple[str, Taste] | None:
    stored = None if book.guest else scores.read_fit(book.db, _basis(book))  # it has learned the picks
    with suppress(CuratorError):  # a damaged one is only fitted again
        return stored and (stored[0], Taste.from_json(stored[1]))
    return None


def stored_taste(book: Snapshot) -> Taste:
    """The last fit, at once, though it may be out of date."""
    stored = _stored(book)
    return (
        stored[1] if stored else fit_taste([], book.categories, _options(book, "default", survey_of(book)[0]))
    )


def is_stored(book: Snapshot) -> bool:
    return (stored := _stored(book)) is not None and stored[0] == _inputs(book)


@derived(_inputs)
def taste_of(book: Snapshot) -> Taste:
    if (stored := _stored(book)) and stored[0] == _inputs(book):
        return stored[1]
    return fit_taste(*learning_inputs(book))


@derived(lambda book, learner: _inputs(book))
def taste_with(book: Snapshot, learner: str | None) -> Taste:
    if learner in (None, book.settings.learner):
        return taste_of(book)
    return fit_taste(*learning_inputs(book, learner))


@command("")
def store_taste(draft: Draft, fitted: Snapshot, taste: Taste) -> None:
    """For the next program to start from."""
    if draft.book.memo is fitted.memo and not is_stored(draft.book):
        scores.write_fit(draft.db, _basis(fitted), _inputs(fitted), taste.to_json())
