"""The owner's taste: the ballots that train it, and the fit."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import cast, get_args

import numpy as np

from curator import __version__
from curator.book.ballot import Ballot
from curator.book.errors import CuratorError
from curator.project.draft import Draft, command
from curator.project.snapshot import Snapshot, derived
from curator.ranking.features import Choice, Features
from curator.ranking.taste import Learner, Taste, TasteOptions, fit_taste
from curator.storage import files, scores
from curator.storage.commits import Topic

LOOK = "Look"
LEARNERS = get_args(Learner)


def score_keys(book: Snapshot, paragraph: int) -> list[int]:
    """The key under which each category's score for this paragraph is stored."""
    if book.scorer and book.scorer.categories:
        return [scores.imported_key(name, paragraph) for name in book.scorer.categories]
    return book.question_keys(paragraph)


def feature_inputs(book: Snapshot, paragraph: int) -> object:
    settings = book.settings
    return book.stamp(Topic.SCORES, paragraph), book.stamp(Topic.STORY, 0), settings.scorer, settings.rubric


def features_of(book: Snapshot, paragraph: int, images: Sequence[int]) -> Features:
    return Features(*scores.read_features(book.db, book.settings.scorer, images, score_keys(book, paragraph)))


@lru_cache(maxsize=2)
def _profile_taste(text: str, same_scorer: bool) -> Taste:
    """Embeddings from different models cannot be compared, so another scorer gets the rest only."""
    taste = Taste.from_json(text)
    return taste if same_scorer else taste.without_embedding()


def options_of(book: Snapshot, learner: str | None = None) -> TasteOptions:
    settings, learner = book.settings, learner or book.settings.learner
    if learner not in LEARNERS:
        raise CuratorError(f"There is no learner “{learner}”. Choose {' or '.join(LEARNERS)}.")
    column = {name: index for index, name in enumerate((*book.categories, LOOK))}
    pinned = {column[name]: weight for name, weight in settings.pinned.items() if name in column}
    off = frozenset(column[name] for name in settings.off if name in column)
    saved, scorer = settings.profile, book.scorer.key if book.scorer else None
    profile = _profile_taste(saved.taste, saved.scorer == scorer) if saved else None
    return TasteOptions(cast(Learner, learner), pinned, off, profile)


def _trainers(book: Snapshot) -> set[str | None]:
    return {book.owner, *book.settings.included_guests}


@derived(lambda book, p: (feature_inputs(book, p), book.stamp(Topic.VOTES, p), _trainers(book)), math.inf)
def _choices_in(book: Snapshot, paragraph: int) -> dict[tuple[str, str], Choice | None]:
    training = (each for each in book.votes[paragraph] if each.reviewer in _trainers(book))
    return {
        (each.reviewer, each.name): _choice(book, each) for each in training if book.by_id[paragraph].trains
    }


def choices_of(book: Snapshot) -> list[Choice]:
    """The training ballots with their images' features, in the order they were cast."""
    by_paragraph = {paragraph: _choices_in(book, paragraph) for paragraph in book.votes}
    found = (by_paragraph[each.paragraph].get((each.reviewer, each.name)) for each in book.ballots)
    return [choice for choice in found if choice]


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
    scored = max((book.stamp(Topic.SCORES, each) for each, cast in book.votes.items() if cast), default=0)
    stamps = scored, book.stamp(Topic.VOTES), book.stamp(Topic.STORY)
    who, how = (book.owner, settings.included_guests), (settings.learner, settings.pinned, settings.off)
    return repr((_basis(book), stamps, who, how, settings.rubric, settings.profile))


def _stored(book: Snapshot) -> tuple[str, Taste] | None:
    stored = scores.read_fit(book.db, _basis(book))
    with suppress(CuratorError):  # a damaged one is only fitted again
        return stored and (stored[0], Taste.from_json(stored[1]))
    return None


def stored_taste(book: Snapshot) -> Taste:
    """The last fit, at once, though it may be out of date."""
    stored = _stored(book)
    return stored[1] if stored else fit_taste([], book.categories, options_of(book, "default"))


def is_stored(book: Snapshot) -> bool:
    return (stored := _stored(book)) is not None and stored[0] == _inputs(book)


@derived(_inputs)
def taste_of(book: Snapshot) -> Taste:
    if (stored := _stored(book)) and stored[0] == _inputs(book):
        return stored[1]
    return fit_taste(choices_of(book), book.categories, options_of(book))


def taste_with(book: Snapshot, learner: str | None) -> Taste:
    if learner in (None, book.settings.learner):
        return taste_of(book)
    return fit_taste(choices_of(book), book.categories, options_of(book, learner))


@command("")
def store_taste(draft: Draft, fitted: Snapshot, taste: Taste) -> None:
    """For the next program to start from."""
    if draft.book.memo is fitted.memo and not is_stored(draft.book):
        scores.write_fit(draft.db, _basis(fitted), _inputs(fitted), taste.to_json())
