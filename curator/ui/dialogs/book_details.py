"""The fields for a book's names and front pages, and what keeps them in the book as they are typed."""

from datetime import date
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit

from curator.book.errors import CuratorError
from curator.book.labels import labels_for
from curator.book.publication import Publication, checked_isbn
from curator.project import Changes, Snapshot, commands, with_details
from curator.ui.dialogs.base import form
from curator.ui.dialogs.language import LanguageBox
from curator.ui.session import Session
from curator.ui.widgets import STRETCH, button, column, framed, label, row, set_up

_SAVE_AFTER_MS = 600


class DetailsKeeper(QObject):
    """Saves after a pause in the typing, and when the dialog closes."""

    changed = Signal()

    def __init__(self, dialog: QDialog, session: Session) -> None:
        super().__init__(dialog)
        self._session = session
        self.changes: dict[str, Any] = {}
        self._unsaved: dict[str, Any] = {}
        self._pause = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MS)
        self._pause.timeout.connect(self.save)
        dialog.finished.connect(self.save)

    @property
    def book(self) -> Snapshot:
        return with_details(self._session.book, self.changes)

    def change(self, changes: Changes) -> None:
        self.changes |= changes
        self._unsaved |= changes
        self._pause.start()
        self.changed.emit()

    def save(self) -> None:
        changes, self._unsaved = self._unsaved, {}
        if changes and not self._session.is_read_only:
            self._session.act(commands.set_details(changes))


class DetailFields:
    """In two groups: `names` and `front_pages`."""

    def __init__(self, keeper: DetailsKeeper) -> None:
        self._keeper = keeper
        self._saved = {**keeper.book.title_page, **vars(keeper.book.settings.publication)}
        self.title, self.author = self._line("title"), self._line("author")
        self.title.setPlaceholderText(self._saved["title"])
        self.illustrator, self.publisher = self._line("illustrator"), self._line("publisher")
        self.print_isbn, self.ebook_isbn = (
            self._line(name, "Optional: 978-…") for name in ("print_isbn", "ebook_isbn")
        )
        self.isbn_problem = label(role="problem", wrap=True)
        for field in (self.print_isbn, self.ebook_isbn):
            field.editingFinished.connect(self.check_isbns)
            field.textChanged.connect(self.isbn_problem.hide)
        self.language = LanguageBox(self._saved["language"])
        self.language.currentIndexChanged.connect(lambda: keeper.change({"language": self.language.tag}))
        self.copyright = self._lines("copyright", "The publisher and the ISBN are added below these lines.")
        self.dedication = self._lines("dedication", "On a page of its own. Left empty, there is none.")
        self.suggest = button("Fill in the usual notice", self._suggest_copyright, "compact")
        self.copyright.textChanged.connect(self._offer_suggestion)
        self._offer_suggestion()
        names = form(
            ("Title", self.title),
            ("Author", self.author),
            ("Illustrator", self.illustrator),
            ("Publisher", self.publisher),
            ("Language", self.language),
            ("Print ISBN", self.print_isbn),
            ("E-book ISBN", self.ebook_isbn),
        )
        self.names = column(names, self.isbn_problem, STRETCH)
        notice = row(label("Copyright page"), STRETCH, self.suggest)
        self.front_pages = framed(
            column(notice, self.copyright, label("Dedication"), self.dedication, margins=(0, 12))
        )
        self.check_isbns()

    def _line(self, name: str, placeholder: str = "") -> QLineEdit:
        field = set_up(QLineEdit(self._saved[name]), placeholderText=placeholder, cursorPosition=0)
        field.textChanged.connect(partial(self._typed, name))
        return field

    def _lines(self, name: str, placeholder: str) -> QPlainTextEdit:
        field = QPlainTextEdit(self._saved[name], tabChangesFocus=True, placeholderText=placeholder)
        field.textChanged.connect(lambda: self._typed(name, field.toPlainText()))
        return set_up(field, accessibleName=name.capitalize())

    def _typed(self, name: str, text: str) -> None:
        # A book has to have a title, and it must not be the letters that were left at the last pause.
        self._keeper.change({name: text.strip() or (self._saved[name] if name == "title" else "")})

    def check_isbns(self) -> bool:
        try:
            Publication(print_isbn=self.print_isbn.text(), ebook_isbn=self.ebook_isbn.text()).isbns()
        except CuratorError as error:
            set_up(self.isbn_problem, text=str(error), visible=True)
            return False
        self.isbn_problem.hide()
        return True

    def focus_wrong_isbn(self) -> None:
        try:
            checked_isbn(self.print_isbn.text())
        except CuratorError:
            self.print_isbn.setFocus()
        else:
            self.ebook_isbn.setFocus()

    def _offer_suggestion(self) -> None:
        self.suggest.setEnabled(not self.copyright.toPlainText().strip())

    def _suggest_copyright(self) -> None:
        labels, year = labels_for(self.language.tag), date.today().year
        author, illustrator = self.author.text().strip(), self.illustrator.text().strip()
        lines = [f"© {year} {author}".strip()] if author or not illustrator else []
        if illustrator not in ("", author):
            lines.append(f"{labels.illustrations} © {year} {illustrator}")
        self.copyright.setFocus()
        self.copyright.setPlainText("\n".join([*lines, labels.rights_reserved]))
