"""What the loupe, the comparison and the duel share: panes, a zoom bar, and the keys that pan."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from curator.ui.pictures import Pictures
from curator.ui.viewer.panes import Panes
from curator.ui.widgets import ElidedLabel, IconButton, button, column, framed, label, row

PAN_PIXELS = 120
ZOOM_STEP = 1.5
_DIRECTIONS: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


class Viewer(QWidget):
    closed = Signal()

    def __init__(self, pictures: Pictures, name: str) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus, accessibleName=name)
        self.panes = Panes(pictures)
        self.hint = ElidedLabel("small")
        self.details = label(role="small", wrap=True)
        self.details.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.details.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.details.hide()
        zoom = button("", self.panes.toggle_actual_size)
        zoom.setAccessibleName("Switch between fit and 100%")
        zoom.setToolTip("Switch between fit and 100% (Z)")
        self.panes.zoomed.connect(lambda: zoom.setText(self.panes.zoom_text))
        self.controls = row(
            self.hint,
            IconButton("magnify-minus-outline", "Zoom out", lambda: self.panes.zoom_by(1 / ZOOM_STEP)),
            zoom,
            IconButton("magnify-plus-outline", "Zoom in", lambda: self.panes.zoom_by(ZOOM_STEP)),
            IconButton("close", "Back to the grid (Esc)", self.closed.emit),
            spacing=4,
        )
        layout = column(
            self.panes, framed(column(self.details, self.controls, spacing=4, margins=(12, 6))), spacing=0
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def arrow(self, direction: QPointF, repeated: bool) -> None:
        """An arrow key without Shift."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction = _DIRECTIONS.get(event.key())
        if direction is None:
            event.ignore()
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.panes.pan(direction * -PAN_PIXELS)
        else:
            self.arrow(direction, event.isAutoRepeat())
