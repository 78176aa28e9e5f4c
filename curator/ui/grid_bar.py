"""The controls above the grid: its title, filter and sort, and the search box."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSizePolicy, QWidget

from curator.book.wording import opening
from curator.project import BEST_MATCH, CATEGORY_SORT, FILTERS, LIBRARY_FILTERS, LIBRARY_SORTS, SORTS
from curator.ui.session import Session, View
from curator.ui.theme import icon, scaled
from curator.ui.widgets import (
    STRETCH,
    ElidedLabel,
    IconButton,
    button,
    choice_box,
    column,
    fill_choices,
    framed,
    menu_text,
    row,
    set_up,
    top_bar,
)

ROOM_FOR_TOOLS = 680
LONGEST_QUERY = 2000
PLACEHOLDERS = {
    View.LIBRARY: "Search by what a picture shows, its prompt or its name",
    View.STORYBOARD: "Show the pictures whose paragraph has a word, such as a name",
}


class GridBar(QWidget):
    finished = Signal()  # the keyboard can go back to the pictures

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, library = session, session.library
        self.title, self.summary = ElidedLabel("strong"), ElidedLabel("small")
        self.sort = choice_box("Sort by", lambda sort: self._choose(sort=sort))
        self.filter = choice_box("Show", lambda show: self._choose(show=show))
        for box in (self.sort, self.filter):
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(9)
        self.sort_again = IconButton("sort", "Sort again", self._choose)
        self.sort_again.setToolTip("The order stays still while you reject. This brings it up to date (F5).")
        self.tools = row(spacing=0)
        self._tool_strip = framed(self.tools)
        heading = framed(column(STRETCH, self.title, self.summary, STRETCH, spacing=0))
        heading.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

        self.search = set_up(
            QLineEdit(), accessibleName="Search", clearButtonEnabled=True, maxLength=LONGEST_QUERY
        )
        self._glass = QAction(self)
        self.search.addAction(self._glass, QLineEdit.ActionPosition.LeadingPosition)
        self.search.textEdited.connect(self._typed)
        self.search.returnPressed.connect(self.finished)
        QShortcut(QKeySequence("Down"), self.search, self.finished.emit).setContext(
            Qt.ShortcutContext.WidgetShortcut
        )
        self.example = button("", lambda: library.change(like=None))
        self.example.setToolTip("Stop looking for pictures like this one")
        self.by_prompt = set_up(QCheckBox("Group by prompt"), focusPolicy=Qt.FocusPolicy.TabFocus)
        self.by_prompt.clicked.connect(lambda on: self._choose(by_prompt=on))
        self._search_row = framed(
            row(self.search, self.example, self.by_prompt, spacing=10, margins=(10, 6)), "bar"
        )
        header = top_bar(heading, self.sort_again, self._tool_strip, self.filter, self.sort)
        self.setLayout(column(header, self._search_row, spacing=0))
        for signal in (session.setup_changed, session.moved, library.changed):
            signal.connect(self._show_options)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._tool_strip.setVisible(self.width() >= scaled(ROOM_FOR_TOOLS))  # the menus have them too

    def _typed(self, text: str) -> None:
        if self._session.view is View.STORYBOARD:
            self._session.library.filter_storyboard(text.strip())
        else:
            self._session.library.change(text=text.strip())

    def _choose(self, **options: object) -> None:
        session = self._session
        (session.library.change if session.view is View.LIBRARY else session.set_options)(**options)
        self.finished.emit()

    def next_filter(self) -> None:
        self._choose(show=self.filter.itemData((self.filter.currentIndex() + 1) % self.filter.count()))

    def _show_options(self) -> None:
        session, view, wanted = self._session, self._session.view, self._session.library.options
        if view is View.LIBRARY:
            sorts = [each for each in LIBRARY_SORTS.items() if wanted.is_search or each[0] != BEST_MATCH]
            fill_choices(self.sort, sorts, wanted.sort)
            fill_choices(self.filter, LIBRARY_FILTERS.items(), wanted.show)
        else:
            categories = ((CATEGORY_SORT + name, f"By {name}") for name in session.book.categories)
            fill_choices(self.sort, [*SORTS.items(), *categories], session.options.sort)
            fill_choices(self.filter, FILTERS.items(), session.options.show)
        for box in (self.sort, self.filter):
            box.setVisible(view in (View.PARAGRAPH, View.LIBRARY))
            box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 24)
        self.sort_again.setVisible(bool(session.options.held))
        self._search_row.setVisible(view in PLACEHOLDERS)
        if view in PLACEHOLDERS:
            self._show_search(view)

    def _show_search(self, view: View) -> None:
        library, like = self._session.library, self._session.library.options.like
        text = library.options.text if view is View.LIBRARY else library.storyboard_text
        if text != self.search.text().strip():
            self.search.setText(text)
        self.search.setPlaceholderText(PLACEHOLDERS[view])
        self._glass.setIcon(icon("magnify"))
        self.by_prompt.setChecked(library.options.by_prompt)
        self.by_prompt.setVisible(view is View.LIBRARY)
        self.example.setVisible(view is View.LIBRARY and like is not None)
        if like:
            name = menu_text(opening(like.image.path.name, 24))
            self.example.setText(f"Like {'part of ' if like.region else ''}{name}  ✕")
