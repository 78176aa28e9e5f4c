"""The check before export: the pictures that would print badly."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QWidget

from curator.book.printing import PRINT_PPI
from curator.book.wording import counted
from curator.project import PrintedPicture, Proof
from curator.ui.dialogs.preview.proofing import Proofing
from curator.ui.widgets import column, label, set_up


class CheckList(QWidget):
    chosen = Signal(object)  # a PrintedPicture

    def __init__(self, proofing: Proofing) -> None:
        super().__init__()
        self._pictures: list[PrintedPicture] = []
        self.summary = label("Checking the pictures…", "muted", wrap=True)
        self.problem = set_up(label(role="problem", wrap=True), visible=False)
        self.lines = set_up(QListWidget(), accessibleName="Pictures to look at", wordWrap=True, visible=False)
        self.lines.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lines.setLayoutMode(QListWidget.LayoutMode.Batched)
        for signal in (self.lines.itemClicked, self.lines.itemActivated):
            signal.connect(lambda item: self.chosen.emit(self._pictures[self.lines.row(item)]))
        self.setLayout(layout := column(self.summary, self.problem, self.lines, spacing=6))
        layout.setAlignment(Qt.AlignmentFlag.AlignTop)
        proofing.changed.connect(self._show)
        proofing.failed.connect(self._show_failure)

    def _show_failure(self, reason: str) -> None:
        set_up(self.problem, text=reason, visible=True)
        self.summary.setText("The pages cannot be set.")
        self.lines.hide()

    def _show(self, proof: Proof) -> None:
        self.problem.hide()
        if not proof.is_final:
            return
        self._pictures = [each for each in proof.pictures if each.problem]
        if self._pictures:
            verdict = f"{counted(len(self._pictures), 'picture')} may print badly. Click one to see it."
        else:
            verdict = f"Every picture has {PRINT_PPI} ppi." if proof.pictures else "No picture is picked yet."
        self.summary.setText(" ".join([f"{counted(proof.page_count, 'page')}.", *proof.notices, verdict]))
        # In place, so that the list keeps its selection and its scroll.
        self.lines.addItems([""] * (len(self._pictures) - self.lines.count()))
        self.lines.model().removeRows(len(self._pictures), self.lines.count() - len(self._pictures))
        for row, each in enumerate(self._pictures):
            self.lines.item(row).setText(
                f"Page {proof.folio(each.page)}, paragraph {each.paragraph}\n{each.problem}"
            )
        self.lines.setVisible(bool(self._pictures))
