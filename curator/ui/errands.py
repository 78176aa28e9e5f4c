"""Things done to the book as a whole: what comes in, what goes out, and its dialogs."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from curator.book.story import Status
from curator.formats.story import STORY_SUFFIXES
from curator.formats.tables import UnnamedScores, write_csv
from curator.project import profiles
from curator.project.folders import locate_folder
from curator.project.reports import counted, listed
from curator.project.tables import PARAGRAPH_COLUMNS
from curator.ui.dialogs.evaluation import EvaluationDialog
from curator.ui.dialogs.export import ExportDialog
from curator.ui.dialogs.files import ask_for_file, ask_for_folder, ask_to_save, patterns
from curator.ui.dialogs.models import ModelsDialog
from curator.ui.dialogs.new_book import AddImagesDialog
from curator.ui.dialogs.paragraph import ParagraphDialog
from curator.ui.dialogs.reviewers import ReviewersDialog
from curator.ui.dialogs.rubric import RubricDialog
from curator.ui.dialogs.text import NoticeDialog, TextDialog
from curator.ui.dialogs.unplaced import UnplacedDialog
from curator.ui.grid.grid import Grid
from curator.ui.pictures import Pictures
from curator.ui.session import Session

TABLES = "Tables (*.csv *.tsv *.txt *.jsonl)"
PROFILES = f"Taste profiles (*{profiles.SUFFIX})"


class Errands:
    def __init__(self, parent: QWidget, session: Session, grid: Grid, pictures: Pictures) -> None:
        self._parent, self._session, self._grid, self._pictures = parent, session, grid, pictures
        self._project = session.project

    def _beside_book(self, ending: str = "") -> Path:
        path = self._project.path
        return path.with_name(path.stem + ending) if ending else path.parent

    def _report(self, title: str, work: Callable[[], list[str]]) -> None:
        self._session.said.emit("Reading…")
        self._session.act(work, lambda notices: self._show(title, notices))

    def _show(self, title: str, notices: list[str]) -> None:
        self._session.said.emit("")
        NoticeDialog(self._parent, title, notices).open()

    def _save(self, title: str, ending: str, kinds: str, write: Callable[[Path], object]) -> None:
        if path := ask_to_save(self._parent, title, self._beside_book(ending), kinds):
            self._session.slow.run(lambda: write(path), lambda _: self._session.said.emit(f"Saved {path}."))

    def add_images(self) -> None:
        AddImagesDialog(self._parent, self._session, self._pictures).open()

    def locate_folder(self) -> None:
        session = self._session
        for old in session.report.offline[:1] if session.report else ():
            if new := ask_for_folder(self._parent, f"Where is {old.name} now?", self._beside_book()):
                self._relocate(old, new)

    def _relocate(self, old: Path, new: Path) -> None:
        self._session.act(
            lambda: locate_folder(self._session.book, old, new), lambda _: self._session.watcher.rescan()
        )

    def reload_story(self) -> None:
        editing = self._project.story_editing
        if path := ask_for_file(
            self._parent, "The edited story", editing.source, patterns("Stories", STORY_SUFFIXES)
        ):
            self._report("Story reloaded", lambda: editing.reload(path))

    def place_picks(self) -> None:
        UnplacedDialog(self._parent, self._session, self._pictures).open()

    def import_votes(self) -> None:
        if path := ask_for_file(self._parent, "Import votes", self._beside_book(), TABLES):
            self._report("Votes imported", lambda: self._project.import_votes(path))

    def import_scores(self) -> None:
        if path := ask_for_file(self._parent, "Import scores", self._beside_book(), TABLES):
            self._report_scores(path, None)

    def _report_scores(self, path: Path, categories: list[str] | None) -> None:
        def work() -> list[str] | UnnamedScores:
            try:
                return self._project.import_scores(path, categories)
            except UnnamedScores as unnamed:
                return unnamed

        def done(outcome: list[str] | UnnamedScores) -> None:
            if isinstance(outcome, list):
                self._show("Scores imported", outcome)
                return
            names = [category.name for category in self._project.book.rubric.categories]
            prompt = (
                f"{path.name} lists {outcome.count} scores for each image, without names. Confirm "
                "what they are: one a line, in order."
            )
            guess = "\n".join(names) if len(names) == outcome.count else ""
            dialog = TextDialog(self._parent, "Confirm the categories", prompt, guess, lines=11)
            dialog.entered.connect(
                lambda text: self._report_scores(path, [n.strip() for n in text.splitlines() if n.strip()])
            )
            dialog.open()

        self._session.said.emit("Reading…")
        self._session.act(work, done)

    def export_book(self) -> None:
        ExportDialog(self._parent, self._session).open()

    def export_votes(self) -> None:
        self._save("Export votes", " votes.csv", "CSV (*.csv)", self._project.export_votes)

    def export_needs(self) -> None:
        def write(path: Path) -> None:
            write_csv(path, PARAGRAPH_COLUMNS, self._project.paragraphs(Status.NEEDS_CANDIDATES))

        if any(each.status is Status.NEEDS_CANDIDATES for each in self._session.book.paragraphs):
            self._save(
                "Export paragraphs that need new candidates", " needs candidates.csv", "CSV (*.csv)", write
            )
        else:
            self._session.said.emit(
                "No paragraph is marked as needing new candidates. Press G on one to mark it."
            )

    def save_taste(self) -> None:
        def write(path: Path) -> None:
            profiles.save_profile(self._session.book, self._project.learning.current(), path)

        self._save("Save taste profile", profiles.SUFFIX, PROFILES, write)

    def load_taste(self) -> None:
        if path := ask_for_file(self._parent, "Start from a taste profile", self._beside_book(), PROFILES):
            self._session.act(lambda: profiles.start_from(self._session.book, profiles.read_profile(path)))

    def forget_taste(self) -> None:
        self._session.act(lambda: profiles.start_from(self._session.book, None))

    def go_to_paragraph(self) -> None:
        dialog = ParagraphDialog(self._parent, self._session.book, "Go to paragraph", self._session.number)
        dialog.accepted.connect(lambda: self._session.go_to(dialog.paragraph.number))
        dialog.open()

    def choose_model(self) -> None:
        ModelsDialog(self._parent, self._session).open()

    def edit_rubric(self) -> None:
        images = [tile.candidate for tile in self._grid.tiles if tile.sheet and tile.candidate.present]
        RubricDialog(self._parent, self._session, self._pictures, images).open()

    def manage_reviewers(self) -> None:
        ReviewersDialog(self._parent, self._session).open()

    def evaluate(self) -> None:
        EvaluationDialog(self._parent, self._session).open()

    def retry_failures(self) -> None:
        self._session.act(self._project.retry_failures)

    def show_problems(self) -> None:
        report = self._session.report

        def work() -> list[str]:
            set_aside, unanswered = self._project.failures()
            lines = report.lines() if report else []
            if set_aside:
                lines += [
                    f"The model set aside {counted(len(set_aside), 'image')}:",
                    *listed(set_aside, len(set_aside)),
                ]
            if unanswered:
                lines.append(f"{counted(unanswered, 'score')} missing: the model's answer could not be read.")
            return lines or ["Every file was read, and the model has set none aside."]

        self._session.views.run(work, lambda lines: self._show("Problem files", lines))
