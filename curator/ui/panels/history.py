"""How the weights have moved, pick by pick, and which categories seem not to be needed."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from curator.book.wording import counted
from curator.ranking.history import WeightHistory
from curator.ui.grid.tile_painter import LEFT, RIGHT
from curator.ui.panels.section import Section
from curator.ui.theme import colours, scaled, small_font
from curator.ui.widgets import column, label

LINE, AXIS, NAMES = 13, 24, 112


class HistoryPlot(QWidget):
    """Each line is named at its end, so none is told by colour. The heaviest is drawn in the accent."""

    def __init__(self) -> None:
        super().__init__(accessibleName="History of the category weights")
        self._names: Sequence[str] = ()
        self.history: WeightHistory | None = None
        self.hide()

    def show_history(self, names: Sequence[str], history: WeightHistory) -> None:
        self._names, self.history = names, history
        self.setFixedHeight(max(130, scaled(LINE) * len(self._names) + 24))
        self.setVisible(len(history.picks) > 1)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.history is None:
            return
        # Only the categories: Story match and Look are on another scale.
        c, picks, weights = colours(), self.history.picks, self.history.weights[:, : len(self._names)]
        area = QRectF(AXIS, 7, self.width() - AXIS - scaled(NAMES) - 12, self.height() - 27)
        least, greatest = min(0.0, weights.min()), max(2.0, weights.max())
        xs = area.left() + area.width() * picks / picks[-1]

        def y_of(weight: float) -> float:
            return float(area.bottom() - area.height() * (weight - least) / (greatest - least))

        font = small_font()
        font.setPixelSize(scaled(11))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font)
            painter.setPen(c.muted)
            for tick in range(int(least), int(greatest) + 1, max(1, int((greatest - least) / 4))):
                painter.fillRect(QRectF(area.left(), round(y_of(tick)), area.width(), 1), c.line)
                painter.drawText(QRectF(0, y_of(tick) - 8, AXIS - 6, 16), RIGHT, str(tick))
            below = QRectF(area.left(), area.bottom() + 4, area.width(), 16)
            painter.drawText(below, LEFT, "0")
            painter.drawText(below, RIGHT, counted(int(picks[-1]), "pick"))
            order = np.argsort(-weights[-1], kind="stable")
            for place, line in reversed(list(enumerate(order))):
                name_y = area.top() + area.height() * place / max(1, len(order) - 1)
                points = [QPointF(x, y_of(weight)) for x, weight in zip(xs, weights[:, line], strict=True)]
                painter.setPen(QPen(c.faint if place else c.accent, 1 if place else 2))
                painter.drawPolyline(points)
                painter.setPen(QPen(c.faint, 1, Qt.PenStyle.DotLine))
                painter.drawLine(points[-1], QPointF(area.right() + 12, name_y))
                painter.setPen(c.muted if place else c.accent)
                name = painter.fontMetrics().elidedText(
                    self._names[line], Qt.TextElideMode.ElideRight, scaled(NAMES) - 3
                )
                painter.drawText(QRectF(area.right() + 15, name_y - 16, scaled(NAMES), 32), LEFT, name)


class HistorySection(Section):
    def __init__(self) -> None:
        self.plot, self.advice = HistoryPlot(), label(role="small", wrap=True)
        super().__init__("History and advice", column(self.plot, self.advice, spacing=6))

    def show_advice(self, advice: Sequence[str] | None) -> None:
        if advice is None:
            self.advice.setText("After ten picks, Curator suggests categories that you could drop.")
        elif advice:
            self.advice.setText(
                "\n\n".join(
                    [
                        "These could be dropped, one at a time, in the rubric editor:",
                        *advice,
                    ]
                )
            )
        else:
            self.advice.setText("No category can be dropped without a loss on held-out paragraphs.")
