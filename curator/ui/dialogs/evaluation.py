"""How well the taste is learned, beside the baselines, on paragraphs that the fit did not see."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from curator.book.wording import counted
from curator.project import evaluation_of, rows, verdict_of
from curator.ranking.evaluation import Evaluation
from curator.ui.dialogs.base import Dialog, form
from curator.ui.session import Session
from curator.ui.widgets import choice_box, fill_choices, framed, label

TITLES = ("", "Pairs in order", "Could be", "Pick first", "Pick in top 3", "Rivals below it")
METHODS = 4


def _share(value: float | None) -> str:
    return "–" if value is None else f"{value:.0%}"


class EvaluationDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "How well is it learning?")
        self._session = session
        self.held_out = choice_box("Test on", lambda _: self._measure())
        chapters = [
            (str(each.number), f"{each.name}, trained on the others") for each in session.book.chapters
        ]
        fill_choices(
            self.held_out,
            [("", "Every paragraph in turn"), *(chapters if len(chapters) > 1 else ())],
            "",
        )
        self.verdict, self._basis = label(role="heading", wrap=True), label(role="small", wrap=True)
        grid = QGridLayout()
        grid.setContentsMargins(14, 12, 14, 12)
        grid.setSpacing(12)
        self.cells = [[label() for _ in TITLES] for _ in range(METHODS)]
        for line, cells in enumerate([[label(title, "small") for title in TITLES], *self.cells]):
            for place, cell in enumerate(cells):
                grid.addWidget(
                    cell, line, place, Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
                )
        self.lay_out(
            form(("Test on", self.held_out)), self.verdict, framed(grid, "card"), self._basis, dismiss="Close"
        )
        self.setMinimumWidth(700)
        self._measure()

    def _measure(self) -> None:
        self.verdict.setText("Measuring…")
        chapter, book = self.held_out.currentData(), self._session.book
        self.scheduler.run(
            lambda: evaluation_of(book, {int(chapter)} if chapter else None), self._show, key="evaluate"
        )

    def _show(self, evaluation: Evaluation) -> None:
        self.verdict.setText(verdict_of(evaluation))
        for cells, found in zip(self.cells, rows.quality_rows(evaluation), strict=True):
            interval = "–" if found["low"] is None else f"{_share(found['low'])} to {_share(found['high'])}"
            rest = (_share(found[name]) for name in ("top_1", "top_3", "mean_percentile"))
            for cell, text in zip(
                cells,
                (found["method"].capitalize(), _share(found["pairwise_accuracy"]), interval, *rest),
                strict=True,
            ):
                cell.setText(text)
        self._basis.setText(
            f"Measured on {counted(evaluation.rows[0].paragraphs, 'paragraph')}, each "
            "ordered without knowing your votes on it. Default is what Curator uses. Classic learns only the "
            "categories' weights, and the plain sum adds the categories up."
        )
