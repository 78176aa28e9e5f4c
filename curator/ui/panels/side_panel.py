"""The sections, stacked, and the slow figures behind them."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QScrollArea

from curator.ui.grid.grid import Grid
from curator.ui.panels.composite import CompositeSection
from curator.ui.panels.history import HistorySection
from curator.ui.panels.scores import ScoresSection
from curator.ui.panels.weights import WeightsSection
from curator.ui.session import Session
from curator.ui.widgets import STRETCH, column, framed, set_up

QUIET_MS = 500  # these take many fits, so they wait for a pause between picks


class SidePanel(QScrollArea):
    def __init__(self, session: Session, grid: Grid) -> None:
        super().__init__()
        set_up(self, widgetResizable=True, frameShape=QFrame.Shape.NoFrame, minimumWidth=310)
        self.setAccessibleName("Weights and scores")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._session, self._grid = session, grid
        self.weights, self.composite = WeightsSection(session), CompositeSection(session)
        self.scores, self.history = ScoresSection(), HistorySection()
        self.setWidget(
            framed(column(self.weights, self.composite, self.scores, self.history, STRETCH, spacing=0))
        )
        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._quiet.timeout.connect(self._assess)
        self.history.opened.connect(self._assess)
        grid.selection_changed.connect(self._show_tile)
        session.marks_changed.connect(self._stand_back)
        session.taste_changed.connect(lambda: self._quiet.isActive() or self._quiet.start())

    def _show_tile(self) -> None:
        self.composite.show_tile(self._grid.current)
        self.scores.show_tile(self._grid.current)

    def _stand_back(self) -> None:
        self._quiet.stop()
        self._session.slow.cancel("assess")

    def _assess(self) -> None:
        session, slow = self._session, self._session.slow
        quality, with_history = session.project.quality, self.history.is_open
        if not slow.idle:
            self._quiet.start()
            return

        def work() -> None:
            slow.report(self.weights.show_record, quality.recent(slow.checkpoint))
            if with_history:
                slow.report(
                    self.history.plot.show_history, session.book.categories, quality.history(slow.checkpoint)
                )
                slow.report(self.history.show_advice, quality.advice(slow.checkpoint))

        slow.run(work, key="assess")
