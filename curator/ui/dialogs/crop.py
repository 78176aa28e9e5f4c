"""Setting a winner's crop. The file is never changed: the crop is applied on export."""

from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QDialogButtonBox, QDoubleSpinBox, QWidget

from curator.book.candidate import Candidate, Crop
from curator.ui.dialogs.base import Dialog, paint_fitted
from curator.ui.pictures import Pictures, Request, fitted
from curator.ui.theme import colours
from curator.ui.widgets import STRETCH, Item, button, label, row, set_up

WHOLE = (0.0, 0.0, 1.0, 1.0)
SMALLEST, GRIP = 0.03, 12
EDGES = ("Left", "Top", "Right", "Bottom")


class CropCanvas(QWidget):
    """Drag an edge or a corner to resize, the inside to move, or anywhere else to start afresh."""

    changed = Signal()

    def __init__(self, pictures: Pictures, image: Candidate) -> None:
        super().__init__()
        set_up(self, accessibleName="Crop", cursor=Qt.CursorShape.CrossCursor)
        self.setMinimumSize(480, 240)
        self._pictures, self._image = pictures, image
        self.edges = list(image.crop or WHOLE)
        self._held: list[int] = []
        self._last = (0.0, 0.0)
        pictures.arrived.connect(self._arrived)

    def _arrived(self) -> None:
        self.update()

    def _frame(self) -> QRectF:
        return fitted(
            self._image.width, self._image.height, QRectF(self.rect()).adjusted(GRIP, GRIP, -GRIP, -GRIP)
        )

    def _fractions(self, point: QPointF) -> tuple[float, float]:
        frame = self._frame()
        x, y = (point.x() - frame.left()) / frame.width(), (point.y() - frame.top()) / frame.height()
        return min(1, max(0, x)), min(1, max(0, y))

    def set_edge(self, edge: int, value: float) -> None:
        opposite = self.edges[(edge + 2) % 4]
        self.edges[edge] = (
            max(0, min(value, opposite - SMALLEST)) if edge < 2 else min(1, max(value, opposite + SMALLEST))
        )
        self.update()
        self.changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = self._last = self._fractions(event.position())
        size = self._frame().size().toTuple()
        near = [GRIP / size[edge % 2] for edge in range(4)]
        inside = all(
            self.edges[axis] - near[axis] <= at[axis] <= self.edges[axis + 2] + near[axis] for axis in (0, 1)
        )
        self._held = [
            edge for edge in range(4) if inside and abs(self.edges[edge] - at[edge % 2]) <= near[edge]
        ]
        if inside and not self._held and tuple(self.edges) != WHOLE:
            self._held = [0, 1, 2, 3]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self._fractions(event.position())
        if not self._held:
            self.edges = list(WHOLE)
            for axis in (0, 1):
                self.set_edge(axis, min(at[axis], self._last[axis]))
                self.set_edge(axis + 2, max(at[axis], self._last[axis]))
        elif len(self._held) == 4:
            for axis in (0, 1):
                shift = max(-self.edges[axis], min(at[axis] - self._last[axis], 1 - self.edges[axis + 2]))
                self.edges[axis] += shift
                self.set_edge(axis + 2, self.edges[axis + 2] + shift)
            self._last = at
        else:
            for edge in self._held:
                self.set_edge(edge, at[edge % 2])

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, (left, top, right, bottom) = self._frame(), self.edges
        request = Request.thumbnail(
            self._image, max(frame.width(), frame.height()) * self.devicePixelRatioF()
        )
        self._pictures.want("crop", [request])
        width, height = frame.width(), frame.height()
        kept, shade = (
            frame.adjusted(left * width, top * height, (right - 1) * width, (bottom - 1) * height),
            QPainterPath(),
        )
        shade.addRect(frame)
        shade.addRect(kept)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours().surround)
            paint_fitted(painter, self._pictures, request, frame)
            painter.fillPath(shade, QColor(0, 0, 0, 165))
            painter.setPen(QPen(colours().accent, 1.5))
            painter.drawRect(kept)
            for corner in (kept.topLeft(), kept.topRight(), kept.bottomLeft(), kept.bottomRight()):
                painter.fillRect(QRectF(corner.x() - 4, corner.y() - 4, 8, 8), colours().accent)


class CropDialog(Dialog):
    chosen = Signal(object)  # a Crop, or None for the whole picture

    def __init__(self, parent: QWidget, pictures: Pictures, image: Candidate) -> None:
        super().__init__(parent, "Crop")
        self._image, self.canvas = image, CropCanvas(pictures, image)
        self.boxes = [
            set_up(
                QDoubleSpinBox(),
                maximum=100,
                decimals=1,
                suffix=" %",
                accessibleName=name,
                keyboardTracking=False,
            )
            for name in EDGES
        ]
        fields: list[Item] = []
        for edge, box in enumerate(self.boxes):
            box.valueChanged.connect(lambda value, edge=edge: self.canvas.set_edge(edge, value / 100))
            fields += [label(EDGES[edge], "muted"), box]
        self._size = label(role="muted")
        self.canvas.changed.connect(self._show_edges)
        self.add_primary("Set crop", lambda: self._choose(tuple(self.canvas.edges)))  # type: ignore[arg-type]
        self.buttons.addButton(
            button("No crop", lambda: self._choose(WHOLE)), QDialogButtonBox.ButtonRole.ResetRole
        )
        note = label(
            "Drag over the picture. The crop is applied on export; your file is not changed.", "small"
        )
        self.lay_out(self.canvas, row(*fields, STRETCH, self._size), note, grows=0)
        self.resize(860, 660)
        self._show_edges()

    def _show_edges(self) -> None:
        left, top, right, bottom = self.canvas.edges
        for box, value in zip(self.boxes, self.canvas.edges, strict=True):
            with QSignalBlocker(box):
                box.setValue(100 * value)
        self._size.setText(
            f"{(right - left) * self._image.width:.0f} × {(bottom - top) * self._image.height:.0f} px"
        )

    def _choose(self, crop: Crop) -> None:
        self.chosen.emit(None if crop == WHOLE else crop)
        self.accept()
