"""A strip under the pictures for something that needs the user's hand."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from curator.ui.widgets import IconButton, button, label, row


class Banner(QFrame):
    dismissed = Signal()

    def __init__(self, action: str, clicked: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.text = label(wrap=True)
        self.action = button(action, clicked)
        self.dismiss = IconButton("close", "Dismiss", self._dismiss)
        layout = row(self.text, self.action, self.dismiss, margins=(12, 7))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.action.setVisible(bool(action))
        self.hide()

    def _dismiss(self) -> None:
        self.hide()
        self.dismissed.emit()

    def show_text(self, text: str) -> None:
        """Empty text hides it. Once dismissed, it returns only with something new to say."""
        if text != self.text.text():
            self.text.setText(text)
            self.setVisible(bool(text))
