"""Small builders that keep users' text plain and give every control a name."""

import html
from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from curator.ui.theme import icon, scaled

W = TypeVar("W", bound=QWidget)
STRETCH = None
Item = QWidget | QLayout | int | None  # an int is a gap


def set_up(widget: W, /, **properties: object) -> W:
    """Set Qt properties by name. Constructors can too, but PySide's type stubs know only a few."""
    for name, value in properties.items():
        getattr(widget, f"set{name[0].upper()}{name[1:]}")(value)
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


class ElidedLabel(QLabel):
    """One line that gives way, rather than making the window wider."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


def plain_tip(text: str) -> str:
    """Qt takes a tooltip for HTML if it looks like it, so make sure of what it says."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ")


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    made = set_up(QPushButton(text), autoDefault=False, focusPolicy=Qt.FocusPolicy.TabFocus)
    made.setProperty("role", role)
    made.clicked.connect(lambda: clicked())
    return made


class IconButton(QToolButton):
    def __init__(self, icon_name: str, name: str, clicked: Callable[[], object] | None = None) -> None:
        super().__init__()
        set_up(self, focusPolicy=Qt.FocusPolicy.TabFocus, toolTip=name, accessibleName=name)
        self.setIconSize(QSize(scaled(17), scaled(17)))
        self.show_icon(icon_name)
        if clicked:
            self.clicked.connect(lambda: clicked())

    def show_icon(self, name: str) -> None:
        self._icon_name = name
        self.setIcon(icon(name))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and not self.icon().isNull():
            self.show_icon(self._icon_name)
        super().changeEvent(event)


def choice_box(name: str, chosen: Callable[[str], object] | None = None) -> QComboBox:
    box = set_up(
        QComboBox(),
        accessibleName=name,
        toolTip=name,
        focusPolicy=Qt.FocusPolicy.TabFocus,
        maxVisibleItems=20,
    )
    if chosen:
        box.activated.connect(lambda: chosen(box.currentData()))
    return box


def fill_choices(box: QComboBox, choices: Iterable[tuple[str, str]], current: str) -> None:
    """`choices` are (value, text)."""
    wanted = list(choices)
    with QSignalBlocker(box):
        if wanted != [(box.itemData(i), box.itemText(i)) for i in range(box.count())]:
            box.clear()
            for value, text in wanted:
                box.addItem(text, value)
        box.setCurrentIndex(max(0, box.findData(current)))


class Meter(QProgressBar):
    def __init__(self, name: str) -> None:
        super().__init__()
        set_up(self, textVisible=False, accessibleName=name)
        self.hide()

    def show_progress(self, done: int, total: int) -> None:
        """With no total it shows only that work goes on. Bytes overflow Qt's int, hence thousandths."""
        self.setRange(0, 1000 if total else 0)
        self.setValue(1000 * done // total if total else 0)
        self.show()


def _fill(layout: QBoxLayout, items: Iterable[Item], spacing: int, margins: tuple[int, int]) -> None:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins, *margins)
    for item in items:
        if item is STRETCH:
            layout.addStretch()
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(
                item, stretch=int(isinstance(item, ElidedLabel) and isinstance(layout, QHBoxLayout))
            )


def row(*items: Item, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QHBoxLayout:
    _fill(layout := QHBoxLayout(), items, spacing, margins)
    return layout


def column(*items: Item, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), items, spacing, margins)
    return layout


def framed(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def scrolling(layout: QLayout, name: str) -> QScrollArea:
    return set_up(
        QScrollArea(),
        widgetResizable=True,
        frameShape=QFrame.Shape.NoFrame,
        accessibleName=name,
        widget=framed(layout),
    )


def top_bar(*items: Item) -> QFrame:
    frame = framed(row(*items, spacing=6, margins=(10, 0)), "bar")
    frame.setFixedHeight(max(40, scaled(46)))
    return frame


def tell(
    parent: QWidget | None, text: str, buttons: QMessageBox.StandardButton = QMessageBox.StandardButton.Ok
) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Curator", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def ask(parent: QWidget, text: str, action: str, agreed: Callable[[], object]) -> None:
    box = tell(parent, text, buttons=QMessageBox.StandardButton.Cancel)
    box.addButton(action, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: agreed())
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
