"""The rubric editor: categories, their questions, and a trial on the current grid."""

from collections.abc import Sequence
from contextlib import closing

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QHeaderView,
    QInputDialog,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.book.limits import MAX_CATEGORIES
from curator.book.rubric import Category, Rubric
from curator.book.wording import counted
from curator.project import commands, try_question
from curator.scoring.rubrics import load_rubric, preset_names, save_preset
from curator.ui.dialogs.base import Dialog, Thumbnail
from curator.ui.pictures import Pictures
from curator.ui.session import Session
from curator.ui.widgets import (
    STRETCH,
    ElidedLabel,
    IconButton,
    button,
    choice_box,
    column,
    fill_choices,
    framed,
    label,
    row,
    scrolling,
    set_up,
)

NAME, QUESTION, PASSAGE = range(3)
MOST_TRIED = 24


def preset_choices() -> list[tuple[str, str]]:
    return [(name, name.replace("-", " ").capitalize()) for name in preset_names()]


class RubricDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, pictures: Pictures, images: Sequence[Candidate]
    ) -> None:
        super().__init__(parent, "Edit the rubric")
        self._session, self._pictures, self._images = session, pictures, images[:MOST_TRIED]
        self._name = session.book.settings.rubric.name
        self.table = set_up(
            QTableWidget(0, 3), accessibleName="Categories", wordWrap=False, tabKeyNavigation=False
        )
        self.table.setHorizontalHeaderLabels(
            ["Category", "A question to which yes is good", "Reads the passage"]
        )
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.horizontalHeader().setSectionResizeMode(QUESTION, QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setSectionResizeMode(PASSAGE, QHeaderView.ResizeMode.ResizeToContents)
        self.table.setColumnWidth(NAME, 180)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(27)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.itemChanged.connect(self._show_cost)
        self.presets = choice_box("Load a preset", self._load_preset)
        self._list_presets()
        self.add = IconButton("plus", "Add a category", self._add)
        tools = row(
            self.add,
            IconButton("minus", "Remove this category", self.remove),
            IconButton("arrow-up", "Move it up", lambda: self.shift(-1)),
            IconButton("arrow-down", "Move it down", lambda: self.shift(1)),
            STRETCH,
            self.presets,
            button("Save as preset…", self._ask_for_preset_name),
            spacing=4,
        )
        self.try_button, self._trial_note = button("Try this question", self._try), ElidedLabel("muted")
        self.try_button.setEnabled(bool(images))
        self._trial_note.setText(
            "Scores the current grid with the selected row, and stores nothing."
            if images
            else "Open a paragraph with candidates to try a question."
        )
        self.results: list[tuple[float, QFrame]] = []
        self._strip = row(STRETCH, spacing=6)
        self._trial = scrolling(self._strip, "Trial scores")
        self._trial.setFixedHeight(128)
        self._trial.hide()
        self.cost = label(role="small")
        self.apply = self.add_primary("Apply", self._apply, on_enter=False)
        self.lay_out(
            tools, self.table, row(self.try_button, self._trial_note), self._trial, self.cost, grows=1
        )
        self.resize(920, 640)
        self._fill(session.book.settings.rubric.categories, 0)
        self.table.setFocus()

    def categories(self) -> list[Category]:
        found = []
        for line in range(self.table.rowCount()):
            name, question, passage = (self.table.item(line, place) for place in (NAME, QUESTION, PASSAGE))
            assert name and question and passage
            found.append(
                Category(
                    name.text().strip(),
                    question.text().strip(),
                    passage.checkState() == Qt.CheckState.Checked,
                )
            )
        return found

    def _fill(self, categories: Sequence[Category], current: int) -> None:
        self.table.blockSignals(True)
        self.table.setRowCount(len(categories))
        for line, category in enumerate(categories):
            passage = QTableWidgetItem()
            passage.setFlags(passage.flags() & ~Qt.ItemFlag.ItemIsEditable)
            passage.setCheckState(
                Qt.CheckState.Checked if category.reads_passage else Qt.CheckState.Unchecked
            )
            for place, item in enumerate(
                (QTableWidgetItem(category.name), QTableWidgetItem(category.question), passage)
            ):
                self.table.setItem(line, place, item)
        self.table.blockSignals(False)
        self.table.setCurrentCell(min(current, len(categories) - 1), NAME)
        self.add.setEnabled(len(categories) < MAX_CATEGORIES)
        self._show_cost()

    def _show_cost(self) -> None:
        book = self._session.book
        asked = {(each.question, each.reads_passage) for each in book.settings.rubric.categories}
        new = sum((each.question, each.reads_passage) not in asked for each in self.categories())
        text = (
            f"{counted(new, 'new or reworded question')} will be scored; the other scores are kept."
            if new
            else "Nothing needs scoring again. Double-click a cell to edit it."
        )
        self.cost.setText(
            "Imported scores are in use; the rubric applies once a model scores."
            if book.scorer and book.scorer.categories
            else text
        )
        self.show_problem("")

    def _add(self) -> None:
        categories = [*self.categories(), Category("", "")]
        self._fill(categories, len(categories))
        self.table.edit(self.table.currentIndex())

    def remove(self) -> None:
        current = self.table.currentRow()
        self._fill([each for line, each in enumerate(self.categories()) if line != current], current)

    def shift(self, step: int) -> None:
        categories, current = self.categories(), self.table.currentRow()
        if current >= 0 and 0 <= current + step < len(categories):
            categories.insert(current + step, categories.pop(current))
            self._fill(categories, current + step)

    def _list_presets(self) -> None:
        fill_choices(self.presets, [("", "Load a preset"), *preset_choices()], "")

    def _load_preset(self, name: str) -> None:
        def show(rubric: Rubric) -> None:
            self._name = rubric.name
            self._fill(rubric.categories, 0)

        if name:
            self.scheduler.run(lambda: load_rubric(name), show)

    def _ask_for_preset_name(self) -> None:
        dialog = set_up(QInputDialog(self), windowTitle="Save as preset", labelText="Name:")
        dialog.textValueSelected.connect(self.save_preset)
        dialog.open()

    def save_preset(self, name: str) -> None:
        categories = tuple(self.categories())
        self.scheduler.run(
            lambda: save_preset(Rubric(name.strip(), categories)), lambda _: self._list_presets()
        )

    def _try(self) -> None:
        if self.table.currentRow() < 0:
            return
        category, session, scheduler = (
            self.categories()[self.table.currentRow()],
            self._session,
            self.scheduler,
        )
        for _, card in self.results:
            card.deleteLater()
        self.results = []
        self.show_problem("")
        self._trial_note.setText(f"Asking: {category.question}")

        def work() -> None:
            Rubric("", (category,))  # refuses an empty question
            with closing(
                try_question(session.book, session.scoring.service(), category, self._images)
            ) as answers:
                for answer in answers:
                    scheduler.report(self._show_answer, *answer)

        scheduler.run(
            work, lambda _: self._trial_note.setText(f"Best first: {category.question}"), key="trial"
        )

    def _show_answer(self, image: Candidate, score: float | None) -> None:
        figure = label("no answer" if score is None else f"{score:.1f}", "strong")
        figure.setAlignment(Qt.AlignmentFlag.AlignCenter)
        card = framed(column(Thumbnail(self._pictures, image, 120, 90), figure, spacing=2))
        self._strip.insertWidget(sum(other >= (score or 0) for other, _ in self.results), card)
        self.results.append((score or 0, card))
        self._trial.show()

    def _apply(self) -> None:
        try:
            rubric = Rubric(self._name, tuple(self.categories()))
        except CuratorError as error:
            self.show_problem(str(error))
            return
        self._session.act(commands.configure(rubric=rubric))
        self.accept()
