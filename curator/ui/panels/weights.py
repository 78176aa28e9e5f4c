"""What decides the order, and the category weights, each with its change since the last vote."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QInputDialog, QMenu

from curator.project import LEARNERS, UNCONVERGED, commands
from curator.ranking.taste import LOOK, STORY_MATCH, Taste
from curator.ui.panels.bars import Bar, Bars
from curator.ui.panels.section import Section
from curator.ui.session import Session
from curator.ui.widgets import IconButton, column, label, menu_text, set_up

TOGETHER = "Categories"
TIPS = {
    STORY_MATCH: "How well a picture shows this paragraph, rather than the others around it.",
    LOOK: "Your taste in style, colour and texture, learned from your picks. See “Your look” below.",
}
LEARNER_NAMES = {"default": "Learn story, look and categories", "classic": "Learn categories only (classic)"}
SLIGHT_SHARE = 0.1


def _figure(weight: float) -> str:
    return f"{weight:.{2 if abs(weight) < 10 else 1 if abs(weight) < 100 else 0}f}"


def _change(change: float, text: str) -> str:
    """Nothing for one too small to show."""
    return f"{'▲' if change > 0 else '▼'}{text.lstrip('0')}" if text.strip("0.") else ""


class WeightsSection(Section):
    def __init__(self, session: Session) -> None:
        self.sources = Bars("What decides the order", accent=True, figure="100%", note="▲0.00")
        self.bars = Bars("Category weights", accent=True, figure="100%", note="▲0.00")
        self.about_categories = label(role="small", wrap=True)
        self.caution = label(UNCONVERGED, "problem", wrap=True)
        self.caution.hide()
        self.headline, self.comparison = label(wrap=True), label(role="small", wrap=True)
        adjust = IconButton("tune-variant", "Pin weights, switch categories off, or choose the learner")
        super().__init__(
            "What decides the order",
            column(
                *(self.sources, 4, self.headline, self.comparison, self.caution),
                *(6, self.about_categories, self.bars),
                spacing=2,
            ),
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

    def _influences(self, taste: Taste) -> np.ndarray:
        """Of Story match, Look and the categories, on one scale."""
        book = self._session.book
        return np.array([*taste.weights[-2:], taste.categories_together]) * [
            book.is_indexed,
            1,
            bool(book.scorer),
        ]

    def _bar(self, name: str, weight: float, figure: str, note: str, tip: str) -> Bar:
        settings = self._session.book.settings
        if name in settings.off:
            return Bar(name, 0, "off", faded=True, tip=f"{tip}\nSwitched off. Click to change.")
        if name in settings.pinned:
            return Bar(name, weight, figure, icon="pin", tip=f"{tip}\nPinned. Click to change.")
        return Bar(name, weight, figure, note, tip=f"{tip}\nClick to pin it or switch it off.")

    def _show_taste(self) -> None:
        taste, before, book = self._session.taste, self._session.taste_before, self._session.book
        if taste is None:
            return
        before = before if before and before.categories == taste.categories else taste
        sources = self._sources(taste, before)
        self.sources.show_bars(sources, 0, max(sum(abs(bar.value) for bar in sources), 1e-6))
        bars = []
        figures = zip(taste.categories, taste.weights, taste.low, taste.high, before.weights, strict=False)
        for name, weight, low, high, earlier in figures if book.scorer else ():
            tip = (
                f"{name}\nThe pale band is where it may really lie, {low:.2f} to {high:.2f}. Picks narrow it."
            )
            bar = self._bar(
                name, weight, _figure(weight), _change(weight - earlier, _figure(abs(weight - earlier))), tip
            )
            bars.append(bar if bar.faded or bar.icon else bar._replace(interval=(low, high)))
        self.bars.show_bars(bars, -0.5, 2.5)
        about = "How much you care about each category; 1 is average."
        if not (any(book.votes.values()) or book.settings.profile):
            about = "Starting weights, until you pick: categories that score alike share one weight."
        if not book.scorer:
            about = "The categories have no scores yet. A second model can add them, under Scoring."
        elif taste.trust < SLIGHT_SHARE and abs(sources[-1].value) < SLIGHT_SHARE * sum(
            b.value for b in sources
        ):
            about += " They count for little, as this small model's scores are rough."
        self.about_categories.setText(about)
        self.caution.setVisible(not taste.converged)

    def _sources(self, taste: Taste, before: Taste) -> list[Bar]:
        if self._session.book.settings.learner != "default":
            return [Bar(TOGETHER, 1, "100%", tip="The classic learner knows only the categories.")]
        influences = self._influences(taste)
        now, earlier = (abs(each) / (abs(each).sum() or 1) for each in (influences, self._influences(before)))
        notes = [_change(change, f"{100 * abs(change):.0f}") for change in now - earlier]
        story, look = (
            self._bar(
                name,
                influences[row],
                f"{now[row]:.0%}" if influences[row] >= 0 else "against",
                notes[row],
                tip,
            )
            for row, (name, tip) in enumerate(TIPS.items())
        )
        if not self._session.book.is_indexed:
            story = Bar(
                STORY_MATCH, 0, "–", faded=True, tip=f"{TIPS[STORY_MATCH]}\nIt needs the index, SigLIP 2."
            )
        if not influences[1] and not look.faded:
            look = look._replace(figure="–", faded=True)
        tip, is_scored = "How much the categories below count, all told.", bool(influences[2])
        together = Bar(
            TOGETHER,
            influences[2],
            f"{now[2]:.0%}" if is_scored else "–",
            notes[2],
            faded=not is_scored,
            tip=tip,
        )
        return [story, look, together]

    def _row_clicked(self, bars: Bars, index: int, position: QPoint) -> None:
        if bars is self.sources and index == len(bars.bars) - 1:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._add_choices(menu, bars.bars[index])
        menu.popup(position)

    def _fill_menu(self) -> None:
        self._menu.clear()
        for learner in LEARNERS:
            action = self._menu.addAction(LEARNER_NAMES[learner])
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
            labelText="Weight; twice the number counts twice as much:"
            if bar.name in TIPS
            else "Weight, where 1 is an average category:",
        )
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setDoubleRange(*(0, 100) if bar.name in TIPS else (-10, 10))
        dialog.setDoubleDecimals(2)
        dialog.setDoubleStep(0.1)
        dialog.setDoubleValue(bar.value)
        dialog.doubleValueSelected.connect(lambda weight: self._session.act(commands.pin(bar.name, weight)))
        dialog.open()
