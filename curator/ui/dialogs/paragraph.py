"""Choosing a paragraph by its number, with its text in view."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSpinBox, QWidget

from curator.book.story import BookParagraph
from curator.book.wording import opening
from curator.project import Snapshot
from curator.ui.dialogs.base import Dialog, form
from curator.ui.theme import scaled, story_font
from curator.ui.widgets import label


class ParagraphDialog(Dialog):
    def __init__(self, parent: QWidget, book: Snapshot, title: str, number: int) -> None:
        super().__init__(parent, title)
        self._book = book
        self.number = QSpinBox(minimum=1, maximum=len(book.paragraphs), value=number)
        self._text = label(wrap=True)
        self._text.setFont(story_font(17))
        self._text.setFixedSize(scaled(480), scaled(130))
        self._text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.number.valueChanged.connect(self._show_text)
        self.add_primary("OK", self.accept)
        self.lay_out(form(("Paragraph", self.number)), self._text)
        self.number.selectAll()
        self._show_text()

    @property
    def paragraph(self) -> BookParagraph:
        return self._book.numbered(self.number.value())

    def _show_text(self) -> None:
        self._text.setText(opening(self.paragraph.text, 300))
