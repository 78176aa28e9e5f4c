"""Choosing any one of the book's images for the cover."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from curator.book.candidate import Candidate
from curator.book.wording import counted
from curator.project import Snapshot, cover_choices
from curator.ui.dialogs.base import Dialog, paint_fitted
from curator.ui.pictures import Pictures, Request
from curator.ui.theme import colours, scaled
from curator.ui.widgets import label, plain_tip, row, set_up

Index = QModelIndex | QPersistentModelIndex
_TILE = 160


class _Images(QAbstractListModel):
    images: Sequence[Candidate] = ()

    def show(self, images: Sequence[Candidate]) -> None:
        self.beginResetModel()
        self.images = images
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.images)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        name = self.images[index.row()].name
        return {Qt.ItemDataRole.AccessibleTextRole: name, Qt.ItemDataRole.ToolTipRole: plain_tip(name)}.get(
            Qt.ItemDataRole(role)
        )


class _Tiles(QStyledItemDelegate):
    def __init__(self, view: QListView, images: _Images, pictures: Pictures) -> None:
        super().__init__(view)
        self._images, self._pictures = images, pictures

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(scaled(_TILE), scaled(_TILE))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        box = QRectF(option.rect).adjusted(2, 2, -2, -2)
        is_chosen = option.state & QStyle.StateFlag.State_Selected
        painter.fillRect(box, colours().fill if is_chosen else colours().surround)
        paint_fitted(
            painter, self._pictures, _request(self._images.images[index.row()]), box.adjusted(3, 3, -3, -3)
        )


def _request(image: Candidate) -> Request:
    return Request.thumbnail(image, 1.5 * _TILE)


class _Sheet(QListView):
    def __init__(self, pictures: Pictures) -> None:
        super().__init__()
        self._pictures, self.images = pictures, _Images(self)
        set_up(self, accessibleName="Images", model=self.images, uniformItemSizes=True, wrapping=True)
        set_up(self, flow=QListView.Flow.LeftToRight, resizeMode=QListView.ResizeMode.Adjust)
        set_up(
            self, itemDelegate=_Tiles(self, self.images, pictures), layoutMode=QListView.LayoutMode.Batched
        )
        pictures.arrived.connect(self._arrived)

    def _arrived(self) -> None:
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        first, side = max(self.indexAt(self.viewport().rect().topLeft()).row(), 0), scaled(_TILE)
        in_sight = self.images.images[first : first + (self.width() // side) * (self.height() // side + 2)]
        self._pictures.want("image choice", map(_request, in_sight))
        super().paintEvent(event)


class ImageChoiceDialog(Dialog):
    chosen = Signal(object)  # a Candidate

    def __init__(self, parent: QWidget, book: Snapshot, pictures: Pictures) -> None:
        super().__init__(parent, "Choose the cover")
        self._all: list[Candidate] = []
        self.sheet, self._count = _Sheet(pictures), label(role="muted")
        self.filter = set_up(
            QLineEdit(), placeholderText="Part of a file’s or folder’s name", accessibleName="Filter"
        )
        self.filter.textChanged.connect(self._narrow)
        self.use = self.add_primary("Use as the cover", self._choose)
        self.use.setEnabled(False)
        self.sheet.doubleClicked.connect(self._choose)
        self.lay_out(row(self.filter, self._count), self.sheet, grows=1)
        self.resize(scaled(5 * _TILE) + 56, scaled(640))
        self.sheet.setFocus()
        self.scheduler.run(lambda: cover_choices(book), self._listed, key="images")

    def _listed(self, images: list[Candidate]) -> None:
        self._all = images
        self._narrow()

    def _narrow(self) -> None:
        words = self.filter.text().casefold().strip()
        found = [each for each in self._all if words in each.name.casefold()] if words else self._all
        self.sheet.images.show(found)
        self.sheet.setCurrentIndex(self.sheet.images.index(0))
        self.use.setEnabled(bool(found))
        self._count.setText(f"{counted(len(found), 'image')}, the winners first")

    def _choose(self) -> None:
        self.chosen.emit(self.sheet.images.images[self.sheet.currentIndex().row()])
        self.accept()
