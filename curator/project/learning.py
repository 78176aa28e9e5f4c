"""The owner's taste: the ballots that train it, its options, and the cached fit."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, cast, get_args

import numpy as np

from curator import __version__
from curator.book.ballot import Ballot
from curator.book.errors import CuratorError
from curator.project.state import OpenBook, Stamp, Topic
from curator.ranking.features import Choice, Features
from curator.ranking.taste import Learner, Taste, TasteOptions, fit_taste
from curator.storage import files, scores, settings

LOOK = "Look"
LEARNERS = get_args(Learner)


def features_of(book: OpenBook, paragraph: int, images: Sequence[int]) -> Features:
    return Features(*scores.read_features(book.db, book.scorer_id, images, book.question_keys(paragraph)))


@lru_cache(maxsize=2)
def _profile_taste(text: str, same_scorer: bool) -> Taste:
    taste = Taste.from_json(text)
    return taste if same_scorer else taste.without_embedding()  # one model's means nothing to another


class _Fit(NamedTuple):
    basis: list[Any]
    revision: int
    taste: Taste


class Learning:
    def __init__(self, book: OpenBook) -> None:
        self._book = book
        self._gathering = threading.Lock()
        self._choices: dict[Ballot, tuple[Stamp, Choice | None]] = {}
        self._fit: _Fit | None = None
        self._cached: _Fit | None = None  # the fit that the book's file has

    @property
    def learner(self) -> str:
        return str(self._book.settings.get("learner", "default"))

    @property
    def pinned(self) -> dict[str, float]:
        return dict(self._book.settings.get("pinned", {}))

    @property
    def off(self) -> set[str]:
        return set(self._book.settings.get("off", []))

    def set_learner(self, learner: str) -> None:
        self._book.configure(Topic.SETTINGS, learner=self.options(learner).learner)

    def pin(self, category: str, weight: float | None) -> None:
        pinned = {name: value for name, value in self.pinned.items() if name != category}
        self._book.configure(Topic.SETTINGS, pinned=pinned if weight is None else pinned | {category: weight})

    def switch(self, category: str, on: bool) -> None:
        off = self.off - {category} if on else self.off | {category}
        if off >= set(self._book.categories):
            raise CuratorError("At least one category must stay on.")
        self._book.configure(Topic.SETTINGS, off=sorted(off))

    def options(self, learner: str | None = None) -> TasteOptions:
        learner = learner or self.learner
        if learner not in LEARNERS:
            raise CuratorError(f"There is no learner “{learner}”. Choose {' or '.join(LEARNERS)}.")
        column = {name: index for index, name in enumerate((*self._book.categories, LOOK))}
        pinned = {column[name]: weight for name, weight in self.pinned.items() if name in column}
        off = frozenset(column[name] for name in self.off if name in column)
        return TasteOptions(cast(Learner, learner), pinned, off, self._profile())

    def _profile(self) -> Taste | None:
        stored = settings.read(self._book.db, "fit_profile")
        if not stored:
            return None
        scorer = self._book.scorer
        return _profile_taste(stored["taste"], scorer is not None and scorer.key == stored["scorer"])

    def training_ballots(self) -> list[Ballot]:
        book = self._book
        trainers = {book.settings.get("owner"), *book.settings.get("included_guests", [])}
        return [b for b in book.ballots if b.reviewer in trainers and book.by_id[b.paragraph].trains]

    def choices(self) -> list[Choice]:
        """The training ballots with their images' features. Only what has changed is read again."""
        with self._gathering:
            earlier, self._choices = self._choices, {}
            for ballot in self.training_ballots():
                stamp, known = self._book.stamp(ballot.paragraph), earlier.get(ballot)
                fresh = known and known[0] == stamp
                self._choices[ballot] = known if known and fresh else (stamp, self._choice(ballot))
            return [choice for _, choice in self._choices.values() if choice]

    def _choice(self, ballot: Ballot) -> Choice | None:
        # A copy and its original are one picture: whichever was marked speaks for both.
        originals = files.originals(self._book.db, ballot.images)
        values: dict[int, int] = {}
        for image, value in zip(ballot.images, ballot.values, strict=True):
            image = originals.get(image, image)
            values[image] = values.get(image) or value
        names = [name.casefold() for name in self._book.categories]
        category = ballot.category.casefold()
        if len(set(values.values())) < 2 or (category and category not in names):
            return None
        return Choice(
            paragraph=ballot.paragraph,
            chapter=self._book.by_id[ballot.paragraph].chapter,
            features=features_of(self._book, ballot.paragraph, list(values)),
            kind=ballot.kind,
            values=np.array(list(values.values())),
            category=names.index(category) if category else None,
        )

    def _basis(self) -> list[Any]:
        """What a fit must share with the book to be of any use, even as a stale stand-in."""
        return [__version__, self._book.scorer_id, *self._book.categories]

    def _latest_fit(self) -> _Fit:
        basis, fit = self._basis(), self._fit
        if fit is None or fit.basis != basis:
            cached = settings.read(self._book.db, "fit_cached")
            if cached and cached[0] == basis:
                fit = _Fit(basis, cached[1], Taste.from_json(cached[2]))
            else:
                fit = _Fit(basis, -1, fit_taste([], basis[2:], self.options("default")))
            self._fit = self._cached = fit
        return fit

    def latest(self) -> Taste:
        """The last fit, at once, though it may be out of date."""
        return self._latest_fit().taste

    def current(self) -> Taste:
        """The fit to the book as it stands."""
        if self._latest_fit().revision != self._book.revision():
            self.refit()
            self.cache_fit()
        return self.latest()

    def refit(self) -> Taste:
        basis, revision = self._basis(), self._book.revision()
        fit = self._fit = _Fit(basis, revision, fit_taste(self.choices(), basis[2:], self.options()))
        return fit.taste

    def cache_fit(self) -> None:
        if (fit := self._fit) and fit is not self._cached:
            self._cached = fit
            with suppress(CuratorError):  # a read-only book or a full disk only makes the next start slower
                settings.write(self._book.db, "fit_cached", [fit.basis, fit.revision, fit.taste.to_json()])

    def fit_with(self, learner: str | None) -> Taste:
        if learner in (None, self.learner):
            return self.current()
        return fit_taste(self.choices(), self._book.categories, self.options(learner))
