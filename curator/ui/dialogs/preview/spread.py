"""Two facing pages."""

from collections.abc import Mapping

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from curator.book.candidate import crop_box, is_mirrored
from curator.project import PrintedPicture, Proof
from curator.ui.pictures import Pictures, Request, fitted
from curator.ui.theme import colours

_SURROUND = 18
_WHEEL_STEP = 120
_EMPTY_FRAME, _SPINE = QColor("#dddddd"), QColor(0, 0, 0, 60)


class Spread(QWidget):
    """Typst draws the words, and the pictures are painted beneath them from thumbnails."""

    clicked = Signal(object)  # a PrintedPicture, or None
    menu_requested = Signal(object, QPoint)
    turned = Signal(int)
    resized = Signal()

    def __init__(self, pictures: Pictures) -> None:
        super().__init__(accessibleName="Facing pages")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(360, 260)
        self._pictures, self._wheel = pictures, 0
        self.proof: Proof | None = None
        self.pages: Mapping[int, QImage] = {}
        self.shown: list[PrintedPicture] = []
        self.selected: tuple[int, int] | None = None
        pictures.arrived.connect(self._arrived)

    def _arrived(self) -> None:
        self.update()

    def show_pages(self, proof: Proof, pages: Mapping[int, QImage]) -> None:
        self.proof, self.pages = proof, pages
        self.shown = [each for each in proof.pictures if each.page in pages]
        self.update()

    def _both_pages(self, proof: Proof) -> QRectF:
        room = QRectF(self.rect()).adjusted(_SURROUND, _SURROUND, -_SURROUND, -_SURROUND)
        return fitted(2 * proof.size[0], proof.size[1], room)

    def ppi_for(self, proof: Proof) -> float:
        return 72 * self._both_pages(proof).height() / proof.size[1] * self.devicePixelRatioF()

    def rect_of(self, page: int, box: tuple[float, float, float, float] | None = None) -> QRectF:
        """Of a page, or of a box on it that is given in points."""
        assert self.proof
        both, (width, height) = self._both_pages(self.proof), self.proof.size
        x, y, box_width, box_height = box or (0, 0, width, height)
        x += width if (page % 2 == 0) != self.proof.is_right_to_left else 0
        scale = both.height() / height
        return QRectF(both.x() + x * scale, both.y() + y * scale, box_width * scale, box_height * scale)

    def _visible(self, picture: PrintedPicture) -> QRectF:
        return self.rect_of(picture.page, picture.visible) & self.rect_of(picture.page)

    def _request(self, picture: PrintedPicture) -> Request:
        left, top, right, bottom = crop_box(picture.candidate.crop)
        whole = self.rect_of(picture.page, picture.whole)
        pixels = max(whole.width() / (right - left), whole.height() / (bottom - top))
        return Request.thumbnail(picture.candidate, pixels * self.devicePixelRatioF())

    def paintEvent(self, event: QPaintEvent) -> None:
        self._pictures.want("spread", map(self._request, self.shown))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours().surround)
            if not self.proof:
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for page in self.pages:
                painter.fillRect(self.rect_of(page), Qt.GlobalColor.white)
            for picture in self.shown:
                self._paint_picture(painter, picture)
            for page, words in self.pages.items():
                painter.drawImage(self.rect_of(page), words)
            both = self._both_pages(self.proof)
            painter.fillRect(QRectF(both.center().x(), both.y(), 1, both.height()), _SPINE)
            painter.setPen(QPen(colours().fill, 3))
            painter.drawRects([self._visible(each) for each in self.shown if each.key == self.selected])

    def _paint_picture(self, painter: QPainter, picture: PrintedPicture) -> None:
        request, visible = self._request(picture), self._visible(picture)
        if not (image := self._pictures.get(request)):
            painter.fillRect(visible, _EMPTY_FRAME)
            painter.setPen(Qt.GlobalColor.black)
            painter.drawText(visible, Qt.AlignmentFlag.AlignCenter, self._pictures.failure(request))
            return
        left, top, right, bottom = crop_box(picture.candidate.crop)
        width, height, whole = image.width(), image.height(), self.rect_of(picture.page, picture.whole)
        painter.save()
        painter.setClipRect(visible)
        if is_mirrored(picture.candidate.crop):
            painter.translate(2 * whole.center().x(), 0)
            painter.scale(-1, 1)
        kept = QRectF(QPointF(left * width, top * height), QPointF(right * width, bottom * height))
        painter.drawImage(whole, image, kept)
        painter.restore()

    def _picture_at(self, point: QPointF) -> PrintedPicture | None:
        return next((each for each in self.shown if self._visible(each).contains(point)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(self._picture_at(event.position()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if picture := self._picture_at(QPointF(event.pos())):
            self.menu_requested.emit(picture, event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel -= event.angleDelta().y()  # a touchpad sends many small steps
        if steps := int(self._wheel / _WHEEL_STEP):
            self._wheel = 0
            self.turned.emit(steps)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()
