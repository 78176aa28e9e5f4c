"""Who is voting, who owns the book, and whose votes train the owner's taste."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QWidget

from curator.project.reports import counted
from curator.project.tables import reviewer_rows
from curator.ui.dialogs.base import Dialog, form
from curator.ui.session import Session
from curator.ui.widgets import choice_box, fill_choices, label, set_up


class ReviewersDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Reviewers")
        self._session, voting = session, session.project.voting
        self.reviewer = QComboBox(editable=True)
        self.reviewer.addItems(voting.reviewers())
        self.reviewer.setCurrentText(voting.reviewer)
        self.owner = choice_box("Owner")
        voters = reviewer_rows(session.book)
        names = dict.fromkeys(filter(None, [voting.owner, *(voter["reviewer"] for voter in voters)]))
        fill_choices(
            self.owner, [(name, name) for name in names] or [("", "Whoever votes first")], voting.owner or ""
        )
        self.owner.setEnabled(bool(names))
        self.guests = set_up(QListWidget(), accessibleName="Guests who train the taste", maximumHeight=170)
        for voter in (each for each in voters if not each["owner"]):
            item = QListWidgetItem(
                f"{voter['reviewer']}  ({counted(voter['ballots'], 'ballot')})", self.guests
            )
            item.setData(Qt.ItemDataRole.UserRole, voter["reviewer"])
            item.setCheckState(Qt.CheckState.Checked if voter["trains"] else Qt.CheckState.Unchecked)
        self.guests.setVisible(self.guests.count() > 0)
        note = "The owner's picks illustrate the book. A guest's votes inform the composite"
        note += (
            "; tick a guest to let them train the owner's taste too."
            if self.guests.count()
            else ". Type a new name to vote as one."
        )
        self.add_primary("OK", self._apply)
        self.lay_out(
            form(("Voting as", self.reviewer), ("Owner", self.owner)),
            label(note, "muted", wrap=True),
            self.guests,
        )
        self.setMinimumWidth(440)

    def _apply(self) -> None:
        voting, reviewer, owner = (
            self._session.project.voting,
            self.reviewer.currentText(),
            self.owner.currentData(),
        )
        items = [self.guests.item(index) for index in range(self.guests.count())]
        included = [
            item.data(Qt.ItemDataRole.UserRole)
            for item in items
            if item.checkState() == Qt.CheckState.Checked
        ]

        def work() -> None:
            if owner:
                voting.set_roles(owner, included)
            voting.switch_reviewer(reviewer)

        self._session.act(work)
        self.accept()
