"""Making a book, and adding images to one."""

import os
import threading
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from curator.book.story import Role, Story
from curator.formats.names import MatchRule
from curator.formats.story import STORY_SUFFIXES, read_story
from curator.project import PROFILE_SUFFIX, Project, commands, read_profile
from curator.scoring.rubrics import DEFAULT_RUBRIC
from curator.ui.dialogs.base import Dialog, form
from curator.ui.dialogs.files import BOOKS, PathField, ask_for_file, ask_to_save, patterns
from curator.ui.dialogs.matching import Matching
from curator.ui.dialogs.rubric import preset_choices
from curator.ui.dialogs.structure import Structure
from curator.ui.pictures import Pictures
from curator.ui.session import Session
from curator.ui.theme import scaled
from curator.ui.widgets import choice_box, column, fill_choices, framed, label, row, set_up

_REMATCHING = (
    "Choose another folder to add it. For a folder that the book has, new settings place its images again, "
    "which cannot be undone. An image with votes also stays where it is; one that you moved is left alone."
)
_STRUCTURE = "Headings and left-out text"


class NewBookDialog(Dialog):
    created = Signal(object)  # the book's path

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "New book")
        pictures = Pictures()
        self.finished.connect(pictures.close)
        self._reading = threading.Lock()
        self._cached_story = lru_cache(maxsize=1)(read_story)
        stories = patterns("Stories", STORY_SUFFIXES)
        self.story = PathField(
            "Story",
            "Text, Markdown, HTML, EPUB, Word, OpenDocument or RTF",
            lambda start: ask_for_file(self, "The story", start, stories),
        )
        self.matching = matching = Matching(self, pictures, self._story_reader)
        self.structure = structure = Structure(self)
        self.tabs = set_up(QTabWidget(), accessibleName="Preview")
        self.tabs.addTab(framed(column(4, matching)), "Paragraphs and images")
        self.tabs.addTab(framed(column(4, structure.summary, structure)), _STRUCTURE)
        structure.changed.connect(matching.schedule)
        structure.listed.connect(self._story_listed)
        self.rubric = choice_box("Rubric")
        fill_choices(self.rubric, preset_choices(), DEFAULT_RUBRIC)
        self.taste = PathField(
            "Taste profile",
            "Optional: start from another book's taste",
            lambda start: ask_for_file(self, "Taste profile", start, f"Taste profiles (*{PROFILE_SUFFIX})"),
        )
        self.target = PathField(
            "Save as",
            "The book's file",
            lambda start: ask_to_save(self, "Save the book as", start, BOOKS, confirm=False),
        )
        self.create_button = self.add_primary("Create", self._create)
        fields = form(
            ("Story", self.story),
            ("Images", matching.folder),
            ("Manifest", matching.manifest),
            ("Names", matching.rule_fields),
        )
        rest = form(("Rubric", row(self.rubric, 8, label("Taste"), self.taste)), ("Save as", self.target))
        self.lay_out(fields, self.tabs, rest, grows=1)
        self.resize(scaled(920), scaled(680))
        self._suggested: Path | None = None
        self.story.changed.connect(self._story_changed)
        self.taste.changed.connect(
            lambda: self.rubric.setEnabled(self.taste.path is None)
        )  # a profile brings its own
        for signal in (matching.changed, self.target.changed):
            signal.connect(self._check)
        self.story.setFocus()
        self._check()

    def _read(self, path: Path) -> Story:
        """Both previews ask at once, and the file is read once."""
        with self._reading:
            return self._cached_story(path)

    def _story_reader(self) -> Callable[[], Story] | None:
        path, roles = self.story.path, self.structure.roles
        return (lambda: self._read(path).with_roles(roles)) if path else None

    def _story_listed(self) -> None:
        story = self.structure.story
        assert story
        left_out = sum(block.role is Role.LEFT_OUT for _, block in story.others)
        remarks = [f"{left_out:,} left out"] if left_out else []
        remarks += ["a gap in the numbering"] if self.structure.gaps else []
        self.tabs.setTabText(1, f"{_STRUCTURE} ({', '.join(remarks)})" if remarks else _STRUCTURE)

    def _story_changed(self) -> None:
        path = self.story.path
        self.tabs.setTabText(1, _STRUCTURE)
        # A name that is still being typed is no error yet; the other preview reports it.
        self.structure.show_story(partial(self._read, path) if path and path.is_file() else None)
        self.matching.schedule()
        if (story := self.story.path) and story.name:
            for field in (self.matching.folder, self.matching.manifest, self.taste):
                field.start = story.parent
            if self.target.path in (None, self._suggested):
                self._suggested = story.with_suffix(".curator")
                if not os.access(story.parent, os.W_OK):
                    self._suggested = Path.home() / self._suggested.name
                self.target.set_path(self._suggested)

    def _check(self) -> None:
        self.create_button.setEnabled(self.matching.ready and self.target.path is not None)

    def show_problem(self, text: str) -> None:
        super().show_problem(text)
        self._check()

    def _create(self) -> None:
        story, folder, target, taste = (
            self.story.path,
            self.matching.folder.path,
            self.target.path,
            self.taste.path,
        )
        assert story and folder and target
        path = target if target.suffix.lower() == ".curator" else Path(f"{target}.curator")
        manifest, rule, rubric = (
            self.matching.manifest.path,
            self.matching.rule,
            None if taste else self.rubric.currentData(),
        )
        roles, listed, language = self.structure.roles, self.structure.story, self.structure.language.tag
        self.create_button.setEnabled(False)

        def work() -> None:
            profile = read_profile(taste) if taste else None
            # The preview has read the story and counted the images already.
            Project.create(
                path,
                story,
                folder,
                manifest=manifest,
                rubric=rubric,
                rule=rule,
                profile=profile,
                previewed=self._read(story),
                roles=roles,
                language=language if listed and language != listed.language else None,
            ).close()

        def done(_: None) -> None:
            self.created.emit(path)
            self.accept()

        self.scheduler.run(work, done)


class AddImagesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, pictures: Pictures) -> None:
        super().__init__(parent, "Add or rematch images")
        self._session, story = session, session.book.story
        self.matching = matching = Matching(self, pictures, lambda: lambda: story)
        self.add = self.add_primary("Add", self._add)
        self.add.setEnabled(False)
        matching.changed.connect(lambda: self.add.setEnabled(matching.ready))
        fields = form(
            ("Images", matching.folder), ("Manifest", matching.manifest), ("Names", matching.rule_fields)
        )
        note = label(_REMATCHING, "small", wrap=True)
        self.lay_out(fields, note, matching, grows=2)
        self.resize(scaled(920), scaled(620))
        for first in session.book.folders[:1]:
            matching.show_folder(first.path, MatchRule(**first.rule))

    def _add(self) -> None:
        session, matching = self._session, self.matching
        folder, manifest, rule = matching.folder.path, matching.manifest.path, matching.rule
        assert folder

        def added(notices: list[str]) -> None:
            session.watcher.rescan()
            session.said.emit(" ".join(notices))

        session.act(commands.add_folder(folder, rule, manifest), added)
        self.accept()
