"""The sections, stacked, and the slow figures behind them."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QScrollArea

from curator.project import advice_for, history_of, look_of, record_of
from curator.ui.grid.grid import Grid
from curator.ui.panels.boosts import BoostsSection
from curator.ui.panels.composite import CompositeSection
from curator.ui.panels.friends import FriendsSection
from curator.ui.panels.history import HistorySection
from curator.ui.panels.look import LookSection
from curator.ui.panels.scores import ScoresSection
from curator.ui.panels.section import Section
from curator.ui.panels.standing import StandingSection
from curator.ui.panels.suggestions import PromptSection, SuggestionsSection
from curator.ui.panels.weights import WeightsSection
from curator.ui.pictures import Pictures
from curator.ui.session import Session, View
from curator.ui.theme import scaled
from curator.ui.widgets import STRETCH, column, framed, set_up

# The held-out figures take many fits, which would slow a click that came meanwhile. So the quick ones run
# just after a vote has glided into place, the advice waits for a pause, and neither chases each new score.
AFTER_VOTE_MS, BEFORE_ADVICE_MS, AFTER_SCORES_MS = 270, 4000, 15_000
AFTER_TYPING_MS = 300


class SidePanel(QScrollArea):
    def __init__(self, session: Session, grid: Grid, pictures: Pictures) -> None:
        super().__init__()
        set_up(
            self, widgetResizable=True, frameShape=QFrame.Shape.NoFrame, minimumWidth=min(scaled(310), 420)
        )
        self.setAccessibleName("Weights and scores")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._session, self._grid = session, grid
        self.weights, self.composite = WeightsSection(session), CompositeSection()
        self.boosts = BoostsSection(session)
        self.scores, self.history = ScoresSection(), HistorySection()
        self.standing, self.look = StandingSection(), LookSection(pictures)
        self.suggestions, self.prompt = SuggestionsSection(session, grid), PromptSection(session, grid)
        deeper = column(self.composite, self.scores, self.boosts, self.history, spacing=0)
        self.numbers = Section("The numbers behind it", deeper, folded=True, inset=0)
        self._views = {
            self.suggestions: {View.LIBRARY},
            self.weights: {View.PARAGRAPH, View.ANYWHERE, View.STORYBOARD},
            self.standing: {View.PARAGRAPH},
            self.prompt: {View.LIBRARY, View.ANYWHERE},
            self.look: {View.PARAGRAPH, View.ANYWHERE, View.STORYBOARD},
            self.numbers: {View.PARAGRAPH},
        }
        self.friends = FriendsSection()
        self.setWidget(framed(column(self.friends, *self._views, STRETCH, spacing=0)))
        self._has_assessed = self._has_history = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._assess)
        self._advice_timer = QTimer(self, singleShot=True, interval=BEFORE_ADVICE_MS)
        self._advice_timer.timeout.connect(self._advise)
        self._typing_timer = QTimer(self, singleShot=True, interval=AFTER_TYPING_MS)
        self._typing_timer.timeout.connect(self.suggestions.ask)
        grid.selection_changed.connect(self._show_tile)
        session.marks_changed.connect(self._start_over)
        session.setup_changed.connect(self._start_over)
        session.taste_changed.connect(self._taste_changed)
        session.moved.connect(self._show_view)
        session.marks_changed.connect(self._show_friends)
        session.arranged.connect(self._suggest)
        session.overview_changed.connect(self._suggest)
        self.numbers.opened.connect(self._show_tile)
        for signal in (self.numbers.opened, self.history.opened, self.verticalScrollBar().valueChanged):
            signal.connect(self._history_may_show)
        self._show_view()

    def _show_view(self) -> None:
        for section, views in self._views.items():
            is_of_the_owner = section not in (self.suggestions, self.prompt)
            section.setVisible(
                self._session.view in views and not (is_of_the_owner and self._session.is_guest)
            )
        self._show_friends()

    def _show_friends(self) -> None:
        session = self._session
        has_any = self.friends.show_paragraph(session.book, session.paragraph.id, self._grid.current)
        self.friends.setVisible(has_any and (session.is_guest or session.view.is_of_a_paragraph))

    def _suggest(self) -> None:
        if self._session.view is not View.LIBRARY:
            return
        if isinstance(QApplication.focusWidget(), QLineEdit):  # the next key's search needs the cores
            self._typing_timer.start()
        else:
            self.suggestions.ask()

    def _show_tile(self) -> None:
        self._suggest()
        self._show_friends()
        if not self.prompt.isHidden():
            self.prompt.ask()
        self.standing.show_tile(self._grid.current)
        if self.numbers.is_open:
            self.composite.show_tile(self._grid.current)
            self.scores.show_tile(self._grid.current)

    def _start_over(self) -> None:
        self._session.scheduler.cancel("assess")
        self._advice_timer.stop()
        self._timer.start(AFTER_VOTE_MS)

    def _taste_changed(self) -> None:
        if not self._timer.isActive():
            self._timer.start(AFTER_SCORES_MS if self._has_assessed else AFTER_VOTE_MS)

    def _history_may_show(self) -> None:
        if not self._has_history and self._history_shows():
            self._timer.start(0)

    def _history_shows(self) -> bool:
        return self.history.is_open and not self.history.visibleRegion().isEmpty()

    def _assess(self) -> None:
        session, scheduler, book = self._session, self._session.scheduler, self._session.book
        if session.is_guest:
            return
        if not session.idle:
            self._timer.start(AFTER_VOTE_MS)
            return
        self._has_assessed, self._has_history = True, self._history_shows()
        with_history, categories = self._has_history, session.book.categories

        taste, is_learned = session.taste, bool(book.ballots or book.settings.profile)

        def work() -> None:
            if taste:
                scheduler.report(self.look.show_look, look_of(book, taste), is_learned)
            scheduler.report(self.weights.show_record, record_of(book, scheduler.checkpoint))
            if with_history:
                scheduler.report(
                    self.history.plot.show_history, categories, history_of(book, scheduler.checkpoint)
                )
                scheduler.report(self._advice_timer.start)

        scheduler.run(work, key="assess")

    def _advise(self) -> None:
        scheduler, book = self._session.scheduler, self._session.book
        scheduler.run(lambda: advice_for(book, scheduler.checkpoint), self.history.show_advice, key="assess")
