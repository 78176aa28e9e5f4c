"""Dialogs that ask for some text, or show some."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from curator.ui.dialogs.base import Dialog
from curator.ui.widgets import label, set_up


class TextDialog(Dialog):
    entered = Signal(str)

    def __init__(self, parent: QWidget, title: str, prompt: str, text: str, lines: int) -> None:
        super().__init__(parent, title)
        self.edit = set_up(QPlainTextEdit(text), accessibleName=title, tabChangesFocus=True)
        self.edit.setMinimumSize(460, 20 + lines * self.fontMetrics().lineSpacing())
        self.accepted.connect(lambda: self.entered.emit(self.edit.toPlainText()))
        self.add_primary("OK", self.accept).setShortcut("Ctrl+Return")
        self.lay_out(label(prompt, wrap=True), self.edit)
        self.resize(self.minimumSizeHint())


class NoticeDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, lines: Sequence[str]) -> None:
        super().__init__(parent, title)
        self.text = set_up(QPlainTextEdit("\n".join(lines)), accessibleName=title, readOnly=True)
        self.lay_out(self.text, dismiss="Close")
        self.resize(620, min(520, 150 + len(lines) * self.fontMetrics().lineSpacing()))
