"""A titled part of the side panel that folds away."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLayout

from curator.ui.preferences import preference, set_preference
from curator.ui.widgets import STRETCH, IconButton, Item, column, framed, row


class Section(QFrame):
    opened = Signal()

    def __init__(
        self, title: str, body: QLayout, *controls: Item, folded: bool = False, inset: int = 12
    ) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._key, self._body = f"folded/{title}", framed(body)
        self._header = IconButton("chevron-down", title, self.toggle)
        self._header.setText(title)
        self._header.setToolTip("")
        self._header.setProperty("role", "section")
        self._header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        header = row(self._header, STRETCH, *controls, spacing=4, margins=(12 - inset, 0))
        self.setLayout(column(header, self._body, spacing=3, margins=(inset, 7)))
        self._show(not preference(self._key, folded))

    def toggle(self) -> None:
        set_preference(self._key, self.is_open)
        self._show(not self.is_open)
        self.opened.emit()

    def _show(self, is_open: bool) -> None:
        self.is_open = is_open
        self._body.setHidden(not is_open)
        self._header.show_icon("chevron-down" if is_open else "chevron-right")
