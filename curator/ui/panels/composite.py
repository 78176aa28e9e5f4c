"""The selected image's way from its learned score to its composite."""

import math
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from curator.project import Tile
from curator.ui.grid.tile_painter import LEFT, RIGHT
from curator.ui.panels.scores import signed
from curator.ui.panels.section import Section
from curator.ui.theme import colours, scaled, small_font
from curator.ui.widgets import column, label

STEP, NAMES, FIGURE = 29, 128, 44


class Step(NamedTuple):
    name: str
    detail: str
    start: float
    end: float
    figure: str
    interval: tuple[float, float] | None = None


def steps_of(tile: Tile) -> list[Step]:
    assert tile.ranked
    at, blend, learned = tile.row, tile.ranked.blend, tile.ranked.learned[tile.row]
    figures = tile.ranked.standings
    prior, mean, composite = figures.prior_mean[at], figures.posterior_mean[at], figures.composite[at]
    source = (
        "flat prior"
        if blend.prior == "flat"
        else "nothing known yet"
        if math.isnan(learned)
        else f"learned score {signed(learned)}"
    )
    votes = f"won {figures.selected[at]:.0f} of {figures.shown[at]:.0f}" if figures.shown[at] else "no picks"
    low, high = figures.low[at], figures.high[at]
    steps = [
        Step("Prior", source, 0, prior, f"{prior:.3f}"),
        Step(
            "Posterior mean", f"{votes} · 95%: {low:.2f} to {high:.2f}", 0, mean, f"{mean:.3f}", (low, high)
        ),
    ]
    reached = mean
    for name, raw, quantile, weight, missing in [
        ("Elo", figures.elo[at], figures.elo_quantile[at], blend.elo_weight, "no duels"),
        ("Borda", figures.borda[at], figures.borda_quantile[at], blend.borda_weight, "no rankings"),
    ]:
        if math.isnan(raw):
            steps.append(Step(f"{name} boost", missing, reached, reached, ""))
        else:
            gain = mean * weight * quantile
            detail = f"{raw:.0f} · quantile {quantile:.2f} · +{weight * quantile:.1%}"
            steps.append(Step(f"{name} boost", detail, reached, reached + gain, f"+{gain:.3f}"))
            reached += gain
    boosts = " + ".join(f"{(step.end - step.start) / mean:.3f}" for step in steps[2:])
    return [*steps, Step("Composite", f"{mean:.3f} × (1 + {boosts})", 0, composite, f"{composite:.3f}")]


def _draw_whisker(painter: QPainter, left: float, right: float, y: float) -> None:
    ink = colours().text
    painter.setOpacity(0.55)
    painter.setPen(QPen(ink, 1))
    painter.drawLine(QPointF(left, y), QPointF(right, y))
    for x in (left, right):
        painter.drawLine(QPointF(x, y - 2.5), QPointF(x, y + 2.5))
    painter.setOpacity(1)


class Waterfall(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="From learned score to composite")
        self.steps: list[Step] = []
        self.setFixedHeight(5 * scaled(STEP))

    def show_steps(self, steps: list[Step]) -> None:
        self.steps = steps
        self.setAccessibleDescription(
            "; ".join(f"{step.name} {step.figure}, {step.detail}" for step in steps)
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        c, left = colours(), min(scaled(NAMES), self.width() // 3)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self.steps:
                painter.setPen(c.muted)
                painter.setFont(small_font())
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter, "Select a candidate to see how it is ranked."
                )
                return
            reach = max(0.5, *(max(step.end, *(step.interval or (0,))) for step in self.steps))
            scale = (self.width() - left - scaled(FIGURE) - 6) / reach
            for index, step in enumerate(self.steps):
                top, last = index * scaled(STEP), index == len(self.steps) - 1
                line = QRectF(0, top, self.width(), scaled(17))
                painter.setFont(small_font(bold=last))
                painter.setPen(c.text)
                painter.drawText(line, LEFT, step.name)
                painter.drawText(line, RIGHT, step.figure)
                font = small_font()
                font.setPixelSize(scaled(11))
                painter.setFont(font)
                painter.setPen(c.muted)
                if not step.figure:  # a missing signal has words in place of a bar
                    painter.drawText(line.adjusted(left, 0, 0, 0), LEFT, step.detail)
                    continue
                painter.drawText(
                    QRectF(left, top + scaled(14), self.width() - left, scaled(15)), LEFT, step.detail
                )
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(c.line)
                painter.drawRoundedRect(QRectF(left, top + 4.5, step.start * scale, 8), 2, 2)
                painter.setBrush(c.fill if last or step.start else c.faint)
                painter.drawRoundedRect(
                    QRectF(left + step.start * scale, top + 4.5, (step.end - step.start) * scale, 8), 2, 2
                )
                if step.interval:
                    _draw_whisker(
                        painter, left + step.interval[0] * scale, left + step.interval[1] * scale, top + 8.5
                    )


class CompositeSection(Section):
    def __init__(self) -> None:
        self.waterfall, self.agreement = Waterfall(), label(role="small")
        super().__init__("Composite", column(self.waterfall, self.agreement, spacing=2))

    def show_tile(self, tile: Tile | None) -> None:
        self.waterfall.show_steps(steps_of(tile) if tile and tile.ranked else [])
        text = ""
        if tile and tile.ranked and not math.isnan(split := tile.ranked.standings.polarization[tile.row]):
            text = (
                f"Polarization {split:.2f} · broad appeal {tile.ranked.standings.broad_appeal[tile.row]:.3f}"
            )
        self.agreement.setText(text)
        self.agreement.setVisible(bool(text))
