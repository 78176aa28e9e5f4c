"""How the composite is mixed, and how much of the book each of its signals covers."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QGridLayout, QSlider

from curator.book.wording import counted
from curator.project import Blend, commands
from curator.ui.panels.section import Section
from curator.ui.session import Session
from curator.ui.widgets import IconButton, choice_box, column, fill_choices, label, set_up

LARGEST_BOOST = 100  # hundredths


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the panel, and must not change a weight on the way


class BoostsSection(Section):
    def __init__(self, session: Session) -> None:
        self.coverage = label(role="small", wrap=True)
        self.prior = choice_box("Prior", lambda _: self._mix())
        self.sliders, self._figures, grid = [], [], QGridLayout()
        for line, name in enumerate(("Elo weight", "Borda weight")):
            slider = set_up(
                _Slider(Qt.Orientation.Horizontal), maximum=LARGEST_BOOST, pageStep=5, accessibleName=name
            )
            slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            slider.valueChanged.connect(self._mix)
            self.sliders.append(slider)
            self._figures.append(label(role="small"))
            for place, widget in enumerate((label(name, "small"), slider, self._figures[-1])):
                grid.addWidget(widget, line, place)
        self.reset = IconButton("restore", "Reset the boost weights to 0.15 and 0.10", self._reset)
        grid.addWidget(self.reset, 0, 3, 2, 1)
        grid.setSpacing(5)
        super().__init__("Boosts and prior", column(grid, self.coverage, spacing=5), self.prior)
        self._session = session
        self._show_blend(session.book.settings.blend)
        session.overview_changed.connect(self._show_coverage)

    def _show_blend(self, blend: Blend) -> None:
        fill_choices(self.prior, [("learned", "Learned prior"), ("flat", "Flat prior")], blend.prior)
        for slider, figure, weight in zip(self.sliders, self._figures, blend[1:], strict=True):
            with QSignalBlocker(slider):
                slider.setValue(round(weight * 100))
            figure.setText(f"{weight:.2f}")
        self.reset.setEnabled(blend[1:] != Blend()[1:])

    def _apply(self, blend: Blend) -> None:
        self._show_blend(blend)
        self._session.act(commands.configure(blend=blend))

    def _mix(self) -> None:
        self._apply(Blend(self.prior.currentData(), *(slider.value() / 100 for slider in self.sliders)))

    def _reset(self) -> None:
        self._apply(Blend(self.prior.currentData()))

    def _show_coverage(self) -> None:
        covered = self._session.overview.coverage
        text = f"Picks cover {counted(covered['picks'], 'image')}, "
        text += f"duels {covered['duels']:,}, rankings {covered['rankings']:,}."
        few = any(0 < covered[signal] < 10 for signal in ("duels", "rankings"))
        self.coverage.setText(f"{text} Quantiles over so few are coarse." if few else text)
