"""A titled part of the side panel that folds away."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLayout

from curator.ui.preferences import preference, set_preference
from curator.ui.widgets import STRETCH, IconButton, Item, column, framed, row


class Section(QFrame):
    opened = Signal()

    def __init__(self, title: str, body: QLayout, *controls: Item) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._key, self._body = f"folded/{title}", framed(body)
        self._toggle = IconButton("chevron-down", title, self._toggled)
        self._toggle.setText(title)
        self._toggle.setToolTip("")
        self._toggle.setProperty("role", "section")
        self._toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setLayout(
            column(row(self._toggle, STRETCH, *controls, spacing=4), self._body, spacing=3, margins=(12, 7))
        )
        self._show(not preference(self._key, False))

    def _toggled(self) -> None:
        set_preference(self._key, self.is_open)
        self._show(not self.is_open)
        self.opened.emit()

    def _show(self, is_open: bool) -> None:
        self.is_open = is_open
        self._body.setHidden(not is_open)
        self._toggle.show_icon("chevron-down" if is_open else "chevron-right")
