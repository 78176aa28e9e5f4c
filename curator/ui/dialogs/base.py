"""What the dialogs share."""

import threading
from collections.abc import Callable
from functools import cached_property

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLayout,
    QPushButton,
    QWidget,
)

from curator.book.candidate import Candidate
from curator.ui.pictures import Pictures, Request, fitted
from curator.ui.scheduler import Scheduler
from curator.ui.theme import colours
from curator.ui.widgets import Item, button, column, label, set_up

CLOSING_PATIENCE_SECONDS = 0.03


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        set_up(self, windowTitle=title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.problem = label(role="problem", wrap=True)
        self.problem.hide()
        self.buttons = QDialogButtonBox()
        self._default: QPushButton | None = None

    @cached_property
    def scheduler(self) -> Scheduler:
        """For slow work. Its errors show in the dialog, and closing the dialog abandons keyed work."""
        scheduler = Scheduler("dialog", self.show_problem)
        self.finished.connect(lambda: scheduler.close(CLOSING_PATIENCE_SECONDS, finish=False))
        return scheduler

    def show_problem(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def add_primary(self, text: str, clicked: Callable[[], object], *, on_enter: bool = True) -> QPushButton:
        made = button(text, clicked, "primary")
        self.buttons.addButton(made, QDialogButtonBox.ButtonRole.AcceptRole)
        self._default = made if on_enter else None
        return made

    def lay_out(self, *items: Item, dismiss: str = "Cancel", grows: int | None = None) -> None:
        dismissing = button(dismiss, self.reject)
        self.buttons.addButton(dismissing, QDialogButtonBox.ButtonRole.RejectRole)
        layout = column(*items, self.problem, 4, self.buttons, spacing=10, margins=(18, 16))
        if grows is not None:
            layout.setStretch(grows, 1)
        self.setLayout(layout)
        for each in self.findChildren(QAbstractButton):  # so that a click also ends any edit under way
            each.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        if self._default:  # Qt honours this only once the button is in the dialog
            dismissing.setAutoDefault(True)
            self._default.setDefault(True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # A button box promotes a default of its own, and Enter at the end of a cell would press it.
        if self._default or event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        room = self.screen().availableGeometry().size() - QSize(20, 40)
        self.resize(self.size().boundedTo(room))
        super().showEvent(event)


def wait_for_abandoned_work(seconds: float) -> None:
    """Before the book closes: a cancelled export still has its scratch files to remove."""
    for thread in threading.enumerate():
        if thread.name == "curator-dialog":
            thread.join(seconds)


def form(*rows: tuple[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in rows:
        if isinstance(field, QWidget) and not field.accessibleName():
            field.setAccessibleName(name)
        layout.addRow(set_up(label(name), minimumWidth=70), field)
    return layout


class Thumbnail(QWidget):
    def __init__(self, pictures: Pictures, image: Candidate, width: int, height: int) -> None:
        super().__init__(accessibleName=image.filename)
        self._pictures, self._image = pictures, image
        self.setFixedSize(width, height)
        pictures.arrived.connect(self._arrived)

    def _arrived(self, content_id: str) -> None:
        if content_id == self._image.content_id:
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        request = Request.thumbnail(self._image, max(self.width(), self.height()) * self.devicePixelRatioF())
        self._pictures.want(f"dialog {self._image.content_id}", [request])
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours().surround)
            paint_fitted(painter, self._pictures, request, QRectF(self.rect()))


def paint_fitted(painter: QPainter, pictures: Pictures, request: Request, box: QRectF) -> None:
    if picture := pictures.get(request):
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(fitted(picture.width(), picture.height(), box), picture)
