"""Rows of labelled bars that glide to new values."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEasingCurve, QEvent, QPointF, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QFontMetrics, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from curator.ui.grid.tile_painter import LEFT, RIGHT
from curator.ui.theme import colours, glyph, scaled, small_font
from curator.ui.widgets import plain_tip

ROW, NAMES = 20, 150


class Bar(NamedTuple):
    name: str
    value: float
    figure: str
    note: str = ""
    interval: tuple[float, float] | None = None
    icon: str = ""
    faded: bool = False
    tip: str = ""


class Bars(QWidget):
    """Columns: name, bar, figure, note. With `figure_first`, the figure comes before the bar."""

    clicked = Signal(int, object)  # a row, and the global position

    def __init__(
        self,
        name: str,
        *,
        accent: bool = False,
        figure_first: bool = False,
        figure: str = "0.00",
        note: str = "",
    ) -> None:
        """`figure` and `note` are the widest that are likely, so that the bars keep their length."""
        super().__init__(accessibleName=name)
        self._widest_figure, self._widest_note = figure, note
        self.bars: Sequence[Bar] = ()
        self._accent, self._figure_first = accent, figure_first
        self._from: list[float] = []
        self._to: list[float] = []  # the axis' two ends, then each value
        self._glide = QVariantAnimation(self, duration=260, startValue=0.0, endValue=1.0)
        self._glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._glide.valueChanged.connect(lambda: self.update())

    def show_bars(self, bars: Sequence[Bar], least: float, greatest: float, *, glide: bool = True) -> None:
        """The axis covers `least` to `greatest` and may double: one huge bar must not flatten the rest."""
        values = [min(bar.value, 2 * greatest) if math.isfinite(bar.value) else 0.0 for bar in bars]
        target = [min(least, *values), max(greatest, *values), *values] if bars else []
        if target != self._to:
            self._from = self._now() if glide and len(target) == len(self._to) else target
            self._to = target
            self._glide.stop()
            if self._from is not target:
                self._glide.start()
        self.bars = bars
        self.setFixedHeight(scaled(ROW) * len(bars))
        self.setAccessibleDescription("; ".join(f"{bar.name} {bar.figure} {bar.note}" for bar in bars))
        self.update()

    def _now(self) -> list[float]:
        share = self._glide.currentValue() if self._glide.state() == QVariantAnimation.State.Running else 1
        return [start + (end - start) * share for start, end in zip(self._from, self._to, strict=True)]

    def _row_at(self, y: float) -> int | None:
        return int(y // scaled(ROW)) if 0 <= y < scaled(ROW) * len(self.bars) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self._row_at(event.position().y())) is not None:
            self.clicked.emit(index, event.globalPosition().toPoint())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self._row_at(event.y())) is not None:
            QToolTip.showText(
                event.globalPos(), plain_tip(self.bars[index].tip or self.bars[index].name), self
            )
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.bars:
            return
        c, (least, greatest, *values) = colours(), self._now()
        metrics, height = QFontMetrics(small_font()), scaled(ROW)
        names = min(scaled(NAMES), int(self.width() * 0.4))
        figure = 6 + max(
            map(metrics.horizontalAdvance, (self._widest_figure, *(bar.figure for bar in self.bars)))
        )
        note = metrics.horizontalAdvance(self._widest_note) + 6 if self._widest_note else 0
        left = names + 6 + (figure + 2 if self._figure_first else 0)
        span = self.width() - names - figure - note - 10
        figure_at = names if self._figure_first else left + span

        def x_of(value: float) -> float:
            return left + span * (min(max(value, least), greatest) - least) / (greatest - least)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(small_font())
            painter.fillRect(QRectF(round(x_of(0)), 2, 1, self.height() - 4), c.line)
            for index, (bar, value) in enumerate(zip(self.bars, values, strict=True)):
                top, middle = index * height, index * height + height / 2
                painter.setPen(c.faint if bar.faded else c.text)
                name = painter.fontMetrics().elidedText(bar.name, Qt.TextElideMode.ElideRight, names)
                painter.drawText(QRectF(0, top, names, height), LEFT, name)
                painter.drawText(QRectF(figure_at, top, figure, height), RIGHT, bar.figure)
                painter.setPen(c.muted)
                painter.drawText(QRectF(self.width() - note, top, note, height), RIGHT, bar.note)
                if bar.icon:
                    painter.drawPixmap(
                        self.width() - 14,
                        round(middle) - 7,
                        glyph(bar.icon, c.muted, 14, self.devicePixelRatioF()),
                    )
                painter.setPen(Qt.PenStyle.NoPen)
                if bar.interval and all(map(math.isfinite, bar.interval)):
                    painter.setBrush(c.hover)
                    ends = (
                        QPointF(x_of(bar.interval[0]), middle - 7),
                        QPointF(x_of(bar.interval[1]), middle + 7),
                    )
                    painter.drawRoundedRect(QRectF(*ends), 3, 3)
                painter.setBrush(c.fill if self._accent and value > 0 else c.muted if value > 0 else c.faint)
                ends = QPointF(x_of(0), middle - 3.5), QPointF(x_of(value), middle + 3.5)
                painter.drawRoundedRect(QRectF(*ends).normalized(), 2, 2)
