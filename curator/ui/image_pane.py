"""The middle of the window: the grid under its bar, or the loupe, or a duel."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from curator.project import Arrangement, choosers_in, choosers_of, verdicts_of
from curator.ui.empty_state import EmptyState
from curator.ui.grid.grid import Grid
from curator.ui.grid.tile_painter import Key, Marks
from curator.ui.grid_bar import GridBar
from curator.ui.pictures import Pictures
from curator.ui.session import Session, View
from curator.ui.stepping import look_ahead
from curator.ui.viewer.duel import Duel
from curator.ui.viewer.loupe import Loupe
from curator.ui.viewer.viewer import Viewer
from curator.ui.widgets import column

LOOK_AHEAD_MS, SLOW_MS = 120, 400


class ImagePane(QWidget):
    crowded = Signal(bool)  # whether several large pictures need the room

    def __init__(self, session: Session, pictures: Pictures) -> None:
        super().__init__(minimumWidth=380)
        self._session = session
        self.bar, self.grid, self.empty = GridBar(session), Grid(pictures), EmptyState(session)
        self.loupe = Loupe(self.grid, pictures, session)
        self.duel = Duel(session, self.grid, pictures)
        self._subject: tuple[View, object] | None = None  # what the tiles are of
        self._arrangement = Arrangement([], "", 0)
        self._left_library: tuple[object, list[Key], int] | None = None  # its subject, selection and scroll
        self.pages = QStackedWidget()
        for page in (self.grid, self.empty, self.loupe, self.duel):
            self.pages.addWidget(page)
        self.footer = column(spacing=0)  # banners go below, where they move no tile
        layout = column(self.bar, self.pages, self.footer, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setTabOrder(self.grid, self.bar.filter)
        self.setTabOrder(self.bar.filter, self.bar.sort)
        self._look_ahead = QTimer(self, singleShot=True, interval=LOOK_AHEAD_MS)
        self._look_ahead.timeout.connect(
            lambda: look_ahead(session, lambda grids: self.grid.prefetch([each.tiles for each in grids]))
        )
        self._slow = QTimer(self, singleShot=True, interval=SLOW_MS)
        self._slow.timeout.connect(lambda: None if self.is_current else self.bar.summary.setText("Looking…"))
        self.bar.finished.connect(self.setFocus)
        self.grid.verticalScrollBar().valueChanged.connect(session.scoring.give_way)
        session.arranged.connect(self._arranged)
        session.marks_changed.connect(self.show_marks)
        session.reviewer_changed.connect(self._start_afresh)
        for signal in (session.moved, session.library.changed):
            signal.connect(self._slow.start)
        for signal in (session.scanned, session.overview_changed, session.scoring.changed):
            signal.connect(self._explain_emptiness)
        for viewer in (self.loupe, self.duel):
            viewer.closed.connect(self.show_grid)

    @property
    def is_current(self) -> bool:
        """False for the moment between leaving a paragraph and the next one's tiles arriving."""
        return self._subject == self._session.subject

    @property
    def viewer(self) -> Viewer | None:
        page = self.pages.currentWidget()
        return page if isinstance(page, Viewer) else None

    def _title(self) -> str:
        session = self._session
        if session.view is View.LIBRARY:
            return "Unassigned" if session.library.options.show == "unassigned" else "Library"
        return "Storyboard" if session.view is View.STORYBOARD else f"Paragraph {session.number:,}"

    def _arranged(self, arrangement: Arrangement, deliberate: bool) -> None:
        same, before = self.is_current and bool(self.grid.tiles), self._subject
        self._subject, self._arrangement = self._session.subject, arrangement
        self.bar.title.setText(self._title())
        self.bar.summary.setText(arrangement.summary)
        self.grid.clicks_select = not self._session.view.is_of_a_paragraph
        if same and arrangement.tiles:
            self.grid.update_tiles(arrangement.tiles, deliberate)
        else:
            self._open(arrangement, before)
        self.show_marks()
        self._look_ahead.start()

    def _start_afresh(self) -> None:
        """Tiles that glided from the owner's order to a guest's would show which had been first."""
        self._subject = self._left_library = None
        self.grid.marks = Marks()
        self._show_page(self.grid)
        self.grid.open_tiles([])

    def _open(self, arrangement: Arrangement, before: tuple[View, object] | None) -> None:
        grid, view, bar = self.grid, self._session.view, self.grid.verticalScrollBar()
        if before and before[0] is View.LIBRARY and view is not View.LIBRARY:
            self._left_library = before, grid.selection, bar.value()
        is_next_paragraph = before and before[0] is view and view.is_of_a_paragraph
        stay_in_loupe = is_next_paragraph and self.viewer is self.loupe and not self.loupe.compared
        grid.marks = Marks()
        if not (stay_in_loupe and arrangement.tiles):
            self._show_page(grid if arrangement.tiles else self.empty)
        grid.open_tiles(arrangement.tiles)
        self._explain_emptiness()
        if self._left_library and view is View.LIBRARY:
            (subject, selection, scroll), self._left_library = self._left_library, None
            if subject == self._subject:
                grid.select([key for key in selection if key in grid.index_of] or grid.selection)
                bar.setValue(scroll)

    def show_marks(self, places: list[Key | None] | None = None) -> None:
        session, book, reviewer = self._session, self._session.book, self._session.reviewer
        marks = Marks(places=self.grid.marks.places if places is None else places)
        view, paragraph = self._subject or (View.STORYBOARD, None)
        if view is View.LIBRARY:
            marks.winners, marks.rejects = verdicts_of(book, reviewer)
        elif isinstance(paragraph, int):
            marks.winners = {(paragraph, image) for image in book.winners(paragraph, reviewer)}
            marks.rejects = {(paragraph, image) for image in book.rejects(paragraph, reviewer)}
            marks.choosers = {(paragraph, image): who for image, who in choosers_in(book, paragraph).items()}
        if self._subject and not view.is_of_a_paragraph:
            marks.choosers = choosers_of(book)
        if view is View.ANYWHERE or (view is View.PARAGRAPH and session.options.neighbours):
            for keys in (marks.winners, marks.rejects):  # such an image may be filed where it was
                images = {image for _, image in keys}
                keys.update(key for key in self.grid.index_of if key[1] in images)
        self.grid.set_marks(marks)
        self.loupe.refresh()

    def _show_page(self, page: QWidget) -> None:
        focus = self.window().focusWidget()
        self.pages.setCurrentWidget(page)
        self.setFocusProxy(page)
        self.grid.frozen = isinstance(page, Viewer)
        self.crowded.emit(page is self.duel or (page is self.loupe and bool(self.loupe.compared)))
        is_elsewhere = (
            focus and focus.isVisible() and (isinstance(focus, QLineEdit) or not self.isAncestorOf(focus))
        )
        if not is_elsewhere:
            page.setFocus()

    def show_grid(self) -> None:
        self._show_page(self.grid if self.grid.tiles else self.empty)
        self._explain_emptiness()

    def show_loupe(self, compared: list[Key]) -> None:
        self.loupe.compared = compared
        self._show_page(self.loupe)
        self.loupe.start()

    def show_duel(self, pair: tuple[int, ...]) -> None:
        self._show_page(self.duel)
        self.duel.start(pair)

    def _explain_emptiness(self) -> None:
        if not self.grid.tiles:
            self.empty.explain(self._arrangement)
