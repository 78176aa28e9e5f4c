"""All of a story's text in a list, where the user says what each block of it is."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QTableView,
    QWidget,
)

from curator.book.story import Block, Role, Story
from curator.book.wording import opening
from curator.formats.story import numbering_gaps
from curator.project import commands, left_out_summary, story_summary
from curator.ui.dialogs.base import Dialog
from curator.ui.dialogs.language import LanguageBox
from curator.ui.session import Session
from curator.ui.theme import colours, scaled, story_font
from curator.ui.widgets import STRETCH, button, choice_box, column, fill_choices, label, row, set_up

Index = QModelIndex | QPersistentModelIndex
ROLE_NAMES = {
    Role.CHAPTER: "Chapter heading",
    Role.SUBHEADING: "Subheading",
    Role.PARAGRAPH: "Paragraph",
    Role.LEFT_OUT: "Left out",
    Role.PART: "Part heading",
    Role.BREAK: "Scene break",
    Role.FOOTNOTE: "Footnote",
    Role.TITLE: "Title page",
}
_HEADINGS = {Role.PART, Role.CHAPTER, Role.SUBHEADING}
_FILTERS = {
    "All the text": set(Role),
    "Headings": {Role.TITLE, *_HEADINGS},
    "Left out": {Role.LEFT_OUT},
    "All but paragraphs": set(Role) - {Role.PARAGRAPH},
}
_FITS_A_ROW, _LONGEST_SHOWN = 70, 3000


class _Row(NamedTuple):
    position: int
    block: Block
    number: int  # of a paragraph


class _Listing(NamedTuple):
    story: Story
    rows: list[_Row]
    summary: str
    gaps: list[str]


def _listing(story: Story, roles: dict[int, Role], shown: set[Role], wanted: str) -> _Listing:
    story, numbers = story.with_roles(roles), count(1)
    rows = (
        _Row(position, block, next(numbers) if block.role is Role.PARAGRAPH else 0)
        for position, block in enumerate(story.blocks())
    )
    # What the user has just changed stays in view.
    kept = [each for each in rows if each.block.role in shown or each.position in roles]
    kept = [each for each in kept if wanted in each.block.text.casefold()] if wanted else kept
    sentences = [f"{story_summary(story)}.", f"{left_out_summary(story) or 'Nothing was left out'}."]
    return _Listing(story, kept, " ".join(sentences), numbering_gaps(story))


class _Blocks(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[_Row] = []

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008 - Qt's signature
        return len(self.rows)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 2

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        _, block, number = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            use = f"Paragraph {number}" if number else ROLE_NAMES[block.role]
            return opening(block.text, 250) if index.column() else f"{use}: {block.reason}".removesuffix(": ")
        if role == Qt.ItemDataRole.ForegroundRole and block.role is Role.LEFT_OUT:
            return colours().muted if index.column() else colours().accent
        if role == Qt.ItemDataRole.ForegroundRole and number and not index.column():
            return colours().muted
        if role == Qt.ItemDataRole.FontRole and index.column():
            font = story_font(15)
            font.setWeight(QFont.Weight.Bold if block.role in _HEADINGS else QFont.Weight.Normal)
            return font
        return None


class Structure(QWidget):
    changed = Signal()  # the user has given some blocks another role
    listed = Signal()

    def __init__(self, dialog: Dialog) -> None:
        super().__init__()
        self._dialog, self._blocks = dialog, _Blocks(self)
        self._read: Callable[[], Story] | None = None
        self._paragraph = 0  # to scroll to, once it is listed
        self.roles: dict[int, Role] = {}
        self.story: Story | None = None  # with those roles
        self.gaps: list[str] = []
        self.summary = label(role="muted", wrap=True)
        self.filter = choice_box("Show", lambda _: self._list())
        fill_choices(self.filter, ((name, name) for name in _FILTERS), "")
        self.search = set_up(QLineEdit(), placeholderText="Find", accessibleName="Find in the text")
        self.search.textChanged.connect(self._list)
        self.language = LanguageBox()
        self.table = table = set_up(
            QTableView(),
            model=self._blocks,
            accessibleName="The story's text",
            showGrid=False,
            wordWrap=False,
            tabKeyNavigation=False,
            selectionBehavior=QAbstractItemView.SelectionBehavior.SelectRows,
        )
        for header in (table.verticalHeader(), table.horizontalHeader()):
            header.hide()
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.verticalHeader().setDefaultSectionSize(scaled(26))
        set_up(table.horizontalHeader(), defaultSectionSize=scaled(290), stretchLastSection=True)
        table.selectionModel().selectionChanged.connect(self._show_selection)
        self.text = set_up(
            QPlainTextEdit(), readOnly=True, accessibleName="The selected block", font=story_font(15)
        )
        self.text.setFixedHeight(scaled(76))
        common, rare = list(ROLE_NAMES)[:4], (Role.PART, Role.BREAK, Role.FOOTNOTE)
        self.buttons = {role: button(ROLE_NAMES[role], partial(self.give, role)) for role in common}
        self._more = set_up(button("Other", lambda: None), menu=QMenu(self))
        for role in rare:
            self._more.menu().addAction(ROLE_NAMES[role], partial(self.give, role))
        choices = row(label("Make the selection"), *self.buttons.values(), self._more, STRETCH)
        top = row(self.filter, self.search, 8, label("Language"), self.language)
        self.setLayout(column(top, table, self.text, choices))
        self._show_selection()

    def show_story(self, read: Callable[[], Story] | None, paragraph: int = 0) -> None:
        """`read` is called on the scheduler."""
        self._read, self._paragraph, self.roles = read, paragraph, {}
        self._dialog.scheduler.cancel("structure")
        self._show_rows([])
        self.story = None
        self.summary.clear()
        self._list()

    def give(self, role: Role) -> None:
        changes = {each.position: role for each in self._selected() if each.block.role is not role}
        if changes:
            self.roles = self.roles | changes
            self._list()
            self.changed.emit()

    def _selected(self) -> list[_Row]:
        ranges = self.table.selectionModel().selection()
        spans = (ranges.at(index) for index in range(ranges.count()))
        return [each for span in spans for each in self._blocks.rows[span.top() : span.bottom() + 1]]

    def _list(self) -> None:
        read, roles, wanted = self._read, self.roles, self.search.text().casefold()
        shown = _FILTERS[self.filter.currentData()]
        if read:
            self._dialog.scheduler.run(
                lambda: _listing(read(), roles, shown, wanted), self._show, key="structure"
            )

    def _show(self, listing: _Listing) -> None:
        if self.story is None:
            self.language.show_tag(listing.story.language)
        self.story, self.gaps = listing.story, listing.gaps
        self.summary.setText(" ".join([listing.summary, *listing.gaps[:2]]))
        self._show_rows(listing.rows)
        self.listed.emit()

    def _show_rows(self, rows: list[_Row]) -> None:
        old, table, model = self._blocks.rows, self.table, self._blocks
        if rows and len(old) == len(rows) and all(a[0] == b[0] for a, b in zip(old, rows, strict=True)):
            model.rows = rows  # the selection and the place stay
            table.viewport().update()
            return
        position = next((each.position for each in self._selected()), None)
        model.beginResetModel()
        model.rows = rows
        model.endResetModel()
        number, self._paragraph = self._paragraph, 0 if rows else self._paragraph
        for index, each in enumerate(rows if number or position is not None else ()):
            if each.position == position or each.number == number > 0:
                table.setCurrentIndex(model.index(index, 0))
                table.scrollTo(model.index(index, 0), QAbstractItemView.ScrollHint.PositionAtCenter)
                break
        self._show_selection()

    def _show_selection(self) -> None:
        selected = self._selected()
        text = selected[0].block.text[:_LONGEST_SHOWN] if selected else ""
        self.text.setPlainText(text)
        # Only for what a row cannot show whole. Once there it stays, so that the list does not jump.
        self.text.setVisible(self.text.isVisible() or len(text) > _FITS_A_ROW or "\n" in text)
        for each in (*self.buttons.values(), self._more):
            each.setEnabled(bool(selected))


class StructureDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, paragraph: int) -> None:
        super().__init__(parent, "The story's structure")
        self._session, self._story = session, session.book.story
        self.structure = Structure(self)
        self.apply = self.add_primary("Apply", self._apply, on_enter=False)
        note = (
            "Picks stay with their text when numbers change. Your choices outlast a reload, and Undo "
            "takes them back."
        )
        self.lay_out(self.structure.summary, self.structure, label(note, "small", wrap=True), grows=1)
        self.resize(scaled(960), scaled(640))
        self.structure.show_story(lambda: self._story, paragraph)
        self.structure.listed.connect(self._check)
        self.structure.table.setFocus()

    def _check(self) -> None:
        has_paragraphs = bool(self.structure.story and self.structure.story.paragraphs)
        self.apply.setEnabled(has_paragraphs)
        self.show_problem("" if has_paragraphs else "A story needs at least one paragraph.")

    def _apply(self) -> None:
        session, language = self._session, self.structure.language.tag
        if self.structure.story and language != self._story.language:
            session.act(
                commands.configure(title_page={**session.book.settings.title_page, "language": language})
            )
        if roles := self.structure.roles:
            command = commands.set_block_roles(roles, self._story)
            session.act(command, lambda notices: session.said.emit(" ".join(notices)))
        self.accept()
