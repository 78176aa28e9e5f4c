"""Things done to the book as a whole: what comes in, what goes out, and its dialogs."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from curator.book.errors import Unconfirmed
from curator.book.story import Status
from curator.book.wording import counted, listed
from curator.formats.story import STORY_SUFFIXES
from curator.formats.tables import VOTE_COLUMNS, UnnamedScores, write_csv
from curator.project import PROFILE_SUFFIX, Command, WhoseVotes, commands, read_profile, rows, save_profile
from curator.ui.dialogs.alt_text import AltTextDialog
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
from curator.ui.scheduler import Handlers
from curator.ui.session import Session
from curator.ui.widgets import ask

TABLES = "Tables (*.csv *.tsv *.txt *.jsonl)"
PROFILES = f"Taste profiles (*{PROFILE_SUFFIX})"


class BookActions:
    def __init__(self, parent: QWidget, session: Session, grid: Grid, pictures: Pictures) -> None:
        self._parent, self._session, self._grid, self._pictures = parent, session, grid, pictures
        self._project = session.project

    def _beside_book(self, ending: str = "") -> Path:
        path = self._project.path
        return path.with_name(path.stem + ending) if ending else path.parent

    def _import(
        self, title: str, command: Callable[[bool], Command[list[str]]], handlers: Handlers | None = None
    ) -> None:
        """`command` is told whether the user has confirmed it."""

        def attempt(confirmed: bool) -> None:
            self._session.said.emit("Reading…")
            self._session.act(
                command(confirmed),
                lambda notices: self._show(title, notices),
                {Unconfirmed: confirm, **(handlers or {})},
            )

        def confirm(question: Unconfirmed) -> None:
            self._session.said.emit("")
            ask(self._parent, str(question), "Yes", lambda: attempt(True))

        attempt(False)

    def _ask_for_text(
        self, title: str, prompt: str, text: str, lines: int, entered: Callable[[str], object]
    ) -> None:
        self._session.said.emit("")
        dialog = TextDialog(self._parent, title, prompt, text, lines)
        dialog.entered.connect(entered)
        dialog.open()

    def _show(self, title: str, notices: list[str]) -> None:
        self._session.said.emit("")
        NoticeDialog(self._parent, title, notices).open()

    def _save(self, title: str, ending: str, kinds: str, write: Callable[[Path], object]) -> None:
        if path := ask_to_save(self._parent, title, self._beside_book(ending), kinds):
            self._session.scheduler.run(
                lambda: write(path), lambda _: self._session.said.emit(f"Saved {path}.")
            )

    def add_images(self) -> None:
        AddImagesDialog(self._parent, self._session, self._pictures).open()

    def locate_folder(self) -> None:
        session = self._session
        for old in session.report.offline[:1] if session.report else ():
            if new := ask_for_folder(self._parent, f"Where is {old.name} now?", self._beside_book()):
                self._relocate(old, new)

    def _relocate(self, old: Path, new: Path) -> None:
        self._session.act(commands.locate_folder(old, new), lambda _: self._session.watcher.rescan())

    def reload_story(self) -> None:
        start, kinds = self._session.book.story_file, patterns("Stories", STORY_SUFFIXES)
        if path := ask_for_file(self._parent, "The edited story", start, kinds):
            self._import("Story reloaded", lambda confirmed: commands.reload_story(path, confirmed))

    def place_picks(self) -> None:
        UnplacedDialog(self._parent, self._session, self._pictures).open()

    def import_votes(self) -> None:
        if path := ask_for_file(self._parent, "Import votes", self._beside_book(), TABLES):
            self._import_votes(path, None)

    def _import_votes(self, path: Path, reviewer: str | None) -> None:
        def ask_whose(_: WhoseVotes) -> None:
            owner = self._session.book.owner
            prompt = (
                f"{path.name} has new votes under the owner's name, “{owner}”. Type the name of the guest "
                f"who cast them. Type {owner} only if they are the owner's own: they will change the picks."
            )
            self._ask_for_text(
                "Whose votes are these?", prompt, "", 1, lambda name: self._import_votes(path, name)
            )

        self._import(
            "Votes imported",
            lambda confirmed: commands.import_votes(path, reviewer, confirmed),
            {WhoseVotes: ask_whose},
        )

    def import_scores(self) -> None:
        if path := ask_for_file(self._parent, "Import scores", self._beside_book(), TABLES):
            self._import_scores(path, None)

    def _import_scores(self, path: Path, categories: list[str] | None) -> None:
        def entered(text: str) -> None:
            self._import_scores(path, [name.strip() for name in text.splitlines() if name.strip()])

        def ask_for_names(unnamed: UnnamedScores) -> None:
            names = [category.name for category in self._session.book.settings.rubric.categories]
            prompt = (
                f"{path.name} lists {unnamed.count} scores for each image, without names. Confirm "
                "what they are: one a line, in order."
            )
            guess = "\n".join(names) if len(names) == unnamed.count else ""
            self._ask_for_text("Confirm the categories", prompt, guess, 11, entered)

        self._import(
            "Scores imported",
            lambda confirmed: commands.import_scores(path, categories, confirmed),
            {UnnamedScores: ask_for_names},
        )

    def export_book(self) -> None:
        ExportDialog(self._parent, self._session, self._pictures).open()

    def review_alt_text(self) -> None:
        AltTextDialog(self._parent, self._session, self._pictures).open()

    def export_votes(self) -> None:
        def write_own(path: Path) -> None:
            """The others' votes would show a guest the picks."""
            found = rows.vote_rows(self._project.refresh(), with_cleared=True)
            write_csv(path, VOTE_COLUMNS, [row for row in found if row["reviewer"] == guest])

        guest = self._session.book.guest
        self._save(
            "Export votes", " votes.csv", "CSV (*.csv)", write_own if guest else self._project.export_votes
        )

    def export_needs(self) -> None:
        def write(path: Path) -> None:
            write_csv(path, rows.PARAGRAPH_COLUMNS, self._project.paragraphs(Status.NEEDS_CANDIDATES))

        if any(each.status is Status.NEEDS_CANDIDATES for each in self._session.book.paragraphs):
            self._save(
                "Export paragraphs that need new candidates", " needs candidates.csv", "CSV (*.csv)", write
            )
        else:
            self._session.said.emit(
                "No paragraph is marked as needing new candidates. Press G on one to mark it."
            )

    def save_taste(self) -> None:
        book = self._session.book
        self._save("Save taste profile", PROFILE_SUFFIX, PROFILES, lambda path: save_profile(book, path))

    def load_taste(self) -> None:
        if path := ask_for_file(self._parent, "Start from a taste profile", self._beside_book(), PROFILES):
            session = self._session
            session.scheduler.run(
                lambda: read_profile(path), lambda found: session.act(commands.start_from(found))
            )

    def forget_taste(self) -> None:
        self._session.act(commands.start_from(None))

    def go_to_paragraph(self) -> None:
        dialog = ParagraphDialog(self._parent, self._session.book, "Go to paragraph", self._session.number)
        dialog.accepted.connect(lambda: self._session.go_to(dialog.paragraph.number))
        dialog.open()

    def choose_model(self) -> None:
        ModelsDialog(self._parent, self._session).open()

    def edit_rubric(self) -> None:
        images = [tile.candidate for tile in self._grid.tiles if tile.ranked and tile.candidate.present]
        RubricDialog(self._parent, self._session, self._pictures, images).open()

    def manage_reviewers(self) -> None:
        ReviewersDialog(self._parent, self._session).open()

    def evaluate(self) -> None:
        EvaluationDialog(self._parent, self._session).open()

    def retry_failures(self) -> None:
        self._session.act(commands.retry_failures())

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

        self._session.scheduler.run(work, lambda lines: self._show("Problem files", lines))
