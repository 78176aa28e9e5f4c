"""The left column: the story, its chapter outline, and search."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeySequence, QPainter, QShortcut
from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QListWidget,
    QStackedWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from curator.project import find_text, has_friends
from curator.ui.disagreements import DisagreementList
from curator.ui.pictures import Pictures
from curator.ui.session import Session
from curator.ui.story_view import StoryView
from curator.ui.theme import colours, scaled, small_font, story_font
from curator.ui.widgets import ElidedLabel, IconButton, column, framed, label, row, set_up, top_bar

DISAGREEMENTS = "Where friends disagree"


class _ChapterRow(QStyledItemDelegate):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(100, scaled(28) + 28)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        progress, c = self._session.overview.chapters[index.row()], colours()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, c.hover)
        line = QRectF(option.rect).adjusted(16, 8, -16, -20)
        painter.setFont(small_font())
        painter.setPen(c.muted)
        count = f"{progress.done} / {progress.total}" if progress.total else "no images"
        painter.drawText(line, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, count)
        painter.setFont(story_font(17))
        painter.setPen(c.text)
        room = int(line.width()) - scaled(68)
        # The end of a part's name gives way before the chapter's own does.
        part, dot, own = progress.chapter.name.rpartition(" · ")
        elided, mode = painter.fontMetrics().elidedText, Qt.TextElideMode.ElideRight
        title = elided(elided(part, mode, room // 3) + dot + own, mode, room)
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, title)
        track = QRectF(line.left(), line.bottom() + 4, line.width(), 3)
        painter.fillRect(track, c.line)
        track.setWidth(track.width() * progress.done / max(1, progress.total))
        painter.fillRect(track, c.accent)


class StoryPane(QWidget):
    finished = Signal()  # the keyboard can go back to the pictures

    def __init__(self, session: Session, pictures: Pictures) -> None:
        super().__init__(minimumWidth=210)
        self._session = session
        self.story = StoryView(session, pictures)
        self.outline = set_up(
            QListWidget(), accessibleName="Chapters", frameShape=QFrame.Shape.NoFrame, uniformItemSizes=True
        )
        self.outline.setStyleSheet("QListWidget { border: none; }")
        self.outline.setItemDelegate(_ChapterRow(session, self))
        self.outline.itemClicked.connect(self._open_chapter)
        self.outline.itemActivated.connect(self._open_chapter)
        self.disagreements = DisagreementList(session, pictures)
        self.disagreements.itemActivated.connect(self.finished)
        self._pages = QStackedWidget()
        for page in (self.story, self.outline, self.disagreements):
            self._pages.addWidget(page)
        self._pages.currentChanged.connect(self._show_progress)
        self._chapter, self._done = ElidedLabel("strong"), label(role="small")
        self._outline_button = IconButton("format-list-bulleted", "Chapter outline", self.toggle_outline)
        self._friends_button = IconButton("account-heart-outline", DISAGREEMENTS, self.toggle_disagreements)
        for each in (self._outline_button, self._friends_button):
            each.setCheckable(True)
        self._friends_button.hide()
        self.search = set_up(
            QLineEdit(), placeholderText="Find in the story", accessibleName="Find in the story"
        )
        self.search.textEdited.connect(lambda: self._find(0))
        self.search.returnPressed.connect(lambda: self._find(1))
        self.hits = label(role="small")
        buttons = (
            IconButton("chevron-up", "Previous match", lambda: self._find(-1)),
            IconButton("chevron-down", "Next match", lambda: self._find(1)),
            IconButton("close", "Close search", self.back_to_story),
        )
        self._search_bar = framed(row(self.search, self.hits, *buttons, spacing=2, margins=(8, 6)), "bar")
        self._search_bar.hide()
        find = IconButton("magnify", "Find in the story", self.start_search)
        header = top_bar(self._outline_button, self._chapter, self._done, self._friends_button, find)
        self.setLayout(column(header, self._search_bar, self._pages, spacing=0))
        backward = QShortcut(QKeySequence("Shift+Return"), self.search, lambda: self._find(-1))
        backward.setContext(Qt.ShortcutContext.WidgetShortcut)
        session.moved.connect(self._show_progress)
        session.overview_changed.connect(self._show_progress)
        session.reviewer_changed.connect(self.back_to_story)

    def _show_progress(self) -> None:
        chapters = self._session.overview.chapters
        if self.outline.count() != len(chapters):
            self.outline.clear()
            self.outline.addItems([""] * len(chapters))
        for index, progress in enumerate(chapters):
            name, done = progress.chapter.name, f"{progress.done}/{progress.total} done"
            if self.outline.isVisible():
                self.outline.item(index).setText(f"{name}, {done}")  # for screen readers and type-ahead
            if progress.chapter.number == self._session.paragraph.chapter:
                self._chapter.setText(
                    name if progress.chapter.title else self._session.book.title_page["title"]
                )
                self._done.setText(done if progress.total else "")
                if not self.outline.hasFocus():
                    self.outline.setCurrentRow(index)
        self.outline.viewport().update()
        self._outline_button.setChecked(self._pages.currentWidget() is self.outline)
        self._friends_button.setChecked(self.shows_disagreements)
        self._friends_button.setVisible(self.shows_disagreements or has_friends(self._session.book))
        if self.shows_disagreements:
            self._chapter.setText(DISAGREEMENTS)
            self._done.clear()

    @property
    def shows_disagreements(self) -> bool:
        return self._pages.currentWidget() is self.disagreements

    def _toggle(self, page: QWidget) -> None:
        if self._pages.currentWidget() is page:
            self.back_to_story()
        else:
            self._pages.setCurrentWidget(page)
            page.setFocus()

    def toggle_outline(self) -> None:
        self._toggle(self.outline)

    def toggle_disagreements(self) -> None:
        self._toggle(self.disagreements)

    def _open_chapter(self) -> None:
        first = self._session.overview.chapters[self.outline.currentRow()].first
        self.back_to_story()
        self._session.go_to(first)

    def back_to_story(self) -> None:
        self._pages.setCurrentWidget(self.story)
        self._search_bar.hide()
        self.story.search_text = ""
        self.story.viewport().update()
        self.finished.emit()

    def start_search(self) -> None:
        self.back_to_story()
        self._search_bar.show()
        self.search.setFocus()
        self.search.selectAll()

    def _find(self, step: int) -> None:
        session, wanted = self._session, self.search.text()
        self.story.search_text = wanted
        book, start = session.book, session.number + step
        if wanted:
            session.scheduler.run(lambda: find_text(book, wanted, start, step or 1), self._found, key="find")
        else:
            self.hits.clear()
            self.story.viewport().update()

    def _found(self, result: tuple[int | None, int]) -> None:
        number, count = result
        self.hits.setText(f" {count:,} found ")
        if number:
            self._session.go_to(number)
        self.story.viewport().update()
