"""Who is voting, who owns the book, and whose votes train the owner's taste."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QWidget

from curator.book.errors import CuratorError
from curator.book.wording import counted
from curator.project import OWNER, commands, reviewers, rows
from curator.ui.dialogs.base import Dialog, form
from curator.ui.session import Session
from curator.ui.widgets import STRETCH, button, choice_box, fill_choices, label, row, set_up


class ReviewersDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Reviewers")
        self._session, book = session, session.project.book  # a guest's own has no other reviewers
        self.reviewer = QComboBox(editable=True)
        self.reviewer.addItems(list(dict.fromkeys([*reviewers(book), session.reviewer])))
        self.reviewer.setCurrentText(session.reviewer)
        self.owner = choice_box("Owner")
        voters = rows.reviewer_rows(book)
        names = dict.fromkeys(filter(None, [book.owner, *(voter["reviewer"] for voter in voters)]))
        fill_choices(
            self.owner, [(name, name) for name in names] or [("", "Whoever votes first")], book.owner or ""
        )
        self.guests = set_up(QListWidget(), accessibleName="Guests who train the taste", maximumHeight=170)
        ballots = {each.reviewer: 0 for said in book.comments.values() for each in said}
        ballots |= {voter["reviewer"]: voter["ballots"] for voter in voters}
        for name in sorted(ballots.keys() - {book.owner}, key=str.casefold):
            item = QListWidgetItem(f"{name}  ({counted(ballots[name], 'ballot')})", self.guests)
            item.setData(Qt.ItemDataRole.UserRole, name)
            item.setCheckState(Qt.CheckState.Checked if name in book.trainers else Qt.CheckState.Unchecked)
            item.setFlags(item.flags() if ballots[name] else item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)
        self._removed: list[str] = []
        self.remove = button("Remove this guest's votes and comments", self._remove)
        self.guests.itemSelectionChanged.connect(self._allow_roles)
        for each in (self.guests, self.remove):
            each.setVisible(self.guests.count() > 0)
        note = "The owner's picks illustrate the book. A guest's votes help to order the pictures"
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
            row(self.remove, STRETCH),
        )
        self.setMinimumWidth(440)
        self.reviewer.currentTextChanged.connect(self._allow_roles)
        self._allow_roles()

    def _allow_roles(self) -> None:
        """Only the owner hands out roles: one who is voting now, or is about to."""
        owner = self._session.book.owner
        is_returning = self.reviewer.currentText().strip().casefold() == (owner or "").casefold()
        for each in (self.owner, self.guests):
            each.setEnabled(owner is not None and (is_returning or not self._session.is_guest))
        self.remove.setEnabled(self.guests.isEnabled() and bool(self.guests.selectedItems()))

    def _remove(self) -> None:
        self._removed.append(self.guests.takeItem(self.guests.currentRow()).data(Qt.ItemDataRole.UserRole))
        self.guests.clearSelection()

    def _apply(self) -> None:
        session, owner = self._session, self.owner.currentData()
        try:
            actor = session.project.actor(self.reviewer.currentText())
        except CuratorError as error:
            self.show_problem(str(error))
            return
        items = [self.guests.item(index) for index in range(self.guests.count())]
        included = [
            item.data(Qt.ItemDataRole.UserRole)
            for item in items
            if item.checkState() == Qt.CheckState.Checked
        ]
        if self.owner.isEnabled():
            session.actor = OWNER
            for name in self._removed:
                session.act(commands.remove_guest(name))
            session.act(commands.set_roles(owner, included))
        session.vote_as(actor)
        self.accept()
