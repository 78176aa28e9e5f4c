"""The category weights, with their uncertainty and their change since the last vote."""

import re
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QInputDialog, QMenu

from curator.project import LEARNERS, UNCONVERGED, commands
from curator.ranking.taste import LOOK, STORY_MATCH
from curator.ui.panels.bars import Bar, Bars
from curator.ui.panels.section import Section
from curator.ui.session import Session
from curator.ui.widgets import IconButton, column, label, menu_text, set_up

SMALLEST_CHANGE = 0.005
TIPS = {
    STORY_MATCH: "How well a picture fits this paragraph, rather than the others around it.",
    LOOK: "Taste that no category names, learned from style, colour and texture.",
}
TOGETHER = "Categories together"


def _figure(weight: float) -> str:
    return f"{weight:.{2 if abs(weight) < 10 else 1 if abs(weight) < 100 else 0}f}"


class WeightsSection(Section):
    def __init__(self, session: Session) -> None:
        self.sources, self.bars = (
            Bars("What the order rests on", accent=True),
            Bars("Category weights", accent=True),
        )
        self.caution = label(UNCONVERGED, "problem", wrap=True)
        self.caution.hide()
        self.headline, self.comparison = label(wrap=True), label(role="small", wrap=True)
        adjust = IconButton("tune-variant", "Pin weights, switch categories off, or choose the learner")
        super().__init__(
            "Weights",
            column(self.sources, 6, self.bars, 3, self.caution, self.headline, self.comparison, spacing=2),
            adjust,
        )
        self._session = session
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        adjust.setMenu(self._menu)
        adjust.setPopupMode(adjust.ToolButtonPopupMode.InstantPopup)
        for bars in (self.sources, self.bars):
            bars.setCursor(Qt.CursorShape.PointingHandCursor)
            bars.clicked.connect(partial(self._row_clicked, bars))
        session.taste_changed.connect(self._show_taste)

    def show_record(self, record: tuple[str, str]) -> None:
        self.headline.setText(record[0])
        self.headline.setVisible(bool(record[0]))
        self.comparison.setText(record[1])

    def _show_taste(self) -> None:
        taste, before = self._session.taste, self._session.taste_before
        if taste is None:
            return
        comparable = before is not None and before.categories == taste.categories
        changes = taste.weights - before.weights if before and comparable else taste.weights * 0
        settings, bars = self._session.book.settings, []
        names = taste.names if settings.learner == "default" else taste.categories
        for name, weight, low, high, change in zip(
            names, taste.weights, taste.low, taste.high, changes, strict=False
        ):
            tip = TIPS.get(name, name)
            if name in settings.off:
                bars.append(Bar(name, 0, "off", faded=True, tip=f"{tip}\nSwitched off. Click to change."))
            elif name == STORY_MATCH and not self._session.book.is_indexed:
                bars.append(Bar(name, 0, "–", faded=True, tip=f"{tip}\nIt needs the index, SigLIP 2."))
            elif name in settings.pinned:
                bars.append(
                    Bar(name, weight, _figure(weight), icon="pin", tip=f"{tip}\nPinned. Click to change.")
                )
            else:
                note = (
                    f"{'▲' if change > 0 else '▼'}{_figure(abs(change))}"
                    if abs(change) >= SMALLEST_CHANGE
                    else ""
                )
                tip += (
                    f"\nThe band is its 95% interval, {low:.2f} to {high:.2f}; {change:+.2f} since the last "
                    "vote.\nClick to pin or switch off."
                )
                bars.append(
                    Bar(name, weight, _figure(weight), re.sub(r"\b0\.", ".", note), (low, high), tip=tip)
                )
        count = len(taste.categories)
        self.bars.show_bars(bars[:count], -0.5, 2.5)
        total = taste.categories_together if settings.scorer else 0
        tip = (
            "How much the categories below count, all told."
            if total
            else "The categories have no scores yet."
        )
        sources = [
            *bars[count:],
            Bar(TOGETHER, total, _figure(total) if total else "–", faded=not total, tip=tip),
        ]
        self.sources.show_bars(
            sources if bars[count:] else [], 0, 1.2 * max(1, *(bar.value for bar in sources))
        )
        self.caution.setVisible(not taste.converged)

    def _row_clicked(self, bars: Bars, index: int, position: QPoint) -> None:
        if bars.bars[index].name == TOGETHER:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._add_choices(menu, bars.bars[index])
        menu.popup(position)

    def _fill_menu(self) -> None:
        self._menu.clear()
        for learner in LEARNERS:
            action = self._menu.addAction(f"{learner.capitalize()} learner")
            action.setCheckable(True)
            action.setChecked(learner == self._session.book.settings.learner)
            action.triggered.connect(
                lambda _=False, name=learner: self._session.act(commands.configure(learner=name))
            )
        self._menu.addSeparator()
        for bar in (*self.sources.bars[:-1], *self.bars.bars):
            self._add_choices(self._menu.addMenu(menu_text(bar.name)), bar)

    def _add_choices(self, menu: QMenu, bar: Bar) -> None:
        act, settings, name = self._session.act, self._session.book.settings, bar.name
        is_off = name in settings.off
        if not is_off:
            menu.addAction("Pin at…", lambda: self._ask_for_pin(bar))
        if name in settings.pinned:
            menu.addAction("Unpin", lambda: act(commands.pin(name, None)))
        menu.addAction("Switch on" if is_off else "Switch off", lambda: act(commands.switch(name, is_off)))

    def _ask_for_pin(self, bar: Bar) -> None:
        dialog = set_up(
            QInputDialog(self),
            windowTitle=f"Pin {bar.name}",
            labelText="Weight:" if bar.name in TIPS else "Weight, where 1 is an average category:",
        )
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setDoubleRange(*(0, 100) if bar.name in TIPS else (-10, 10))
        dialog.setDoubleDecimals(2)
        dialog.setDoubleStep(0.1)
        dialog.setDoubleValue(bar.value)
        dialog.doubleValueSelected.connect(lambda weight: self._session.act(commands.pin(bar.name, weight)))
        dialog.open()
