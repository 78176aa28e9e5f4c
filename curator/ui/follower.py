"""Keeping the screen up with the book: the fit, then the grid, then the overview.

Each is a function of the snapshot, cached by its inputs, so asking again costs nothing where nothing has
changed.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from curator.project import Arrangement, Overview, Snapshot, overview_of, stored_taste, taste_of
from curator.ranking.taste import Taste
from curator.ui.scheduler import Scheduler

BACKGROUND_MS, SOON_MS = 250, 10  # how long a change that the user did not make waits to be followed
OVERVIEW_MS = 25  # after the grid, so that the new order is painted first
_KEYS = ("fit", "grid", "library", "overview")


class GridRequest(NamedTuple):
    arrange: Callable[[], Arrangement]
    wish: object  # differs from the last one's if the user has asked for something else
    is_among_all: bool


class _Fit(NamedTuple):
    book: Snapshot
    taste: Taste
    actions: int  # how many of the user's it takes in
    is_current: bool = True  # the one that the book had stored may not be


class Follower(QObject):
    arranged = Signal(object, bool)  # an Arrangement, and whether the user asked for the change
    taste_changed = Signal()
    overview_changed = Signal()

    def __init__(
        self, scheduler: Scheduler, book: Callable[[], Snapshot], grid: Callable[[Taste], GridRequest]
    ) -> None:
        super().__init__()
        self._scheduler, self._book, self._grid = scheduler, book, grid
        self.overview = Overview()
        self.taste_before: Taste | None = None  # before the last vote
        self._actions = 0
        self._fit: _Fit | None = None
        self._shown: tuple[object, Arrangement | None] = (None, None)  # what was asked for, and the answer
        self._after_fit: list[Callable[[], object]] = []
        self._follow_timer, self._overview_timer = (QTimer(self, singleShot=True) for _ in range(2))
        self._follow_timer.timeout.connect(self._follow_when_free)
        self._overview_timer.timeout.connect(self._survey)

    def start(self) -> None:
        """The first grid makes do with the stored fit."""
        book = self._book()
        self._scheduler.run(lambda: _Fit(book, stored_taste(book), 0, False), self._fitted, key="fit")

    def stop(self) -> None:
        self._follow_timer.stop()
        self._overview_timer.stop()

    def forget(self) -> None:
        """Drop all that could show one reviewer's picks to the next."""
        for key in _KEYS:
            self._scheduler.cancel(key)
        self._fit, self._shown, self.taste_before = None, (None, None), None
        self.overview = replace(self.overview, winners={}, unplaced=[])

    @property
    def taste(self) -> Taste | None:
        return self._fit.taste if self._fit else None

    @property
    def owners_fit(self) -> tuple[Snapshot, Taste] | None:
        """One that is worth storing in the book."""
        fit = self._fit
        return (fit.book, fit.taste) if fit and fit.is_current and not fit.book.guest else None

    @property
    def idle(self) -> bool:
        return not (self._follow_timer.isActive() or self._is_following)

    @property
    def _is_following(self) -> bool:
        return self._scheduler.is_busy(*_KEYS) or self._overview_timer.isActive()

    def follow(self) -> None:
        book, actions = self._book(), self._actions
        self.stop()
        self._scheduler.run(lambda: _Fit(book, taste_of(book), actions), self._fitted, key="fit")

    def follow_action(self) -> None:
        self._actions += 1
        self.follow()

    def follow_background(self, *, urgent: bool) -> None:
        if urgent or not self._follow_timer.isActive():
            self._follow_timer.start(0 if urgent else BACKGROUND_MS)

    def _follow_when_free(self) -> None:
        """A stream of changes must not outdate every result before it is shown."""
        if self._is_following:
            self._follow_timer.start(SOON_MS)
        else:
            self.follow()

    def after_fit(self, callback: Callable[[], object]) -> None:
        self._after_fit.append(callback)
        self.follow()

    def show_no_change_of_taste(self) -> None:
        self.taste_before = None
        self.taste_changed.emit()

    def _fitted(self, fit: _Fit) -> None:
        before, self._fit = self._fit, fit
        self.arrange()
        if before and fit.book.votes is not before.book.votes:
            self.taste_before = before.taste
        if not before or fit.taste is not before.taste:
            self.taste_changed.emit()
        while self._after_fit:
            self._after_fit.pop(0)()

    def arrange(self) -> None:
        if self._fit is None or self._fit.taste.categories != self._book().categories:
            return  # the fit that is on its way will ask again
        request = self._grid(self._fit.taste)
        wish = request.wish, self._fit.actions
        # Two lanes, so that a paragraph never waits for a search's model to load.
        key, other = ("library", "grid") if request.is_among_all else ("grid", "library")
        self._scheduler.cancel(other)
        self._scheduler.run(request.arrange, lambda arrangement: self._arranged(wish, arrangement), key=key)

    def _arranged(self, wish: object, arrangement: Arrangement) -> None:
        (earlier_wish, earlier), self._shown = self._shown, (wish, arrangement)
        self._overview_timer.start(OVERVIEW_MS if self.overview.counts else 0)
        if wish != earlier_wish or arrangement is not earlier:
            self.arranged.emit(arrangement, wish != earlier_wish)

    def _survey(self) -> None:
        book = self._book()
        self._scheduler.run(lambda: overview_of(book), self._surveyed, key="overview")

    def _surveyed(self, overview: Overview) -> None:
        if overview is not self.overview:
            self.overview = overview
            self.overview_changed.emit()
