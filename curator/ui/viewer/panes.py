"""One to four large pictures that zoom and pan in step."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from curator.book.candidate import Candidate, Crop
from curator.ui.pictures import Pictures, Request, fitted
from curator.ui.theme import colours, scaled, small_font

GAP, CAPTION = 8, 28
SMALLEST_REGION = 16  # screen pixels
LARGEST_ZOOM = 8.0  # screen pixels for each of the image's
FIT_SIDES, FULL_SIDE = (2048, 4096), 12000


class Panes(QWidget):
    clicked = Signal(int)
    painted = Signal(object)  # a Candidate, whose picture is now on screen
    zoomed = Signal()
    region_changed = Signal()

    def __init__(self, pictures: Pictures) -> None:
        super().__init__(accessibleName="Large pictures")
        self._pictures = pictures
        self.images: list[Candidate] = []
        self._captions: Sequence[str] = ()
        self._active: int | None = None
        self._accented: Sequence[bool] = ()
        # Both are relative to the fitted picture, so images of different sizes show the same part.
        self.zoom = 1.0
        self.centre = QPointF(0.5, 0.5)
        self._pressed_at: QPointF | None = None
        self._last_at = QPointF()
        self.offers_regions = False
        self.region: Crop | None = None  # a part of the one picture, marked by dragging
        self._region_from: QPointF | None = None
        pictures.arrived.connect(self._picture_arrived)

    def show_images(
        self,
        images: list[Candidate],
        captions: Sequence[str],
        active: int | None = None,
        accented: Sequence[bool] = (),
    ) -> None:
        if [each.image for each in images] != [each.image for each in self.images]:
            self.mark_region(None)
        self.images, self._captions, self._active = images, captions, active
        self._accented = accented or [False] * len(images)
        self.setAccessibleDescription("; ".join(captions))
        self.update()
        self.zoomed.emit()

    def _picture_arrived(self, content_id: str) -> None:
        if any(image.content_id == content_id for image in self.images):
            self.update()

    def _cells(self) -> list[QRectF]:
        """The arrangement that shows the pictures largest."""
        count, first = len(self.images), self.images[0]

        def cells(columns: int) -> list[QRectF]:
            width, height = (self.width() - GAP) / columns, (self.height() - GAP) / -(-count // columns)
            corners = (divmod(index, columns) for index in range(count))
            return [
                QRectF(GAP + x * width, GAP + y * height, width - GAP, height - GAP - scaled(CAPTION))
                for y, x in corners
            ]

        options = [cells(columns) for columns in range(count, 1 if count > 1 else 0, -1)]
        return max(options, key=lambda option: fitted(first.width, first.height, option[0]).width())

    def target(self, index: int) -> QRectF:
        """Where the whole of a picture lies, most of it outside its cell when zoomed in."""
        cell, image = self._cells()[index], self.images[index]
        rect = fitted(image.width, image.height, cell)
        rect.setSize(rect.size() * self.zoom)
        centre = self._clamped(rect, cell)
        rect.moveTopLeft(cell.center() - QPointF(centre.x() * rect.width(), centre.y() * rect.height()))
        return rect

    def _clamped(self, picture: QRectF, cell: QRectF) -> QPointF:
        def within(value: float, share: float) -> float:
            return 0.5 if share >= 1 else min(max(value, share / 2), 1 - share / 2)

        return QPointF(
            within(self.centre.x(), cell.width() / picture.width()),
            within(self.centre.y(), cell.height() / picture.height()),
        )

    @property
    def scale(self) -> float:
        """Screen pixels for each pixel of the active image."""
        index = self._active or 0
        return self.target(index).width() * self.devicePixelRatioF() / self.images[index].width

    @property
    def zoom_text(self) -> str:
        return f"{'Fit · ' if self.zoom == 1 else ''}{self.scale:.0%}" if self.images else ""

    def fit(self) -> None:
        self.zoom, self.centre = 1.0, QPointF(0.5, 0.5)
        self.update()
        self.zoomed.emit()

    def toggle_actual_size(self, at: QPointF | None = None) -> None:
        if self.zoom != 1 or not self.images:
            self.fit()
        else:
            self.zoom_by(1 / self.scale, at)

    def zoom_by(self, factor: float, at: QPointF | None = None) -> None:
        if not self.images:
            return
        fit_scale, index = self.scale / self.zoom, self._index_at(at) if at else None
        zoom = min(max(self.zoom * factor, min(1, 1 / fit_scale)), max(1, LARGEST_ZOOM / fit_scale))
        self.pan(QPointF())
        if at and index is not None:  # the point under the pointer stays there
            rect, offset = self.target(index), at - self._cells()[index].center()
            shift = 1 - self.zoom / zoom
            self.centre += QPointF(offset.x() / rect.width(), offset.y() / rect.height()) * shift
        self.zoom = 1.0 if abs(zoom - 1) < 1e-6 else zoom
        self.update()
        self.zoomed.emit()

    def pan(self, pixels: QPointF) -> None:
        if self.images:
            index = self._active or 0
            rect = self.target(index)
            self.centre -= QPointF(pixels.x() / rect.width(), pixels.y() / rect.height())
            self.centre = self._clamped(rect, self._cells()[index])
            self.update()

    def _index_at(self, point: QPointF) -> int | None:
        cells = self._cells() if self.images else []
        return next(
            (i for i, cell in enumerate(cells) if cell.adjusted(0, 0, 0, scaled(CAPTION)).contains(point)),
            None,
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.zoomed.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.25 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_at = event.position()
        self._pressed_at = event.position() if event.button() == Qt.MouseButton.LeftButton else None
        # A picture that is zoomed in needs the plain drag for panning.
        marks = self.offers_regions and len(self.images) == 1 and (self.zoom <= 1 or event.modifiers())
        self._region_from = self._pressed_at if marks else None

    def mark_region(self, region: Crop | None) -> None:
        self.region = region
        self.update()
        self.region_changed.emit()

    def _drag_region(self, start: QPointF, end: QPointF) -> None:
        whole = self.target(0)
        part = QRectF(start, end).normalized().intersected(whole).translated(-whole.topLeft())
        width, height = whole.width(), whole.height()
        region = (
            part.left() / width,
            part.top() / height,
            min(part.right() / width, 1),
            min(part.bottom() / height, 1),
        )
        self.mark_region(region if min(part.width(), part.height()) >= SMALLEST_REGION else None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._last_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._region_from is not None and self.images:
            self._drag_region(self._region_from, event.position())
        else:
            self.pan(event.position() - self._last_at)
        self._last_at = event.position()
        if (
            self._pressed_at
            and (self._last_at - self._pressed_at).manhattanLength() > QApplication.startDragDistance()
        ):
            self._pressed_at = None

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed_at, self._region_from = self._pressed_at, None, None
        if pressed and (index := self._index_at(pressed)) is not None:
            self.clicked.emit(index)

    def toggle_actual_size_at_pointer(self) -> None:
        self.toggle_actual_size(self._last_at)

    def request_for(self, image: Candidate) -> Request:
        needed = min(
            max(image.width, image.height),
            max(self.width(), self.height()) * self.zoom * self.devicePixelRatioF(),
        )
        return Request.of(image, next((side for side in FIT_SIDES if side >= needed), FULL_SIDE))

    @property
    def all_shown(self) -> bool:
        return all(self._pictures.get(self.request_for(image)) for image in self.images)

    def paintEvent(self, event: QPaintEvent) -> None:
        c, requests = colours(), [self.request_for(image) for image in self.images]
        self._pictures.want("large", requests, urgency=-1)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), c.surround)
            for index, request in enumerate(requests):
                cell, target = self._cells()[index], self.target(index)
                shown = cell.intersected(target)
                painter.setClipRect(cell)
                # Far in, square pixels tell more than a blur.
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.scale < 3)
                if picture := self._pictures.get(request):
                    painter.drawImage(target, picture)
                    self.painted.emit(self.images[index])
                if self.region:
                    _paint_region(painter, target, self.region)
                painter.setClipping(False)
                painter.setFont(small_font(bold=self._accented[index]))
                if failure := self._pictures.failure(request):
                    painter.setPen(c.muted)
                    painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, f"Cannot be shown: {failure}")
                if self._accented[index] or (index == self._active and len(requests) > 1):
                    painter.setPen(
                        QPen(c.accent if self._accented[index] else c.text, 3 if index == self._active else 1)
                    )
                    painter.drawRect(shown.adjusted(-2, -2, 2, 2))
                painter.setPen(
                    c.accent if self._accented[index] else c.text if index == self._active else c.muted
                )
                text = painter.fontMetrics().elidedText(
                    self._captions[index], Qt.TextElideMode.ElideMiddle, int(cell.width())
                )
                painter.drawText(
                    QRectF(cell.left(), shown.bottom() + 2, cell.width(), scaled(CAPTION)),
                    Qt.AlignmentFlag.AlignCenter,
                    text,
                )


def _paint_region(painter: QPainter, whole: QRectF, region: Crop) -> None:
    left, top, right, bottom = region
    width, height = whole.width(), whole.height()
    part = whole.adjusted(left * width, top * height, (right - 1) * width, (bottom - 1) * height)
    outside = QPainterPath()
    outside.addRect(whole)
    outside.addRect(part)
    painter.fillPath(outside, QColor(0, 0, 0, 130))
    painter.setPen(QPen(colours().fill, 2))
    painter.drawRect(part)
