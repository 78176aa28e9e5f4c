"""An open book. Its methods are the documented Python interface; the window also uses its parts."""

import queue
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Self

from curator.book.atomic import written_atomically
from curator.book.errors import CuratorError
from curator.book.progress import Progress, no_progress
from curator.book.rubric import Rubric
from curator.book.story import Status, Story
from curator.formats.names import MatchRule
from curator.formats.story import read_story
from curator.formats.tables import VOTE_COLUMNS, write_csv
from curator.project import importing, tables
from curator.project.arranging import Arranging
from curator.project.earlier_work import EarlierWork
from curator.project.folders import add_folder
from curator.project.history import History
from curator.project.illustrating import Illustrating
from curator.project.learning import Learning
from curator.project.profiles import Profile, start_from
from curator.project.quality import Quality
from curator.project.scanning import Scanner
from curator.project.scoring_service import Phase, ScoringService, ScoringStatus, last_local_spec
from curator.project.sheets import Sheets
from curator.project.state import Level, OpenBook, Topic
from curator.project.story_editing import StoryEditing
from curator.project.tables import Row
from curator.project.voting import Voting
from curator.ranking.composite import Prior
from curator.ranking.evaluation import Evaluation, evaluate
from curator.scoring.jobs import ScorerSpec
from curator.scoring.rubrics import DEFAULT_RUBRIC, load_rubric
from curator.storage import files, paragraphs, scores, settings
from curator.storage.database import Database, discard_log

PathName = str | PathLike[str]


class Project:
    def __init__(self, db: Database) -> None:
        self.path = db.path
        self.book = OpenBook(db)
        self.history = History(self.book)
        self.voting = Voting(self.book, self.history)
        self.arranging = Arranging(self.history, self.voting)
        self.learning = Learning(self.book)
        self.quality = Quality(self.book, self.learning)
        self.sheets = Sheets(self.book)
        self.scanner = Scanner(self.book, EarlierWork(self.book, self.history, self.voting))
        self.story_editing = StoryEditing(self.book, self.history, self.voting)
        self.illustrating = Illustrating(self.book, self.voting, self.learning, self.sheets)

    @classmethod
    def open(cls, path: PathName) -> Self:
        db = Database(Path(path).resolve())
        try:
            return cls(db)
        except BaseException:
            db.close()
            raise

    @classmethod
    def create(
        cls,
        path: PathName,
        story: PathName,
        images: PathName,
        *,
        manifest: PathName | None = None,
        rubric: str | Path | Rubric | None = None,
        rule: MatchRule | None = None,
        profile: Profile | None = None,
        previewed: Story | None = None,
    ) -> Self:
        """Make the book file. Its images come in with `import_images`, or when a window opens it."""
        path, listing = Path(path).resolve(), Path(manifest) if manifest else None
        if path.exists():
            raise CuratorError(f"{path} exists already. Open it, or choose another name.")
        if not isinstance(rubric, Rubric):
            rubric = profile.rubric if profile and not rubric else load_rubric(rubric or DEFAULT_RUBRIC)
        text = previewed or read_story(Path(story))
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_atomically(path) as draft:
            db = Database.create(draft, to_be=path)
            with closing(db), db.transaction():
                paragraphs.write_story(db, text, {})
                settings.write(db, "story_file", files.relative_to_book(db, Path(story)))
                settings.write(db, "rubric", asdict(rubric))
                book = OpenBook(db)
                add_folder(book, Path(images), rule, listing, counted=previewed is not None)
                start_from(book, profile)
            discard_log(path)
        return cls.open(path)

    def close(self) -> None:
        self.book.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_folder(
        self, folder: PathName, *, manifest: PathName | None = None, rule: MatchRule | None = None
    ) -> list[str]:
        """For a folder that the book has, a new rule or manifest places its images again."""
        with self.history.acting():
            return add_folder(self.book, Path(folder), rule, Path(manifest) if manifest else None)

    def import_images(self, progress: Progress = no_progress) -> list[str]:
        """Catch up with the book's folders. Like every import, it returns notices for the user."""
        return self.scanner.scan(progress).lines()

    def import_scores(self, path: PathName, categories: Sequence[str] | None = None) -> list[str]:
        return importing.import_scores(self.book, Path(path), categories)

    def import_votes(self, path: PathName) -> list[str]:
        return importing.import_votes(self.book, self.history, Path(path))

    def set_rubric(self, rubric: Rubric) -> None:
        """Scores are kept by question, so only new or reworded questions need the model again."""
        self.book.configure(Topic.EVERYTHING, rubric=asdict(rubric))

    def score(
        self, spec: ScorerSpec | None = None, watch: Callable[[ScoringStatus], None] | None = None
    ) -> ScoringStatus:
        """Score whatever is not yet scored, with an installed model or with servers, and wait for it."""
        statuses: queue.SimpleQueue[ScoringStatus] = queue.SimpleQueue()
        service = ScoringService(self.book, spec or last_local_spec(self.book), statuses.put)
        service.start()
        try:
            while (status := statuses.get()).phase not in (Phase.DONE, Phase.FAILED, Phase.OFF):
                if watch:
                    watch(status)
        finally:
            service.stop()
        if status.error:
            raise CuratorError(status.error)
        return status

    def failures(self) -> tuple[list[tuple[str, str]], int]:
        """The images that the scorer set aside, with reasons, and how many of its answers were unreadable."""
        db, scorer = self.book.db, self.book.scorer_id
        return scores.read_set_aside(db, scorer), scores.count_unanswered(db, scorer)

    def retry_failures(self) -> None:
        with self.book.writing(Level.REVISION):
            scores.forget_failures(self.book.db, self.book.scorer_id)
        self.book.changed(Topic.IMAGES)

    def pick(self, paragraph: int, *filenames: str) -> None:
        """Make these the paragraph's winners, over all of its other candidates."""
        self.book.notice_outside_changes()
        id_, finder = self.book.numbered(paragraph).id, importing.ImageFinder(self.book)
        winners = [finder.image(paragraph, filename) for filename in filenames]
        self.voting.pick(id_, winners, self.sheets.contents(id_).images.tolist())

    def undo(self) -> None:
        self.history.undo()

    def redo(self) -> None:
        self.history.redo()

    def paragraphs(self, status: Status | None = None) -> list[Row]:
        self.book.notice_outside_changes()
        return tables.paragraph_rows(self.book, status)

    def rank(self, paragraph: int | None = None, prior: Prior | None = None) -> list[Row]:
        self.book.notice_outside_changes()
        wanted = self.book.paragraphs if paragraph is None else [self.book.numbered(paragraph)]
        taste, blend = self.learning.current(), self.sheets.blend
        blend = blend._replace(prior=prior or blend.prior)
        rows: list[Row] = []
        for each in wanted:
            if self.sheets.contents(each.id).candidates:
                winners = self.voting.winners(each.id, self.voting.owner)
                rows += tables.rank_rows(each, self.sheets.sheet(each.id, taste, blend), winners)
        return rows

    def weights(self, learner: str | None = None) -> list[Row]:
        self.book.notice_outside_changes()
        with_look = (learner or self.learning.learner) == "default"
        return tables.weight_rows(self.learning.fit_with(learner), with_look=with_look)

    def evaluate(self, test_chapters: Collection[int] | None = None) -> Evaluation:
        self.book.notice_outside_changes()
        if unknown := set(test_chapters or ()) - {chapter.number for chapter in self.book.chapters}:
            raise CuratorError(f"The story has no chapter {min(unknown)}.")
        return evaluate(self.learning.choices(), self.book.categories, self.learning.options(), test_chapters)

    def set_title_page(self, title: str | None = None, author: str | None = None) -> None:
        """For exports. What is set here outlasts a reload of the story; an empty title is ignored."""
        given = {"title": (title or "").strip() or None, "author": author and author.strip()}
        if changed := {k: v for k, v in given.items() if v not in (None, self.book.title_page[k])}:
            self.book.remember("title_page", self.book.settings.get("title_page", {}) | changed)

    def export_votes(self, path: PathName) -> None:
        self.book.notice_outside_changes()
        write_csv(Path(path), VOTE_COLUMNS, tables.vote_rows(self.book))

    def export(
        self, out: PathName, *, draft: bool = False, replace: bool = False, progress: Progress = no_progress
    ) -> list[str]:
        from curator.project.exporting import export

        self.book.notice_outside_changes()
        return export(self, Path(out), draft=draft, replace=replace, progress=progress)
