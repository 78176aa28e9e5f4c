"""The open book as the window sees it. Views listen to its signals; all slow work is on its workers.

One click: `act` stores the pick; the book announces it, and `marks_changed` repaints the tile; the taste is
refitted, and `taste_changed` moves the bars; the tiles are put in their new order, and `arranged` shows them.
"""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from curator.book.story import BookParagraph
from curator.project import Project
from curator.project.arrangement import (
    Arrangement,
    GridOptions,
    arrange_paragraph,
    arrange_storyboard,
    arrange_tray,
)
from curator.project.history import Action
from curator.project.overview import Overview, most_informative, next_open, overview_of
from curator.project.reports import ScanReport
from curator.project.sheets import Blend
from curator.project.state import Change, Topic
from curator.project.watching import FolderWatcher
from curator.ranking.taste import Taste
from curator.ui.scoring_control import ScoringControl
from curator.ui.worker import Worker

T = TypeVar("T")
BACKGROUND_REFRESH_MS = 250
SURVEY_DELAY_MS = 25
UPKEEP_MS = 2000


class View(Enum):
    PARAGRAPH = auto()
    TRAY = auto()
    STORYBOARD = auto()


class Session(QObject):
    moved = Signal()  # to another paragraph or view
    arranged = Signal(object, bool)  # an Arrangement, and whether the user asked for the change
    upcoming = Signal(object)  # the Arrangements that are likely to be wanted next
    marks_changed = Signal()
    taste_changed = Signal()
    overview_changed = Signal()
    setup_changed = Signal()  # story, rubric, scorer, reviewer or learning options
    importing = Signal(str, int, int)
    scanned = Signal(object)  # a ScanReport
    said = Signal(str)
    failed = Signal(str)

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.project, self.book = project, project.book
        self.actions = Worker("actions", self.failed.emit)
        self.views = Worker("views", self.failed.emit)
        self.fits = Worker("fits", self.failed.emit)
        self.slow = Worker("slow", self.failed.emit)
        self.scoring = ScoringControl(project, self.failed.emit)
        self.watcher = FolderWatcher(
            self.book,
            project.scanner,
            lambda *progress: self.views.post(self.importing.emit, *progress),
            lambda report: self.views.post(self._scanned, report),
        )
        left = self.book.settings.get("left_at", {})
        self.number: int = min(left.get("paragraph", 1), len(self.book.paragraphs))
        self._paragraph_id = self.paragraph.id
        self.options = GridOptions(**left.get("grid", {}))
        self.view = View.PARAGRAPH
        self.overview = Overview()
        self.taste: Taste | None = None
        self.taste_before: Taste | None = None  # before the last vote
        self.report: ScanReport | None = None
        self.is_importing = True
        self._has_chosen_place = bool(left)
        self._left_at: dict[str, Any] = left
        self._deliberate = self._recount = self._voted = True
        self._survey_wanted = False
        self._background: list[Change] = []
        self._refresh_timer = QTimer(self, singleShot=True, interval=BACKGROUND_REFRESH_MS)
        self._refresh_timer.timeout.connect(self._catch_up)
        self._upkeep_timer = QTimer(self, interval=UPKEEP_MS)
        self._upkeep_timer.timeout.connect(self._upkeep)

    def start(self) -> None:
        self.book.listeners.append(lambda change: self.views.post(self._book_changed, change))
        self.go_to(self.number, chosen=self._has_chosen_place)
        self.views.run(self.project.learning.latest, self._show_taste)
        self._survey()
        # The first grid has the machine to itself.
        self.views.run(lambda: None, lambda _: self._start_background())

    def _start_background(self) -> None:
        self._refit()
        self.watcher.start()
        self.scoring.carry_on()
        self._upkeep_timer.start()

    def close(self) -> None:
        self._refresh_timer.stop()
        self._upkeep_timer.stop()
        self._remember_place()
        self.actions.close()
        self.watcher.stop()
        self.scoring.close()
        for worker in (self.views, self.fits, self.slow):
            worker.close()
        self.project.learning.cache_fit()
        self.project.close()
        self.deleteLater()  # Qt holds what its signals are connected to

    @property
    def idle(self) -> bool:
        """Nothing that the user did is still on its way to the screen."""
        workers = (self.actions, self.views, self.fits)
        return all(worker.idle for worker in workers) and not (self._background or self._survey_wanted)

    @property
    def paragraph(self) -> BookParagraph:
        story = self.book.paragraphs
        return story[min(self.number, len(story)) - 1]

    def go_to(self, number: int, *, chosen: bool = True) -> None:
        self._has_chosen_place = chosen
        self.number = max(1, min(number, len(self.book.paragraphs)))
        self._paragraph_id = self.paragraph.id
        self.project.scanner.focus = self.number
        self.scoring.set_focus(self.number)
        self.options = replace(self.options, unfolded=frozenset())
        self.show_view(View.PARAGRAPH)

    def step(self, direction: int) -> None:
        """To the nearest paragraph that has candidates."""
        story = self.book.paragraphs
        onward = story[self.number :] if direction > 0 else reversed(story[: self.number - 1])
        found = next((each.number for each in onward if each.id in self.overview.counts), None)
        if found:
            self.go_to(found)
        else:
            self.said.emit(f"No {'later' if direction > 0 else 'earlier'} paragraph has candidates.")

    def go_to_next_open(self) -> None:
        if number := next_open(self.project, self.overview, self.number):
            self.go_to(number)
        elif self.project.voting.is_open(self.paragraph):
            self.said.emit("No other paragraph is waiting for a pick.")
        else:
            self.said.emit(
                "Every paragraph is decided. Look through the storyboard (B), then export the book."
            )

    def go_to_most_informative(self) -> None:
        def arrive(number: int | None) -> None:
            if number:
                self.go_to(number)
            else:
                self.said.emit("No open paragraph has scores yet.")

        self.views.run(lambda: most_informative(self.project, self.overview), arrive, key="informative")

    def show_view(self, view: View) -> None:
        self.view = view
        self.scoring.give_way()
        self._arrange(deliberate=True)
        self.moved.emit()

    def set_options(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        self._arrange(deliberate=True)
        self.setup_changed.emit()

    def set_blend(self, blend: Blend) -> None:
        """The mix changes no weight, so the grid re-sorts without a refit."""
        self.act(lambda: self.project.sheets.set_blend(blend), lambda _: self._arrange(deliberate=True))

    def act(self, work: Callable[[], T], done: Callable[[T], object] | None = None) -> None:
        """Change the book. Actions run in order, and closing the window waits for them."""
        self._has_chosen_place = True
        self.scoring.give_way()

        def finished(result: T) -> None:
            if self._background:
                self._deliberate = True
                self._catch_up()
            if done:
                done(result)

        self.actions.run(work, finished)

    def undo(self) -> None:
        self.act(self.project.history.undo, lambda action: self._show_step("Undid", action))

    def redo(self) -> None:
        self.act(self.project.history.redo, lambda action: self._show_step("Redid", action))

    def _show_step(self, verb: str, action: Action | None) -> None:
        if action:
            number = self.book.by_id[action.paragraph].number
            self.said.emit(f"{verb}: {action.label.lower()}.")
            if number and number != self.number and self.view is View.PARAGRAPH:
                self.go_to(number)

    def _book_changed(self, change: Change) -> None:
        if change.topic in (Topic.IMAGES, Topic.SCORES):
            self._background.append(change)
            if not self.overview.counts:  # a new book's first grid should not wait
                self._catch_up()
            elif not self._refresh_timer.isActive():
                self._refresh_timer.start()
            return
        self.marks_changed.emit()
        # The refit below takes in any scores that were waiting, and one is enough.
        self._background = [each for each in self._background if each.topic is Topic.IMAGES]
        if change.topic is Topic.VOTES:
            self._voted = True
        else:
            self.setup_changed.emit()
        if change.topic is Topic.EVERYTHING:
            same = self.book.by_id.get(self._paragraph_id)  # an edit may have renumbered it
            self.number, self._recount = (same and same.number) or self.paragraph.number, True
            self._paragraph_id = self.paragraph.id
            self.moved.emit()
        # A vote from an import in the background is not the user's doing.
        self._deliberate |= not self.actions.idle
        self._refit(then_survey=True)

    def _catch_up(self) -> None:
        changes, self._background = self._background, []
        trained = {ballot.paragraph for ballot in self.book.ballots}
        images_changed = any(change.topic is Topic.IMAGES for change in changes)
        in_view = self.view is not View.PARAGRAPH or self.options.neighbours
        if any(change.touches(self.paragraph.id) for change in changes) or (in_view and images_changed):
            self._arrange()
        if any(change.paragraphs is None or change.paragraphs & trained for change in changes):
            self._refit()
        if images_changed:
            self._recount = True
            self._survey()

    def _refit(self, *, then_survey: bool = False) -> None:
        self._survey_wanted |= then_survey
        self.fits.run(self.project.learning.refit, self._refitted, key="fit")

    def _refitted(self, taste: Taste) -> None:
        self._arrange()
        self._show_taste(taste)

    def _show_taste(self, taste: Taste) -> None:
        if self._voted:
            self.taste_before, self._voted = self.taste, False
        self.taste = taste
        self.taste_changed.emit()

    def _arrange(self, *, deliberate: bool = False) -> None:
        self._deliberate |= deliberate
        view, number, options = self.view, self.number, self.options

        def work() -> Arrangement:
            if view is View.PARAGRAPH:
                return arrange_paragraph(self.project, number, options)
            return (arrange_tray if view is View.TRAY else arrange_storyboard)(self.project)

        self.views.run(work, self._arranged, key="grid")

    def _arranged(self, arrangement: Arrangement) -> None:
        deliberate, self._deliberate = self._deliberate, self._deliberate and not self.fits.idle
        self.arranged.emit(arrangement, deliberate)
        if self._survey_wanted:  # once the new order is painted
            QTimer.singleShot(SURVEY_DELAY_MS, self, self._survey)

    def look_ahead(self) -> None:
        """Get ready the grids that Enter and Page Down lead to."""
        story, options = self.book.paragraphs, self.options
        following = next(
            (each.number for each in story[self.number :] if each.id in self.overview.counts), None
        )
        numbers = {following, next_open(self.project, self.overview, self.number)}
        self.fits.run(
            lambda: [arrange_paragraph(self.project, number, options) for number in numbers if number],
            self.upcoming.emit,
            key="ahead",
        )

    def _survey(self) -> None:
        self._survey_wanted = False
        earlier = None if self._recount else self.overview
        self.fits.run(lambda: overview_of(self.project, earlier), self._surveyed, key="overview")

    def _surveyed(self, overview: Overview) -> None:
        self.overview, self._recount = overview, False
        if not self._has_chosen_place and overview.counts and self.paragraph.id not in overview.counts:
            first = next(
                (each for each in self.book.paragraphs if each.id in overview.counts), self.paragraph
            )
            self.go_to(first.number, chosen=False)
        self.overview_changed.emit()

    def _scanned(self, report: ScanReport) -> None:
        self.report, self.is_importing = report, report.unsettled > 0
        self.scanned.emit(report)

    def _upkeep(self) -> None:
        self._remember_place()
        self.slow.run(self.book.notice_outside_changes, key="outside")
        self.slow.run(self.project.learning.cache_fit, key="cache")  # for commands run beside the window

    def _remember_place(self) -> None:
        grid = {name: getattr(self.options, name) for name in ("sort", "fold", "neighbours")}
        place = {"paragraph": self.number, "grid": grid}
        if self._has_chosen_place and place != self._left_at:
            self._left_at = place
            self.actions.run(lambda: self.book.remember("left_at", place))
