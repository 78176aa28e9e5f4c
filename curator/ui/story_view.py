"""The story, set like a book page, with the winners after their paragraphs.

Only what is on screen is laid out, so a long novel costs no more than a short tale.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from curator.book.candidate import Candidate
from curator.book.story import BookParagraph, Span
from curator.book.wording import counted
from curator.project import matches
from curator.ui.grid.grid import DRAG_FORMAT
from curator.ui.pictures import Pictures, Request, fitted
from curator.ui.session import Session
from curator.ui.theme import colours, small_font, story_font
from curator.ui.widgets import set_up

MARGIN, SPACE, NOTE = 22, 14, 20
TEXT_PIXELS, HEADING_PIXELS, LEADING = 17, 22, 1.42
LONGEST_SHOWN = 6000  # characters of one paragraph; laying out more would stall the window


@lru_cache(maxsize=200)
def _typeset(text: str, italics: tuple[Span, ...], width: int, pixels: int) -> tuple[QTextLayout, float]:
    if len(text) > LONGEST_SHOWN:
        text = f"{text[:LONGEST_SHOWN]} […]"
    layout = QTextLayout(text.replace("\n", "\u2028"), story_font(pixels))
    option, slanted = QTextOption(), QTextCharFormat()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)
    slanted.setFontItalic(True)
    layout.setFormats([_range(text, span, slanted) for span in italics if span[0] < len(text)])
    height = 0.0
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, height))
        height += round(pixels * LEADING)
    layout.endLayout()
    return layout, height


def _range(text: str, span: Span, style: QTextCharFormat) -> QTextLayout.FormatRange:
    start, end = (len(text[:edge].encode("utf-16-le")) // 2 for edge in span)  # Qt counts UTF-16 units
    styled = QTextLayout.FormatRange()
    styled.start, styled.length, styled.format = start, end - start, style
    return styled


@dataclass
class _Block:
    """One paragraph's parts, each with its distance from the block's top."""

    paragraph: BookParagraph
    heading: QTextLayout | None
    note_at: float
    text: QTextLayout
    pictures: list[tuple[Candidate, QRectF]]
    height: float


class StoryView(QAbstractScrollArea):
    dropped = Signal(int, bool)  # a paragraph's id, and whether to copy rather than move

    def __init__(self, session: Session, pictures: Pictures) -> None:
        super().__init__()
        set_up(self, frameShape=QFrame.Shape.NoFrame, accessibleName="Story", acceptDrops=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._session, self._pictures = session, pictures
        self._anchor, self._anchor_y = 0, 0.0  # a paragraph's index, and where its block's top is
        self._drop_target: int | None = None
        self._shown_ids: set[str] = set()
        self.search_text = ""
        self.verticalScrollBar().actionTriggered.connect(self._scroll_bar_used)
        session.moved.connect(self.show_current)
        session.overview_changed.connect(self._redraw)
        pictures.arrived.connect(self._picture_arrived)

    def _redraw(self) -> None:
        self.viewport().update()

    def _picture_arrived(self, content_id: str) -> None:
        if content_id in self._shown_ids:
            self._redraw()

    def _block(self, index: int) -> _Block:
        book, width = self._session.book, max(60, self.viewport().width() - 2 * MARGIN)
        paragraph, heading, y = book.paragraphs[index], None, float(SPACE)
        if index == 0 or book.paragraphs[index - 1].chapter != paragraph.chapter:
            title = next((each.title for each in book.chapters if each.number == paragraph.chapter), "")
            if title:
                heading, height = _typeset(title, (), width, HEADING_PIXELS)
                y += height + SPACE
        note_at = y
        text, height = _typeset(paragraph.text, paragraph.italics, width, TEXT_PIXELS)
        y += NOTE + height
        pictures = []
        for winner in self._session.overview.winners.get(paragraph.id, []):
            left, top, right, bottom = winner.crop or (0, 0, 1, 1)
            shape = winner.width * (right - left) / (winner.height * (bottom - top))
            box = QRectF(MARGIN, y + 10, width, min(width * 0.8, width / shape))
            pictures.append((winner, fitted(shape, 1, box)))
            y = box.bottom()
        return _Block(paragraph, heading, note_at, text, pictures, y + 4)

    def _visible_blocks(self) -> Iterator[tuple[float, _Block]]:
        count = len(self._session.book.paragraphs)
        index, y = min(self._anchor, count - 1), self._anchor_y
        while y > 0 and index > 0:
            index -= 1
            y -= self._block(index).height
        y = min(y, 0)
        while y < self.viewport().height() and index < count:
            block = self._block(index)
            if y + block.height > 0:
                yield y, block
            index, y = index + 1, y + block.height

    def show_current(self) -> None:
        paragraph, room = self._session.paragraph, self.viewport().height()
        spare = room - self._block(paragraph.number - 1).height
        self._place(paragraph.number - 1, max(0, min(room * 0.3, spare / 2)))
        self.setAccessibleDescription(paragraph.text)

    def _place(self, index: int, y: float) -> None:
        self._anchor, self._anchor_y = index, y
        self.verticalScrollBar().setRange(0, len(self._session.book.paragraphs) - 1)
        self.verticalScrollBar().setPageStep(3)
        self.verticalScrollBar().setValue(index)
        self._redraw()

    def _scroll_bar_used(self) -> None:
        self._place(self.verticalScrollBar().sliderPosition(), 0)

    def scroll_by(self, pixels: float) -> None:
        y, block = next(self._visible_blocks())
        index, y, last = block.paragraph.number - 1, y + pixels, len(self._session.book.paragraphs) - 1
        while index < last and y + self._block(index).height <= 0:
            index, y = index + 1, y + self._block(index).height
        if index == last:
            y = max(y, min(0, self.viewport().height() / 2 - self._block(last).height))
        self._place(index, y)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scroll_by(event.pixelDelta().y() or event.angleDelta().y() * 0.7)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_current()

    def paragraph_at(self, y: float) -> BookParagraph | None:
        return next(
            (block.paragraph for top, block in self._visible_blocks() if y < top + block.height), None
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (
            paragraph := self.paragraph_at(event.position().y())
        ):
            top, first = next(self._visible_blocks())
            self._session.go_to(paragraph.number)
            self._place(first.paragraph.number - 1, top)  # the text stays under the pointer

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.show_current()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasFormat(DRAG_FORMAT))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        y = event.position().y()
        self.scroll_by(max(0, 40 - y) - max(0, y - self.viewport().height() + 40))
        paragraph = self.paragraph_at(y)
        self._drop_target = paragraph.id if paragraph else None
        event.setAccepted(paragraph is not None)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._drop_target = None
        self._redraw()

    def dropEvent(self, event: QDropEvent) -> None:
        if self._drop_target:
            self.dropped.emit(self._drop_target, event.proposedAction() == Qt.DropAction.CopyAction)
            event.acceptProposedAction()
        self.dragLeaveEvent(QDragLeaveEvent())

    def _note(self, paragraph: BookParagraph) -> str:
        count = self._session.overview.counts.get(paragraph.id)
        parts = [f"¶ {paragraph.number}", count and counted(count, "candidate"), paragraph.status]
        return " · ".join(
            part
            for part in [*parts, not paragraph.trains and "not trained on"]
            if isinstance(part, str) and part
        )

    def _highlights(self, text: str) -> list[QTextLayout.FormatRange]:
        style = QTextCharFormat()
        style.setBackground(colours().fill)
        style.setForeground(colours().on_fill)
        return [_range(text, span, style) for span in matches(text, self.search_text)]

    def paintEvent(self, event: QPaintEvent) -> None:
        c, width, requests = colours(), self.viewport().width(), []
        with QPainter(self.viewport()) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.fillRect(event.rect(), c.page)
            for top, block in self._visible_blocks():
                paragraph, start = block.paragraph, top + block.note_at
                current = paragraph.id == self._session.paragraph.id
                body = QRectF(8, start - 2, width - 12, block.height - block.note_at + 4)
                if current:
                    painter.fillRect(QRectF(8, body.top() + 4, 3, body.height() - 6), c.accent)
                if paragraph.id == self._drop_target:
                    painter.setPen(QPen(c.accent, 2, Qt.PenStyle.DashLine))
                    painter.drawRoundedRect(body, 5, 5)
                painter.setPen(c.text)
                if block.heading:
                    block.heading.draw(painter, QPointF(MARGIN, top + SPACE))
                painter.setPen(c.accent if current else c.faint)
                painter.setFont(small_font())
                painter.drawText(
                    QRectF(MARGIN, start, width, NOTE), Qt.AlignmentFlag.AlignVCenter, self._note(paragraph)
                )
                painter.setPen(c.text)
                painter.setOpacity(1 if current else 0.58)
                block.text.draw(
                    painter, QPointF(MARGIN, start + NOTE), self._highlights(paragraph.text[:LONGEST_SHOWN])
                )
                painter.setOpacity(1)
                for winner, rect in block.pictures:
                    requests.append(self._paint_picture(painter, winner, rect.translated(0, top)))
        self._shown_ids = {request.content_id for request in requests}
        self._pictures.want("story", requests, urgency=1)

    def _paint_picture(self, painter: QPainter, winner: Candidate, rect: QRectF) -> Request:
        left, top, right, bottom = winner.crop or (0, 0, 1, 1)
        side = max(rect.width() / (right - left), rect.height() / (bottom - top))
        request = Request.thumbnail(winner, side * self.devicePixelRatioF())
        if picture := self._pictures.get(request):
            w, h = picture.width(), picture.height()
            painter.drawImage(
                rect, picture, QRectF(left * w, top * h, (right - left) * w, (bottom - top) * h)
            )
        else:
            painter.fillRect(rect, colours().surround)
        return request
