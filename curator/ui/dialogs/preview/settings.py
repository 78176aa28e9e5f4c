"""The book's print settings, each saved as it is changed."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from curator.book.errors import CuratorError
from curator.book.printing import TRIM_SIZES, TYPE_SIZES, Placement, Trim
from curator.project import commands
from curator.ui.dialogs.base import form
from curator.ui.session import Session
from curator.ui.widgets import choice_box, column, fill_choices, label, set_up

PLACEMENTS = {
    Placement.INLINE: "In line with the text",
    Placement.FULL_PAGE: "Full page, within the margins",
    Placement.FULL_BLEED: "Full bleed, to the page's edges",
}
_SWITCHES = {
    "bleed": "Bleed of 0.125 in, for pictures to the edge",
    "captions": "Captions",
    "list_of_plates": "List of illustrations",
    "cover_page": "Start with the cover (to read on a screen)",
}


class SettingsForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.trim = set_up(choice_box("Trim size"), editable=True, completer=None)
        self.trim.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.trim.setToolTip("Choose a size, or type one such as 7.5x9.25 or 170x240mm")
        self.trim.setInsertPolicy(self.trim.InsertPolicy.NoInsert)
        self.trim.activated.connect(self._trim_entered)
        typed = self.trim.lineEdit()
        assert typed
        typed.editingFinished.connect(self._trim_entered)
        self.problem = set_up(label(role="problem", wrap=True), visible=False)
        self.type_size = choice_box("Type size", lambda points: self._change("type_size", float(points)))
        self.placement = choice_box("Pictures", partial(self._change, "placement"))
        self.switches = {name: QCheckBox(text) for name, text in _SWITCHES.items()}
        for name, box in self.switches.items():
            box.clicked.connect(lambda on, name=name: self._change(name, on))
        rows = form(("Trim size", self.trim), ("Type size", self.type_size), ("Pictures", self.placement))
        self.setLayout(column(rows, self.problem, *self.switches.values(), spacing=6))
        session.setup_changed.connect(self._show)
        self._show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter ends the typing of a size. It must not also start an export."""
        event.setAccepted(event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter))

    def _show(self) -> None:
        settings = self._session.book.settings.printing
        fill_choices(self.trim, ({settings.trim: settings.trim} | TRIM_SIZES).items(), settings.trim)
        sizes = (
            (f"{points:g}", f"{points:g} pt" if points else "To suit the page") for points in (0, *TYPE_SIZES)
        )
        fill_choices(self.type_size, sizes, f"{settings.type_size:g}")
        fill_choices(
            self.placement, ((str(each), text) for each, text in PLACEMENTS.items()), settings.placement
        )
        for name, box in self.switches.items():
            box.setChecked(getattr(settings, name))

    def _trim_entered(self) -> None:
        text = self.trim.currentText().strip()
        trim = self.trim.itemData(self.trim.findText(text)) or text
        try:
            Trim.parse(trim)
        except CuratorError as error:
            set_up(self.problem, text=str(error), visible=True)
        else:
            self.problem.hide()
            self._change("trim", trim)

    def _change(self, name: str, value: object) -> None:
        if value != getattr(self._session.book.settings.printing, name):
            self._session.act(commands.set_printing(**{name: value}))
