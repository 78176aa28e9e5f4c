"""The story, set like a book page, with the winners after their paragraphs.

Only what is on screen is laid out, so a long novel costs no more than a short tale.
"""

from collections.abc import Iterator

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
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
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QMenu

from curator.book.candidate import Candidate, crop_box, is_mirrored
from curator.book.story import BookParagraph, Role
from curator.book.wording import counted
from curator.project import matches
from curator.ui.dialogs.structure import StructureDialog
from curator.ui.grid.grid import DRAG_FORMAT
from curator.ui.pictures import Pictures, Request
from curator.ui.session import Session
from curator.ui.story_layout import COMMENT_INSET, LONGEST_SHOWN, MARGIN, Setting, Stretch, lay_out
from curator.ui.story_selection import Place, Selection
from curator.ui.theme import colours, small_font
from curator.ui.widgets import set_up

SCROLL_MS = 30  # while a selection is dragged past an edge


def _paint_comment(painter: QPainter, setting: Setting, card: QRectF) -> None:
    painter.setPen(colours().line)
    painter.setBrush(colours().raised)
    painter.drawRoundedRect(card, 6, 6)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(colours().text)
    setting.layout.draw(painter, card.topLeft() + QPointF(COMMENT_INSET, COMMENT_INSET / 2 + 1))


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
        self._requests: list[Request] = []  # for the pictures that were last painted
        self.search_text = ""
        self._selection: Selection | None = None
        self._selected_in = session.book.layout
        self._pressed_at: QPointF | None = None  # until the pointer has moved enough to select
        self._pointer = QPointF()
        self._edge_timer = QTimer(self, interval=SCROLL_MS)
        self._edge_timer.timeout.connect(self._extend_selection)
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)
        self.verticalScrollBar().actionTriggered.connect(self._scroll_bar_used)
        session.moved.connect(self.show_current)
        session.overview_changed.connect(self._redraw)
        pictures.arrived.connect(self._picture_arrived)

    def _redraw(self) -> None:
        self.viewport().update()

    def _picture_arrived(self, content_id: str) -> None:
        if any(each.content_id == content_id for each in self._requests):
            self._redraw()

    def has_all_pictures(self) -> bool:
        return all(map(self._pictures.has, self._requests))

    def _block(self, index: int) -> Stretch:
        book, width = self._session.book, max(60, self.viewport().width() - 2 * MARGIN)
        paragraph = book.paragraphs[index]
        winners = self._session.overview.winners.get(paragraph.id, [])
        return lay_out(paragraph, book.surroundings, winners, book.comments.get(paragraph.id, ()), width)

    def _visible_blocks(self) -> Iterator[tuple[float, Stretch]]:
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
        if self._selected_in != self._session.book.layout:  # its places may be other text now
            self._selection, self._selected_in = None, self._session.book.layout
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

    def _text_at(self, point: QPointF) -> tuple[Place, str]:
        """The nearest place in what is shown, and the text that it is in."""
        blocks = list(self._visible_blocks())
        top, block = next((each for each in blocks if point.y() < each[0] + each[1].height), blocks[-1])
        index = max(0, sum(text.top <= point.y() - top for text in block.texts) - 1)
        _, setting, start = block.texts[index]
        return Place(
            block.paragraph.number, index, setting.offset_at(point - QPointF(MARGIN, top + start))
        ), setting.text

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        place = self._text_at(event.position())[0]
        if self._selection and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._selection = self._selection._replace(cursor=place)
        else:
            self._selection, self._pressed_at = Selection(place, place), event.position()
        self._redraw()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer, start = event.position(), self._pressed_at
        is_still = (
            start is not None and (self._pointer - start).manhattanLength() < QApplication.startDragDistance()
        )
        if event.buttons() & Qt.MouseButton.LeftButton and not is_still:
            self._pressed_at = None
            self._edge_timer.start()
            self._extend_selection()

    def _extend_selection(self) -> None:
        y = self._pointer.y()
        if beyond := max(0, -y) - max(0, y - self.viewport().height()):
            self.scroll_by(beyond / 2)
        if self._selection and (cursor := self._text_at(self._pointer)[0]) != self._selection.cursor:
            self._selection = self._selection._replace(cursor=cursor)
            self._redraw()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._edge_timer.stop()
        start, self._pressed_at = self._pressed_at, None
        if start is not None and (paragraph := self.paragraph_at(start.y())):
            top, first = next(self._visible_blocks())
            self._session.go_to(paragraph.number)
            self._place(first.paragraph.number - 1, top)  # the text stays under the pointer

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._selection = Selection.of_word(*self._text_at(event.position()))
        self._redraw()

    def selected_text(self) -> str:
        return self._selection.text(self._session.book) if self._selection else ""

    def copy(self, paragraph: BookParagraph | None = None) -> None:
        """The selection, or else a whole paragraph: by default the present one."""
        selected, paragraph = self.selected_text(), paragraph or self._session.paragraph
        QApplication.clipboard().setText(selected or paragraph.text)
        self._session.said.emit(
            "Copied the selected text." if selected else f"Copied paragraph {paragraph.number}."
        )

    def edit_structure(self, paragraph: BookParagraph | None = None) -> None:
        StructureDialog(self, self._session, (paragraph or self._session.paragraph).number).open()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, paragraph = QMenu(self), self.paragraph_at(event.pos().y())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy" if self.selected_text() else "Copy the paragraph", lambda: self.copy(paragraph))
        menu.addAction("Make it a heading, or leave it out…", lambda: self.edit_structure(paragraph))
        menu.popup(event.globalPos())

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

    def _highlights(self, number: int, index: int, setting: Setting) -> list[QTextLayout.FormatRange]:
        look = QTextCharFormat()
        look.setBackground(colours().fill)
        look.setForeground(colours().on_fill)
        selected = self._selection and self._selection.span_in(number, index, setting.text)
        spans = [selected] if selected else matches(setting.text[:LONGEST_SHOWN], self.search_text)
        return [setting.highlight(span, look) for span in spans]

    def paintEvent(self, event: QPaintEvent) -> None:
        c, width, requests = colours(), self.viewport().width(), []
        with QPainter(self.viewport()) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.fillRect(event.rect(), c.page)
            for top, block in self._visible_blocks():
                paragraph, start = block.paragraph, top + block.caption.top()
                current = paragraph.id == self._session.paragraph.id
                body = QRectF(8, start - 2, width - 12, block.bottom - block.caption.top() + 8)
                if current:
                    painter.fillRect(QRectF(8, body.top() + 4, 3, body.height() - 6), c.accent)
                if paragraph.id == self._drop_target:
                    painter.setPen(QPen(c.accent, 2, Qt.PenStyle.DashLine))
                    painter.drawRoundedRect(body, 5, 5)
                painter.setPen(c.accent if current else c.faint)
                painter.setFont(small_font())
                caption = block.caption.translated(0, top)
                painter.drawText(caption, Qt.AlignmentFlag.AlignVCenter, self._note(paragraph))
                for index, (role, setting, y) in enumerate(block.texts):
                    highlights = self._highlights(paragraph.number, index, setting)
                    painter.setPen(c.muted if role in (Role.FOOTNOTE, Role.BREAK) else c.text)
                    painter.setOpacity(1 if current or highlights or role is not Role.PARAGRAPH else 0.58)
                    setting.layout.draw(painter, QPointF(MARGIN, top + y), highlights)
                painter.setOpacity(1)
                for winner, rect in block.pictures:
                    requests.append(self._paint_picture(painter, winner, rect.translated(0, top)))
                for setting, card in block.comments:
                    _paint_comment(painter, setting, card.translated(0, top))
        self._requests = requests
        self._pictures.want("story", requests, urgency=1)

    def _paint_picture(self, painter: QPainter, winner: Candidate, rect: QRectF) -> Request:
        left, top, right, bottom = crop_box(winner.crop)
        side = max(rect.width() / (right - left), rect.height() / (bottom - top))
        request = Request.thumbnail(winner, side * self.devicePixelRatioF())
        if picture := self._pictures.get(request):
            w, h = picture.width(), picture.height()
            painter.save()
            if is_mirrored(winner.crop):
                painter.translate(2 * rect.center().x(), 0)
                painter.scale(-1, 1)
            source = QRectF(left * w, top * h, (right - left) * w, (bottom - top) * h)
            painter.drawImage(rect, picture, source)
            painter.restore()
        else:
            painter.fillRect(rect, colours().surround)
        return request
