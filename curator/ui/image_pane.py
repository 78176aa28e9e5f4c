"""The middle of the window: the grid with its header, or the loupe, or a duel."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from curator.project import CATEGORY_SORT, FILTERS, SORTS, Arrangement
from curator.ui.grid.grid import Grid
from curator.ui.grid.tile_painter import Key, Marks
from curator.ui.pictures import Pictures
from curator.ui.session import Session, View
from curator.ui.theme import colours, glyph
from curator.ui.viewer.duel import Duel
from curator.ui.viewer.loupe import Loupe
from curator.ui.viewer.viewer import Viewer
from curator.ui.widgets import (
    STRETCH,
    ElidedLabel,
    button,
    choice_box,
    column,
    fill_choices,
    framed,
    label,
    row,
    set_up,
    top_bar,
)

LOOK_AHEAD_MS = 120
ROOM_FOR_TOOLS = 600


class ImagePane(QWidget):
    add_images_requested = Signal()
    crowded = Signal(bool)  # whether several large pictures need the room

    def __init__(self, session: Session, pictures: Pictures) -> None:
        super().__init__(minimumWidth=380)
        self._session = session
        self.grid = Grid(pictures)
        self.loupe = Loupe(self.grid, pictures, session.scheduler)
        self.duel = Duel(session, self.grid, pictures)
        self._shown: tuple[View, int] | None = None  # what the tiles are of
        self._candidates = 0
        self.title, self.summary = ElidedLabel("strong"), ElidedLabel("small")
        self._sort = choice_box("Sort by", lambda sort: self._choose(sort=sort))
        self._sort.setSizeAdjustPolicy(self._sort.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._sort.setMinimumContentsLength(9)
        self._filter = choice_box("Show", lambda show: self._choose(show=show))
        self.tools = row(spacing=0)
        self._tool_strip, heading = (
            framed(self.tools),
            column(STRETCH, self.title, self.summary, STRETCH, spacing=0),
        )
        self.header = top_bar(
            set_up(
                framed(heading),
                sizePolicy=QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred),
            ),
            self._tool_strip,
            self._filter,
            self._sort,
        )
        self.pages = QStackedWidget()
        for page in (self.grid, self._make_empty_state(), self.loupe, self.duel):
            self.pages.addWidget(page)
        self.footer = column(spacing=0)  # banners go below, where they move no tile
        layout = column(self.header, self.pages, self.footer, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setTabOrder(self.grid, self._filter)
        self.setTabOrder(self._filter, self._sort)
        self._look_ahead = QTimer(self, singleShot=True, interval=LOOK_AHEAD_MS)
        self._look_ahead.timeout.connect(session.look_ahead)
        self.grid.verticalScrollBar().valueChanged.connect(session.scoring.give_way)
        session.arranged.connect(self._arranged)
        session.upcoming.connect(lambda grids: self.grid.prefetch([each.tiles for each in grids]))
        session.marks_changed.connect(self.show_marks)
        session.setup_changed.connect(self._show_options)
        session.moved.connect(self._show_options)
        for signal in (session.scanned, session.overview_changed):
            signal.connect(self._show_empty_state)
        for viewer in (self.loupe, self.duel):
            viewer.closed.connect(self.show_grid)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._tool_strip.setVisible(self.width() >= ROOM_FOR_TOOLS)  # the menus have them too

    def _make_empty_state(self) -> QWidget:
        self._empty_icon, self.empty_title = label(), label(role="heading")
        self._empty_text = label(role="muted", wrap=True)
        self._empty_text.setFixedWidth(340)
        self._empty_action = button("", lambda: self._remedy(), "primary")
        self._remedy = self._session.go_to_next_open
        for each in (self._empty_icon, self.empty_title, self._empty_text):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        centred = [row(STRETCH, each, STRETCH) for each in (self._empty_text, self._empty_action)]
        self._empty = framed(
            column(STRETCH, self._empty_icon, self.empty_title, *centred, STRETCH, spacing=12), "surround"
        )
        self._empty.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._empty.setAccessibleName("Nothing to show")
        return self._empty

    @property
    def _wanted(self) -> tuple[View, int]:
        session = self._session
        return session.view, session.paragraph.id if session.view is View.PARAGRAPH else 0

    @property
    def is_current(self) -> bool:
        """False for the moment between leaving a paragraph and the next one's tiles arriving."""
        return self._shown == self._wanted

    @property
    def viewer(self) -> Viewer | None:
        page = self.pages.currentWidget()
        return page if isinstance(page, Viewer) else None

    def _arranged(self, arrangement: Arrangement, deliberate: bool) -> None:
        view, same = self._session.view, self.is_current and bool(self.grid.tiles)
        self._shown, self._candidates = self._wanted, arrangement.candidates
        titles = {View.TRAY: "Unassigned", View.STORYBOARD: "Storyboard"}
        self.title.setText(titles.get(view, f"Paragraph {self._session.number:,}"))
        self.summary.setText(arrangement.summary)
        for each in (self._sort, self._filter):
            each.setVisible(view is View.PARAGRAPH)
        if same and arrangement.tiles:
            self.grid.update_tiles(arrangement.tiles, deliberate)
        else:
            stay_in_loupe = self.viewer is self.loupe and not self.loupe.compared and arrangement.tiles
            self.grid.marks = Marks()
            self.grid.open_tiles(arrangement.tiles)
            if not stay_in_loupe:
                self.show_grid()
        self.show_marks()
        self._look_ahead.start()

    def show_marks(self, places: list[Key | None] | None = None) -> None:
        session, book, reviewer = self._session, self._session.book, self._session.reviewer
        marks = Marks(places=self.grid.marks.places if places is None else places)
        if self._shown and self._shown[0] is View.PARAGRAPH:
            paragraph = self._shown[1]
            marks.winners = {(paragraph, image) for image in book.winners(paragraph, reviewer)}
            marks.rejects = {(paragraph, image) for image in book.rejects(paragraph, reviewer)}
            if session.options.neighbours:  # one of theirs, just picked, is still filed under them
                images = {image for _, image in marks.winners}
                marks.winners |= {key for key in self.grid.index_of if key[1] in images}
        self.grid.set_marks(marks)
        self.loupe.refresh()

    def _show_options(self) -> None:
        options, categories = self._session.options, self._session.book.categories
        sorts = [*SORTS.items(), *((CATEGORY_SORT + name, name) for name in categories)]
        fill_choices(self._sort, [(sort, f"By {name}") for sort, name in sorts], options.sort)
        fill_choices(self._filter, FILTERS.items(), options.show)

    def _choose(self, **options: str) -> None:
        self._session.set_options(**options)
        self.setFocus()

    def next_filter(self) -> None:
        self._choose(show=self._filter.itemData((self._filter.currentIndex() + 1) % len(FILTERS)))

    def choose_sort(self) -> None:
        self._sort.showPopup()

    def _show_page(self, page: QWidget) -> None:
        focus = self.window().focusWidget()
        self.pages.setCurrentWidget(page)
        self.setFocusProxy(page)
        self.grid.frozen = isinstance(page, Viewer)
        self.crowded.emit(page is self.duel or (page is self.loupe and bool(self.loupe.compared)))
        if (
            focus is None or self.isAncestorOf(focus) or not focus.isVisible()
        ):  # never out of the search field
            page.setFocus()

    def show_grid(self) -> None:
        self._show_page(self.grid if self.grid.tiles else self._empty)
        self._show_empty_state()

    def show_loupe(self, compared: list[Key]) -> None:
        self.loupe.compared = compared
        self._show_page(self.loupe)
        self.loupe.start()

    def show_duel(self, pair: tuple[int, ...]) -> None:
        self._show_page(self.duel)
        self.duel.start(pair)

    def _show_empty_state(self) -> None:
        if self.grid.tiles:
            return
        session, overview = self._session, self._session.overview
        back = ("Back to the story", lambda: session.show_view(View.PARAGRAPH))
        onward = ("Go to the next open paragraph", session.go_to_next_open)
        if session.view is View.TRAY:
            state = ("Every image has a paragraph", "Images that Curator cannot match wait here.", *back)
        elif session.view is View.STORYBOARD:
            state = ("No picks yet", "Each picture that you pick appears here, in the story's order.", *back)
        elif self._candidates:
            show_all = ("Show all images", lambda: session.set_options(show="all"))
            state = ("Nothing fits this filter", "This paragraph has other candidates.", *show_all)
        elif session.is_importing:
            state = ("Reading the images…", "This paragraph's candidates come first, if it has any.", *onward)
        elif overview.counts:
            text = (
                "Drag images onto this paragraph from another one, or generate some: "
                "new files appear by themselves."
            )
            state = ("No candidates here", text, *onward)
        elif overview.unassigned:
            text = (
                "Drag them onto their paragraphs, or give a name pattern under File ▸ Add or rematch images."
            )
            state = (
                "No image matched a paragraph",
                text,
                "Open the Unassigned tray",
                lambda: session.show_view(View.TRAY),
            )
        else:
            text = (
                "Images appear here as soon as they are saved in the book's folder, "
                "or you can add another folder."
            )
            state = ("No images yet", text, "Add images…", self.add_images_requested.emit)
        title, text, action, self._remedy = state
        self._empty_icon.setPixmap(
            glyph("image-multiple-outline", colours().faint, 48, self.devicePixelRatioF())
        )
        self.empty_title.setText(title)
        self._empty_text.setText(text)
        self._empty_action.setText(action)
