"""The category weights, with their uncertainty and their change since the last vote."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QInputDialog, QMenu

from curator.project import LEARNERS, LOOK, commands
from curator.ui.panels.bars import Bar, Bars
from curator.ui.panels.section import Section
from curator.ui.session import Session
from curator.ui.widgets import IconButton, column, label, menu_text, set_up

SMALLEST_CHANGE = 0.005
LOOK_TIP = "Taste that no category names, learned from colour, texture and the model's own view of the image."


class WeightsSection(Section):
    def __init__(self, session: Session) -> None:
        self.bars = Bars("Category weights", accent=True)
        self.headline, self.comparison = label(wrap=True), label(role="small", wrap=True)
        adjust = IconButton("tune-variant", "Pin weights, switch categories off, or choose the learner")
        super().__init__(
            "Category weights", column(self.bars, 3, self.headline, self.comparison, spacing=2), adjust
        )
        self._session = session
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        adjust.setMenu(self._menu)
        adjust.setPopupMode(adjust.ToolButtonPopupMode.InstantPopup)
        self.bars.setCursor(Qt.CursorShape.PointingHandCursor)
        self.bars.clicked.connect(self._row_clicked)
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
        names = (*taste.categories, LOOK) if settings.learner == "default" else taste.categories
        for name, weight, low, high, change in zip(
            names, taste.weights, taste.low, taste.high, changes, strict=False
        ):
            tip = LOOK_TIP if name == LOOK else name
            if name in settings.off:
                bars.append(Bar(name, 0, "off", faded=True, tip=f"{tip}\nSwitched off. Click to change."))
            elif name in settings.pinned:
                bars.append(
                    Bar(name, weight, f"{weight:.2f}", icon="pin", tip=f"{tip}\nPinned. Click to change.")
                )
            else:
                note = (
                    f"{'▲' if change > 0 else '▼'}{abs(change):.2f}" if abs(change) >= SMALLEST_CHANGE else ""
                )
                tip += (
                    f"\nThe band is its 95% interval, {low:.2f} to {high:.2f}; {change:+.2f} since the last "
                    "vote.\nClick to pin or switch off."
                )
                bars.append(Bar(name, weight, f"{weight:.2f}", note.replace("0.", "."), (low, high), tip=tip))
        self.bars.show_bars(bars, -0.5, 2.5)

    def _row_clicked(self, index: int, position: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._add_choices(menu, self.bars.bars[index])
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
        for bar in self.bars.bars:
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
            labelText="Weight, where 1 is an average category:",
        )
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setDoubleRange(0 if bar.name == LOOK else -10, 10)
        dialog.setDoubleDecimals(2)
        dialog.setDoubleStep(0.1)
        dialog.setDoubleValue(bar.value)
        dialog.doubleValueSelected.connect(lambda weight: self._session.act(commands.pin(bar.name, weight)))
        dialog.open()
