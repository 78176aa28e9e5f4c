"""The list of paragraphs in which friends would have another picture. It stays while the grid follows it."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from curator.book.wording import opening
from curator.project import Disagreement, disagreements_of
from curator.ui.dialogs.base import paint_fitted
from curator.ui.grid.tile_painter import LEFT
from curator.ui.pictures import Pictures, Request
from curator.ui.session import Session, View
from curator.ui.theme import colours, scaled, small_font, story_font
from curator.ui.widgets import plain_tip, set_up

LINE, PICTURE, INSET, GAP = 20, 84, 14, 8
NONE_YET = (
    "No friend has chosen another picture than yours.\n\nFile ▸ Ask friends writes a page to send them."
)


def _heading(found: Disagreement) -> str:
    against, voters = len(found.against), len(found.against) + len(found.agreeing)
    return f"¶ {found.paragraph.number:,} · {against} of {voters} {'differs' if against == 1 else 'differ'}"


def _description(found: Disagreement) -> str:
    sides = {"For another": found.against, "With you": found.agreeing}
    return "\n".join([_heading(found), *(f"{side}: {', '.join(who)}" for side, who in sides.items() if who)])


class _Row(QStyledItemDelegate):
    def __init__(self, view: "DisagreementList", pictures: Pictures) -> None:
        super().__init__(view)
        self._view, self._pictures = view, pictures

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(100, 3 * scaled(LINE) + PICTURE + 3 * GAP)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        found, c, area = self._view.found[index.row()], colours(), QRectF(option.rect)

        def write(text: str, box: QRectF) -> None:
            shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
            painter.drawText(box, LEFT, shown)

        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, c.hover)
        painter.fillRect(QRectF(area.left(), area.bottom() - 1, area.width(), 1), c.line)
        line = QRectF(area.left() + INSET, area.top() + GAP, area.width() - 2 * INSET, scaled(LINE))
        painter.setFont(small_font(bold=True))
        painter.setPen(c.accent)
        write(_heading(found), line)
        line.translate(0, line.height())
        painter.setFont(story_font(15))
        painter.setPen(c.text)
        write(opening(found.paragraph.text, 120), line)
        box = QRectF(line.left(), line.bottom() + GAP / 2, (line.width() - GAP) / 2, PICTURE)
        painter.setFont(small_font())
        painter.setPen(c.muted)
        for image, who in ((found.own, ["Your pick", *found.agreeing]), (found.rival, found.for_rival)):
            request = Request.thumbnail(image, box.width() * self._view.devicePixelRatioF())
            self._view.requests.append(request)
            painter.fillRect(box, c.surround)
            paint_fitted(painter, self._pictures, request, box)
            write(", ".join(who), QRectF(box.left(), box.bottom() + 2, box.width(), line.height()))
            box.translate(box.width() + GAP, 0)


class DisagreementList(QListWidget):
    def __init__(self, session: Session, pictures: Pictures) -> None:
        super().__init__()
        set_up(self, accessibleName="Where friends disagree", frameShape=QFrame.Shape.NoFrame)
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setStyleSheet("QListWidget { border: none; }")
        self.setItemDelegate(_Row(self, pictures))
        self._session, self._pictures = session, pictures
        self.found: list[Disagreement] = []
        self.requests: list[Request] = []  # for the rows that were last painted
        for signal in (self.currentRowChanged, self.itemClicked):
            signal.connect(self._lead_there)
        session.overview_changed.connect(self._ask)
        pictures.arrived.connect(self._repaint)

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()
        super().showEvent(event)

    def _repaint(self) -> None:
        self.viewport().update()

    def _ask(self) -> None:
        if self.isVisible():
            book = self._session.book
            self._session.scheduler.run(lambda: disagreements_of(book), self._show, key="find")

    def _show(self, found: list[Disagreement]) -> None:
        scroll, self.found = self.verticalScrollBar().value(), found
        with QSignalBlocker(self):
            self.clear()
            for row, each in enumerate(found):
                self.addItem(_description(each))  # for screen readers
                self.item(row).setToolTip(plain_tip(_description(each)))
                if each.paragraph.id == self._session.paragraph.id:
                    self.setCurrentRow(row)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scroll)

    def _lead_there(self) -> None:
        if self.currentRow() >= 0:
            self._session.go_to(self.found[self.currentRow()].paragraph.number, view=View.PARAGRAPH)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.requests = []
        super().paintEvent(event)
        self._pictures.want("disagreements", self.requests, urgency=1)
        if not self.found:
            with QPainter(self.viewport()) as painter:
                painter.setPen(colours().muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(24, 0, -24, 0), flags, NONE_YET)
