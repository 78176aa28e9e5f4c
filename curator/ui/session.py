"""The open book as the window sees it, and where the user is in it. Views listen to its signals."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from curator.book.ballot import Ballot, Kind
from curator.book.errors import CuratorError
from curator.book.story import BookParagraph
from curator.project import (
    OWNER,
    Actor,
    Arrangement,
    Bookmark,
    Change,
    Command,
    Draft,
    FolderWatcher,
    GridOptions,
    Overview,
    Project,
    ScanReport,
    Snapshot,
    Topic,
    arrange_paragraph,
    arrange_storyboard,
)
from curator.ranking.taste import Taste
from curator.ui.follower import Follower, GridRequest
from curator.ui.generating_control import GeneratingControl
from curator.ui.library import Library
from curator.ui.scheduler import Handlers, Scheduler
from curator.ui.scoring_control import ScoringControl
from curator.ui.upkeep import Upkeep

T = TypeVar("T")
CLOSING_PATIENCE_SECONDS = 1.0  # a stalled download must not hold the window open


class View(Enum):
    PARAGRAPH = auto()
    ANYWHERE = auto()  # the best for the paragraph, among all images
    LIBRARY = auto()
    STORYBOARD = auto()

    @property
    def is_of_a_paragraph(self) -> bool:
        return self in (View.PARAGRAPH, View.ANYWHERE)

    @property
    def is_among_all(self) -> bool:
        return self in (View.LIBRARY, View.ANYWHERE)


class Session(QObject):
    moved = Signal()  # to another paragraph or view
    arranged = Signal(object, bool)  # an Arrangement, and whether the user asked for the change
    marks_changed = Signal()
    taste_changed = Signal()
    overview_changed = Signal()
    setup_changed = Signal()  # story, rubric, scorer, reviewer or options
    reviewer_changed = Signal()  # nothing that was on screen may stay: it could show a guest the pick
    importing = Signal(str, int, int)
    scanned = Signal(object)  # a ScanReport
    said = Signal(str)
    failed = Signal(str)

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.project, self.book, self.actor = project, project.book, OWNER
        self._whole = self.book  # of which a guest's `book` is a part
        self.is_read_only = project.is_read_only
        self.scheduler = scheduler = Scheduler("session", self.failed.emit)
        self.scoring = ScoringControl(project, scheduler)
        self._follower = Follower(scheduler, lambda: self.book, self._grid_request)
        self.upkeep = Upkeep(project, scheduler, self._bookmark, lambda: self._follower.owners_fit)
        self.watcher = FolderWatcher(
            project.scanner,
            lambda *progress: scheduler.post(self.importing.emit, *progress),
            lambda report: scheduler.post(self._scanned, report),
        )
        self.generating = GeneratingControl(project.generator, scheduler, self.watcher.rescan)
        left = self.book.settings.left_at
        self.paragraph: BookParagraph = self._nearest(left.paragraph if left else 1)
        self.options = GridOptions(left.sort, "all", left.fold, left.neighbours) if left else GridOptions()
        self.view = View.PARAGRAPH
        self.library = Library(scheduler, project.encoder, (left and left.newest_image) or 0)
        self.options = replace(self.options, seen_before=self.library.options.seen_before)
        self.library.changed.connect(self._library_changed)
        self.report: ScanReport | None = None
        self._has_chosen_place = left is not None
        self._follower.arranged.connect(self.arranged)
        self._follower.taste_changed.connect(self.taste_changed)
        self._follower.overview_changed.connect(self._surveyed)

    def start(self) -> None:
        """The first grid has the machine to itself."""
        self.project.writer.listeners.append(lambda change: self.scheduler.post(self._changed, change))
        self.book = self._whole = self.project.book
        self.go_to(self.number, chosen=self._has_chosen_place)
        self._follower.start()
        self.arranged.connect(self._start_background)

    def _start_background(self) -> None:
        self.arranged.disconnect(self._start_background)
        self._follower.follow()
        self.upkeep.start()
        if not self.is_read_only:
            self.watcher.start()
            self.scoring.carry_on()
            self.generating.look()

    def close(self) -> None:
        self._follower.stop()
        self.watcher.stop()
        self.scoring.stop()
        self.generating.stop()
        self.upkeep.stop()
        self.library.close()
        self.scheduler.close(CLOSING_PATIENCE_SECONDS)
        self.project.close()
        for each in (self.scoring, self.generating, self.upkeep, self.library, self._follower, self):
            each.deleteLater()  # Qt holds what its signals are connected to

    @property
    def idle(self) -> bool:
        """Nothing that has happened is still on its way to the screen."""
        asked = self.scheduler.is_busy("actions", "find", "duel", "prompt", "go", "suggest", "accept")
        return self._follower.idle and self._whole is self.project.book and not asked

    @property
    def is_importing(self) -> bool:
        return self.report.unsettled > 0 if self.report else not self.is_read_only

    @property
    def number(self) -> int:
        return self.paragraph.number

    @property
    def reviewer(self) -> str:
        return self.actor.reviewer(self.book)

    @property
    def is_guest(self) -> bool:
        return self.actor.is_guest(self.book)

    @property
    def taste(self) -> Taste | None:
        return self._follower.taste

    @property
    def taste_before(self) -> Taste | None:
        return self._follower.taste_before

    @property
    def overview(self) -> Overview:
        return self._follower.overview

    def vote_as(self, actor: Actor) -> None:
        self.actor = actor
        self._see(self._whole)
        self.marks_changed.emit()
        self.set_options()

    def _see(self, whole: Snapshot) -> None:
        """Take a snapshot as the reviewer may see it, and start afresh if that is with other eyes."""
        before, self._whole = self.book, whole
        self.book = whole.seen_by(self.actor.reviewer(whole))
        same = whole.by_id.get(self.paragraph.id)  # an edit may have renumbered it
        self.paragraph = same if same and same.number else self._nearest(self.number)
        if self.book.guest == before.guest:
            return
        for key in ("ahead", "duel", "find"):
            self.scheduler.cancel(key)
        self._follower.forget()
        self.library.change(like=None)
        self.reviewer_changed.emit()
        self.overview_changed.emit()
        self.said.emit("")
        self._show(self.view)
        self._follower.follow()

    def _nearest(self, number: int) -> BookParagraph:
        return self.book.numbered(max(1, min(number, len(self.book.paragraphs))))

    def go_to(self, number: int, *, chosen: bool = True, view: View | None = None) -> None:
        """The library keeps its place meanwhile: its images are often looking for this paragraph."""
        self._has_chosen_place, self.paragraph = chosen, self._nearest(number)
        self.project.scanner.focus = self.number
        self.scoring.set_focus(self.number)
        self._show(view or (View.PARAGRAPH if self.view is View.STORYBOARD else self.view))

    def show_view(self, view: View) -> None:
        self.go_to(self.number, view=view)

    def show_library(self, **options: Any) -> None:
        """As a fresh look: no search and all images, unless the options say otherwise."""
        self.library.change(**{"text": "", "like": None, "show": "all"} | options)
        self.show_view(View.LIBRARY)

    def _show(self, view: View) -> None:
        stays_in_library = view is View.LIBRARY and self.view is View.LIBRARY
        if not stays_in_library:
            self.options = replace(self.options, unfolded=frozenset(), held=())
        self.view = view
        self.library.set_in_use(self.book, view.is_among_all)
        self.scoring.give_way()
        self._follower.arrange()
        self.moved.emit()

    def mark_later_images_new(self) -> None:
        """On a first visit nothing is new, until the user asks for more."""
        if not self.options.seen_before:
            self.options = replace(self.options, seen_before=self.overview.newest_image)
            self.library.change(seen_before=self.overview.newest_image)

    def _library_changed(self) -> None:
        self.scoring.give_way()
        self._follower.arrange()

    def set_options(self, **changes: Any) -> None:
        """Any change but a stack's lets go of an order that was held."""
        if "unfolded" not in changes:
            changes.setdefault("held", ())
        self.options = replace(self.options, **changes)
        self._follower.arrange()
        self.setup_changed.emit()

    def act(
        self, command: Command[T], done: Callable[[T], object] | None = None, handlers: Handlers | None = None
    ) -> Callable[[Callable[[], object]], None]:
        """Change the book. Actions run in order, and closing the window waits for them.

        Returns a function that takes the action back, and calls its argument once that is done.
        """
        lineage, actor = self._whole.memo, self.actor

        def run(draft: Draft) -> T:
            if draft.book.memo is not lineage:  # its ids may be other pictures' now
                raise CuratorError("Another program has just replaced the book. Look again, and repeat that.")
            return command.run(draft)

        checked = replace(command, run=run) if command.undoable else command
        self._in_order(lambda: self.project.submit(checked, actor), done, handlers)
        return partial(self._take_back, checked, actor)

    def after_actions(self, then: Callable[[], object]) -> None:
        """Call back once the book has all that was done so far."""
        self._in_order(lambda: None, lambda _: then(), None)

    def _take_back(self, command: Command[Any], actor: Actor, then: Callable[[], object]) -> None:
        def done(_: None) -> None:
            then()
            self.after_fit(self._follower.show_no_change_of_taste)

        self._in_order(lambda: self.project.writer.take_back(command, actor), done)

    def undo(self, *, redo: bool = False) -> None:
        actor = self.actor
        self._in_order(
            lambda: self.project.writer.undo(actor, redo=redo), lambda step: self._show_step(*step)
        )

    def _in_order(
        self, work: Callable[[], T], done: Callable[[T], object] | None, handlers: Handlers | None = None
    ) -> None:
        self._has_chosen_place = True
        self.scoring.give_way()
        self.scheduler.run(work, done, lane="actions", handlers=handlers)

    def _show_step(self, sentence: str, paragraph: int | None) -> None:
        self.said.emit(sentence)
        number = self.book.by_id[paragraph].number if paragraph and paragraph in self.book.by_id else 0
        if number and number != self.number and self.view.is_of_a_paragraph:
            self.go_to(number)

    def after_fit(self, callback: Callable[[], object]) -> None:
        """Call back once the taste has taken in all that was done so far."""
        self._follower.after_fit(callback)

    def _changed(self, change: Change) -> None:
        before, book = self._whole, change.book
        story, votes = change.touched(Topic.STORY), change.touched(Topic.VOTES)
        self._see(book)
        is_new_setup = story or (book.settings, book.scorers) != (before.settings, before.scorers)
        if self.options.held and self._preferences(before) != self._preferences(book):
            self.options, is_new_setup = replace(self.options, held=()), True
        if votes or book.owner != before.owner:
            self.marks_changed.emit()
        if is_new_setup:
            self.setup_changed.emit()
        if story:
            self.moved.emit()
        if change.notice:
            self.failed.emit(change.notice)
        is_urgent = bool(votes or is_new_setup or not self.overview.counts)
        if change.actor.is_person:
            self.upkeep.note_action()
            self._follower.follow_action()
        elif is_urgent or any(map(change.touched, Topic)):
            self._follower.follow_background(urgent=is_urgent)

    def _preferences(self, book: Snapshot) -> list[Ballot]:
        """The votes here that ask for a new order. A reject does not."""
        return [each for each in book.votes.get(self.paragraph.id, ()) if each.kind is not Kind.REJECT]

    def _grid_request(self, taste: Taste) -> GridRequest:
        book, view, library = self.book, self.view, self.library
        paragraph, reviewer, options = self.paragraph.id, self.reviewer, self.options
        works: dict[View, Callable[[], Arrangement]] = {
            View.PARAGRAPH: partial(arrange_paragraph, book, paragraph, reviewer, options, taste),
            View.ANYWHERE: library.anywhere(book, paragraph, reviewer, taste, options.held),
            View.LIBRARY: library.arranging(book, reviewer, options.unfolded, taste),
            View.STORYBOARD: partial(arrange_storyboard, book, library.storyboard_text),
        }
        return GridRequest(works[view], (self.subject, reviewer, options), view.is_among_all)

    @property
    def subject(self) -> tuple[View, object]:
        """What the grid is to be of. Within one subject, it keeps its cursor and its place."""
        own = {View.LIBRARY: self.library.options, View.STORYBOARD: self.library.storyboard_text}
        return self.view, own.get(self.view, self.paragraph.id)

    def _surveyed(self) -> None:
        counts = self.overview.counts
        if not self._has_chosen_place and self.paragraph.id not in counts:
            first = next((each for each in self.book.paragraphs if each.id in counts), None)
            if first:
                self.go_to(first.number, chosen=False)
        self.overview_changed.emit()

    def _scanned(self, report: ScanReport) -> None:
        self.report = report
        self.scanned.emit(report)

    def _bookmark(self) -> Bookmark | None:
        options = self.options
        newest = self.overview.newest_image or self.library.options.seen_before
        place = Bookmark(self.number, options.sort, options.fold, options.neighbours, newest)
        return place if self._has_chosen_place else None
