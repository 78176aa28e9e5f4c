"""The picture in the crop dialog, with the box that is dragged over it."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QWidget

from curator.book.candidate import Candidate, Crop, crop_box
from curator.ui.dialogs.base import paint_fitted
from curator.ui.dialogs.crop_geometry import Point, drawn, moved, resized
from curator.ui.pictures import Pictures, Request, fitted
from curator.ui.theme import colours
from curator.ui.widgets import set_up

WHOLE = crop_box(None)
GRIP = 12
KEY_STEP = 0.01
_ALL_EDGES = (0, 1, 2, 3)
_ARROWS = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (1, -1),
    Qt.Key.Key_Down: (1, 1),
}
_CURSORS: dict[tuple[int, ...], Qt.CursorShape] = {
    _ALL_EDGES: Qt.CursorShape.SizeAllCursor,
    **dict.fromkeys([(0,), (2,)], Qt.CursorShape.SizeHorCursor),
    **dict.fromkeys([(1,), (3,)], Qt.CursorShape.SizeVerCursor),
    **dict.fromkeys([(0, 1), (2, 3)], Qt.CursorShape.SizeFDiagCursor),
    **dict.fromkeys([(2, 1), (0, 3)], Qt.CursorShape.SizeBDiagCursor),
}


class CropCanvas(QWidget):
    """Drag an edge or a corner to resize, the inside to move, or anywhere else to start afresh."""

    changed = Signal()
    finished = Signal()  # a drag or a key has ended

    def __init__(self, pictures: Pictures, image: Candidate) -> None:
        super().__init__()
        set_up(self, accessibleName="Crop", focusPolicy=Qt.FocusPolicy.StrongFocus, mouseTracking=True)
        self.setMinimumSize(480, 240)
        self._pictures, self._image = pictures, image
        self.edges = WHOLE  # as they are seen, so on the mirrored picture if it is mirrored
        self.mirrored = False
        self.aspect: float | None = None
        self._press: tuple[QPointF, Crop, tuple[int, ...]] | None = None  # where, the box then, edges held
        self._is_dragging = False
        pictures.arrived.connect(self._arrived)

    def _arrived(self) -> None:
        self.update()

    def frame(self) -> QRectF:
        room = QRectF(self.rect()).adjusted(GRIP, GRIP, -GRIP, -GRIP)
        return fitted(self._image.width, self._image.height, room)

    def _fractions(self, point: QPointF) -> Point:
        frame = self.frame()
        return (point.x() - frame.left()) / frame.width(), (point.y() - frame.top()) / frame.height()

    def show_edges(self, edges: Crop) -> None:
        self.edges = edges
        self.update()
        self.changed.emit()

    def set_edge(self, edge: int, place: float) -> None:
        self.show_edges(resized(self.edges, {edge: place}, self.aspect))
        self.finished.emit()

    def _edges_at(self, point: QPointF) -> tuple[int, ...]:
        at, frame, held = self._fractions(point), self.frame(), []
        for axis, side in enumerate((frame.width(), frame.height())):
            if not self.edges[axis] - GRIP / side <= at[axis] <= self.edges[axis + 2] + GRIP / side:
                return ()
            distance, edge = min((abs(self.edges[edge] - at[axis]), edge) for edge in (axis, axis + 2))
            if distance <= GRIP / side:
                held.append(edge)
        return tuple(held) or (() if self.edges == WHOLE else _ALL_EDGES)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._press = event.position(), self.edges, self._edges_at(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._press:
            self.setCursor(_CURSORS.get(self._edges_at(event.position()), Qt.CursorShape.CrossCursor))
            return
        pressed, box, held = self._press
        distance = (event.position() - pressed).manhattanLength()
        if not (held or self._is_dragging or distance >= QApplication.startDragDistance()):
            return  # an unsteady click must not replace the crop with a speck
        self._is_dragging = True
        start, end = self._fractions(pressed), self._fractions(event.position())
        shift = end[0] - start[0], end[1] - start[1]
        if held == _ALL_EDGES:
            self.show_edges(moved(box, shift))
        elif held:
            self.show_edges(resized(box, {edge: box[edge] + shift[edge % 2] for edge in held}, self.aspect))
        else:
            self.show_edges(drawn(start, end, self.aspect))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._press, self._is_dragging = None, False
        self.update()
        self.finished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _ARROWS:
            super().keyPressEvent(event)
            return
        axis, direction = _ARROWS[Qt.Key(event.key())]
        step = direction * KEY_STEP
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.set_edge(axis + 2, self.edges[axis + 2] + step)
        else:
            self.show_edges(moved(self.edges, (0, step) if axis else (step, 0)))
            self.finished.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, (left, top, right, bottom) = self.frame(), self.edges
        width, height = frame.width(), frame.height()
        request = Request.thumbnail(self._image, max(width, height) * self.devicePixelRatioF())
        self._pictures.want("crop", [request])
        kept = frame.adjusted(left * width, top * height, (right - 1) * width, (bottom - 1) * height)
        shade = QPainterPath()
        shade.addRect(frame)
        shade.addRect(kept)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours().surround)
            if self.mirrored:
                painter.translate(2 * frame.center().x(), 0)
                painter.scale(-1, 1)
            paint_fitted(painter, self._pictures, request, frame)
            painter.resetTransform()
            painter.fillPath(shade, QColor(0, 0, 0, 165))
            if self._is_dragging:
                _paint_thirds(painter, kept)
            painter.setPen(QPen(colours().fill, 1.5))
            painter.drawRect(kept)
            for corner in (kept.topLeft(), kept.topRight(), kept.bottomLeft(), kept.bottomRight()):
                painter.fillRect(QRectF(corner.x() - 4, corner.y() - 4, 8, 8), colours().fill)
            if self.hasFocus():
                painter.setPen(colours().faint)
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))


def _paint_thirds(painter: QPainter, box: QRectF) -> None:
    painter.setPen(QColor(255, 255, 255, 130))
    for part in (1 / 3, 2 / 3):
        x, y = box.left() + part * box.width(), box.top() + part * box.height()
        painter.drawLines([QLineF(x, box.top(), x, box.bottom()), QLineF(box.left(), y, box.right(), y)])
