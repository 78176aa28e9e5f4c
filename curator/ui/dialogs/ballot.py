"""Writing the page on which friends vote."""

import os
from collections import Counter
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QListWidget, QListWidgetItem, QSpinBox, QWidget

from curator.book.story import BookParagraph
from curator.book.wording import counted, opening
from curator.project import FEWEST_CANDIDATES, MOST_CANDIDATES, USUAL_CANDIDATES, BallotScope, paragraphs_in
from curator.ui.dialogs.base import Dialog, form
from curator.ui.dialogs.files import PathField, ask_to_save
from curator.ui.session import Session
from curator.ui.theme import scaled
from curator.ui.widgets import STRETCH, Meter, button, choice_box, fill_choices, label, row, set_up

INTRODUCTION = (
    "Send friends one file, which opens in their browser. It shows each paragraph with its best pictures, "
    "shuffled, and nothing of your picks, prompts or file names. Drop or paste their answers on this window."
)
WHICH = {
    "all": "All that have candidates",
    "picked": "Those with a pick, for a second opinion",
    "open": "Those with no pick yet",
    "this": "Only the current one",
}
_CHAPTER = Qt.ItemDataRole.UserRole


class BallotDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Ask friends")
        self._project, self._book, self._current = session.project, session.book, session.paragraph.id
        self._eligible: list[BookParagraph] = []
        self._is_writing = False
        self.which = choice_box("Paragraphs", lambda _: self._count())
        fill_choices(self.which, WHICH.items(), "all")
        self.chapters = set_up(QListWidget(), accessibleName="Chapters", uniformItemSizes=True)
        self.chapters.itemChanged.connect(self._count)
        self.candidates = QSpinBox(minimum=FEWEST_CANDIDATES, maximum=MOST_CANDIDATES, value=USUAL_CANDIDATES)
        self.candidates.setAccessibleName("Pictures for each")
        self.target = PathField(
            "Save as",
            "",
            lambda start: ask_to_save(self, "Save as", start, "Web page (*.html)", confirm=False),
        )
        self.replace = QCheckBox("It exists already. Replace it")
        self.summary, self._meter = label(role="muted", wrap=True), Meter("Ballot progress")
        self.write = self.add_primary("Write the page", self._write)
        self._afterwards = [
            button("Try it", lambda: self._open(self._out())),
            button("Open its folder", lambda: self._open(self._out().parent)),
        ]
        for each in self._afterwards:
            self.buttons.addButton(each, QDialogButtonBox.ButtonRole.ActionRole)
        ticks = [button("All", lambda: self._tick(True), "compact")]
        ticks.append(button("None", lambda: self._tick(False), "compact"))
        self.lay_out(
            label(INTRODUCTION, wrap=True),
            row(label("Chapters"), STRETCH, *ticks),
            self.chapters,
            form(
                ("Paragraphs", self.which),
                ("Pictures each", row(self.candidates, STRETCH)),
                ("Save as", self.target),
            ),
            self.replace,
            self.summary,
            self._meter,
            dismiss="Close",
            grows=2,
        )
        (self._dismissing,) = (
            each for each in self.buttons.buttons() if self.buttons.buttonRole(each).name == "RejectRole"
        )
        self.resize(scaled(620), scaled(520))
        self.target.changed.connect(self._target_changed)
        self.replace.toggled.connect(self._check)
        self.target.set_path(self._project.path.with_name(f"{self._project.path.stem} ballot.html"))
        self.scheduler.run(
            lambda: paragraphs_in(self._book, BallotScope()), self._list_chapters, key="ballot"
        )

    def _list_chapters(self, eligible: list[BookParagraph]) -> None:
        counts = Counter(each.chapter for each in eligible)
        for chapter in (each for each in self._book.chapters if each.number in counts):
            item = QListWidgetItem(f"{opening(chapter.name, 70)}  ({counts[chapter.number]:,})")
            item.setData(_CHAPTER, chapter.number)
            item.setCheckState(Qt.CheckState.Checked)
            self.chapters.addItem(item)
        self._eligible = eligible
        self._count()

    def _items(self) -> list[QListWidgetItem]:
        return [self.chapters.item(index) for index in range(self.chapters.count())]

    def _tick(self, ticked: bool) -> None:
        with QSignalBlocker(self.chapters):
            for item in self._items():
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self._count()

    def _chosen(self) -> list[int]:
        """The paragraphs' ids."""
        which, picks = self.which.currentData(), self._book.picks
        if which == "this":
            return [each.id for each in self._eligible if each.id == self._current]
        ticked = {item.data(_CHAPTER) for item in self._items() if item.checkState() == Qt.CheckState.Checked}
        inside = (each.id for each in self._eligible if each.chapter in ticked)
        return [each for each in inside if which == "all" or (each in picks) == (which == "picked")]

    def _out(self) -> Path:
        path = self._project.path.parent / (self.target.path or "ballot")
        return path if path.suffix.lower() in (".html", ".htm") else Path(f"{path}.html")

    def _open(self, path: Path) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))

    def _count(self) -> None:
        count = len(self._chosen())
        self.chapters.setEnabled(self.which.currentData() != "this")
        self.summary.setText(
            f"{counted(count, 'paragraph')} to vote on."
            if count
            else "None of these has two pictures to show."
        )
        self._check()

    def _target_changed(self) -> None:
        self.replace.setChecked(False)
        self._check()

    def _check(self) -> None:
        exists = os.path.lexists(self._out())
        self.replace.setVisible(exists)
        has_room = self.replace.isChecked() or not exists
        self.write.setEnabled(has_room and bool(self._chosen()) and not self._is_writing)
        self._meter.setVisible(self._is_writing)
        self._dismissing.setText("Cancel" if self._is_writing else "Close")
        for each in self._afterwards:
            each.hide()

    def show_problem(self, text: str) -> None:
        super().show_problem(text)
        self._is_writing = False
        self._check()

    def _write(self) -> None:
        project, scheduler, out, ids = self._project, self.scheduler, self._out(), self._chosen()
        candidates, replace = self.candidates.value(), self.replace.isChecked()
        self.show_problem("")
        self._is_writing = True
        self._check()
        self._meter.show_progress(0, 0)

        def work() -> list[str]:
            by_id = project.refresh().by_id  # another program may have renumbered them
            return project.write_ballot(
                out,
                paragraphs=[by_id[each].number for each in ids],
                candidates=candidates,
                replace=replace,
                progress=lambda _, done, total: scheduler.report(self._meter.show_progress, done, total),
            )

        scheduler.run(work, self._written, key="ballot")

    def _written(self, notices: list[str]) -> None:
        self._is_writing = False
        self._target_changed()
        self.replace.hide()
        for each in self._afterwards:
            each.show()
        self.summary.setText("\n".join(opening(notice, 300) for notice in notices))
