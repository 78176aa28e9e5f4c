"""Asking friends, and taking in their answers from a drop or the clipboard."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QWidget

from curator.book.errors import CuratorError
from curator.project import Command, NamelessAnswer, commands
from curator.ui.dialogs.ballot import BallotDialog
from curator.ui.dialogs.text import NoticeDialog, TextDialog
from curator.ui.scheduler import Handlers
from curator.ui.session import Session
from curator.ui.widgets import button

Importing = Callable[[str | None], Command[list[str]]]  # given a name to count the answer under
_ANSWER_SUFFIXES = ("", ".txt", ".text", ".eml", ".rtf", ".html", ".htm")


def _answer_files(data: QMimeData) -> list[Path]:
    files = (Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile())
    return [each for each in files if each.suffix.lower() in _ANSWER_SUFFIXES]


def may_hold_answers(data: QMimeData) -> bool:
    """A dragged file also comes as its name, in text."""
    return bool(_answer_files(data)) if data.hasUrls() else data.hasText()


class FriendActions:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent, self._session = parent, session

    def ask(self) -> None:
        BallotDialog(self._parent, self._session).open()

    def paste(self) -> None:
        self.receive(QApplication.clipboard().mimeData() or QMimeData())

    def receive(self, data: QMimeData) -> None:
        if files := _answer_files(data):
            self._import([partial(commands.import_answer, each) for each in files])
        else:
            self._import([partial(commands.import_answer, data.text())])

    def _import(self, sources: Sequence[Importing], reviewer: str | None = None) -> None:
        """One that fails does not stop the others, and all are reported together."""
        reports: list[list[str]] = []

        def ask_whose(source: Importing, _: Exception) -> None:
            prompt = "This answer gives no name. Who sent it?"
            self._ask_for_name("Whose answer is this?", prompt, lambda name: self._import([source], name))
            report([], was_read=False)

        def report(lines: list[str], *, was_read: bool = True) -> None:
            reports.append(lines)
            if len(reports) < len(sources) or not any(reports):
                return
            dialog = NoticeDialog(self._parent, "Friends' answers", list(chain(*reports)))
            if len(sources) == 1 and was_read:
                self._offer_other_name(dialog, sources[0], take_back)
            dialog.open()

        for source in sources:
            handlers: Handlers = {
                NamelessAnswer: partial(ask_whose, source),
                CuratorError: lambda error: report([str(error)], was_read=False),
            }
            take_back = self._session.act(source(reviewer), report, handlers)

    def _ask_for_name(self, title: str, prompt: str, then: Callable[[str], object]) -> None:
        dialog = TextDialog(self._parent, title, prompt, "", 1)
        dialog.entered.connect(lambda name: name.strip() and then(name))
        dialog.open()

    def _offer_other_name(
        self, notice: NoticeDialog, source: Importing, take_back: Callable[[Callable[[], object]], None]
    ) -> None:
        """Two friends may give the same name, and the second would replace the first."""

        def ask() -> None:
            notice.accept()
            prompt = "If two friends gave the same name, tell them apart here. Count this answer as:"
            self._ask_for_name(
                "Another name", prompt, lambda name: take_back(lambda: self._import([source], name))
            )

        notice.buttons.addButton(button("Use another name…", ask), QDialogButtonBox.ButtonRole.ActionRole)
