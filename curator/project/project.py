"""An open book: the documented Python interface, and the way in for the window and the commands."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Self, TypeVar, Unpack

from curator.book.errors import CuratorError
from curator.book.languages import checked_tag
from curator.book.progress import Progress, no_progress
from curator.book.rubric import Rubric
from curator.book.story import Role, Status, Story
from curator.formats.names import MatchRule
from curator.formats.story import read_story
from curator.formats.tables import VOTE_COLUMNS, write_csv
from curator.project import backups, retouching
from curator.project.ballot_page import USUAL_CANDIDATES, BallotScope, write_ballot_page
from curator.project.creating import check_vacant, create_book
from curator.project.draft import CURATOR, OWNER, Actor, Command, Draft, command
from curator.project.edits import options, votes
from curator.project.export import export
from curator.project.generation.generator import DEFAULT_RUNS, Generator, Watch
from curator.project.generation.request import Request, see_through
from curator.project.generation.status import GenerationStatus
from curator.project.ingest.answers import import_answer
from curator.project.ingest.folders import add_folder
from curator.project.ingest.report import block_rows
from curator.project.ingest.scan import Scanner
from curator.project.ingest.scores import import_scores
from curator.project.ingest.story import (
    recast,
    reload_story,
    set_block_roles,
)
from curator.project.ingest.tables import TableReader
from curator.project.ingest.votes import import_votes
from curator.project.jobs.indexing import IndexingService
from curator.project.jobs.scoring import ScoringService, last_local_spec
from curator.project.jobs.status import ScoringStatus
from curator.project.library.encoder import Encoder
from curator.project.publishing.alt_drafts import draft_alt_texts
from curator.project.publishing.alt_review import accept_drafts, describe_winner
from curator.project.publishing.details import Details, checked_changes, set_details
from curator.project.snapshot import Snapshot
from curator.project.taste import fit
from curator.project.taste.profiles import Profile, start_from
from curator.project.taste.quality import evaluation_of
from curator.project.views import library_rows, rows
from curator.project.views.alt_text import alt_text_rows
from curator.project.views.friends import friend_rows
from curator.project.views.illustrations import unplaced_notices
from curator.project.views.rows import Row
from curator.project.views.versions import version_notices, version_rows
from curator.project.writer import Writer
from curator.ranking.composite import Prior
from curator.ranking.evaluation import Evaluation
from curator.ranking.taste import Taste
from curator.scoring.jobs import ScorerSpec
from curator.scoring.rubrics import DEFAULT_RUBRIC, load_rubric
from curator.scoring.scorers import open_scorer
from curator.storage import book_file, candidates, scores, vectors
from curator.storage.database import Database

T = TypeVar("T")
PathName = str | PathLike[str]
_REMEMBERED_AT_CLOSING = 100  # winners; the next scan does the rest


class Project:
    def __init__(self, db: Database) -> None:
        self.path = db.path
        self.writer = Writer(db)
        self.scanner = Scanner(self.writer)
        self.encoder = Encoder()
        self.generator = Generator(self.writer)
        self._is_checked = False

    @classmethod
    def open(cls, path: PathName) -> Self:
        db = book_file.open_book(Path(path).resolve())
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
        language: str | None = None,
        previewed: Story | None = None,
        roles: Mapping[int, Role] | None = None,
    ) -> Self:
        """Make the book file. Its images come in with `import_images`, or when a window opens it."""
        path, listing = Path(path).resolve(), Path(manifest) if manifest else None
        check_vacant(path)
        if not isinstance(rubric, Rubric):
            rubric = profile.rubric if profile and not rubric else load_rubric(rubric or DEFAULT_RUBRIC)
        title_page = {} if language is None else {"language": checked_tag(language)}
        text, chosen = recast(previewed or read_story(Path(story)), roles or {})
        first = add_folder(Path(images), rule, listing, previewed=previewed is not None), start_from(profile)
        create_book(path, Path(story), text, chosen, first, rubric=rubric, title_page=title_page)
        return cls.open(path)

    def close(self) -> None:
        """Leave a backup, if anything was done."""
        self.encoder.close()
        self.generator.close()
        with closing(self.book.db), suppress(CuratorError, OSError):
            if self.writer.has_written:
                retouching.remember_winners(self.writer, _REMEMBERED_AT_CLOSING)
                backups.back_up(self.writer.refresh())
                self.writer.has_written = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def book(self) -> Snapshot:
        """The latest snapshot, at once. `refresh` also looks at the file."""
        return self.writer.book

    @property
    def is_read_only(self) -> bool:
        return bool(self.book.db.cannot_save)

    def refresh(self, *, check_whole: bool = False) -> Snapshot:
        """`check_whole` is for whoever is about to read all of the book anyway."""
        if check_whole and not self._is_checked:
            self.book.db.check_structure()
            self._is_checked = True
        return self.writer.refresh()

    def submit(self, command: Command[T], actor: Actor = OWNER) -> T:
        return self.writer.submit(command, actor)

    def remember(self, command: Command[None]) -> None:
        """For what is only a convenience to keep: a read-only book or a full disk is no error."""
        with suppress(CuratorError):
            self.submit(command, CURATOR)

    def store_taste(self, fitted: tuple[Snapshot, Taste] | None = None) -> tuple[Snapshot, Taste]:
        """Keep a fit, by default the present one, in the book, so that the next program starts at once."""
        book, taste = fitted or (book := self.refresh(), fit.taste_of(book))
        if not fit.is_stored(book):
            self.remember(fit.store_taste(book, taste))
        return book, taste

    def actor(self, reviewer: str | None) -> Actor:
        return OWNER if reviewer is None else Actor(options.spelled(self.book, reviewer))

    def add_folder(
        self, folder: PathName, *, manifest: PathName | None = None, rule: MatchRule | None = None
    ) -> list[str]:
        """For a folder that the book has, a new rule or manifest places its images again."""
        return self.submit(
            add_folder(Path(folder).absolute(), rule, Path(manifest).absolute() if manifest else None)
        )

    def import_images(self, progress: Progress = no_progress) -> list[str]:
        """Catch up with the book's folders. Like every import, it returns notices for the user."""
        return self.scanner.scan(progress).lines()

    def import_scores(
        self, path: PathName, categories: Sequence[str] | None = None, *, confirmed: bool = False
    ) -> list[str]:
        return self.submit(import_scores(Path(path).absolute(), categories, confirmed))

    def import_votes(
        self, path: PathName, *, reviewer: str | None = None, confirmed: bool = False
    ) -> list[str]:
        notices = self.submit(import_votes(Path(path), reviewer, confirmed))
        retouching.remember_winners(self.writer)
        return notices

    def import_answer(self, text: str, *, reviewer: str | None = None) -> list[str]:
        """A friend's answer as pasted text. `import_votes` reads it from a file."""
        return self.submit(import_answer(text, reviewer))

    def write_ballot(
        self,
        out: PathName,
        *,
        chapters: Collection[int] = (),
        paragraphs: Collection[int] = (),
        candidates: int = USUAL_CANDIDATES,
        replace: bool = False,
        progress: Progress = no_progress,
    ) -> list[str]:
        """One page on which friends vote: on these chapters and paragraphs, or else on all."""
        scope, retouched = BallotScope(chapters, paragraphs, candidates), list[str]()
        rescan = partial(self._rescan, progress, retouched)
        return write_ballot_page(self.refresh(), rescan, Path(out), scope, replace, progress) + retouched

    def _rescan(self, progress: Progress, retouched: list[str]) -> Snapshot:
        if not self.is_read_only:
            retouched.extend(self.scanner.scan(progress).retouches.lines())
        return self.book

    def friends(self) -> list[Row]:
        """What each guest chose and said."""
        return friend_rows(self.refresh())

    def reload_story(self, path: PathName | None = None, *, confirmed: bool = False) -> list[str]:
        notices = self.submit(reload_story(Path(path) if path else None, confirmed))
        return notices + unplaced_notices(self.book)

    def blocks(self) -> list[Row]:
        """All of the story file's text, with what was made of each piece."""
        return block_rows(self.refresh().story)

    def set_block_roles(self, roles: Mapping[int, str]) -> list[str]:
        """By the numbers that `blocks` gives. The roles outlast a reload, and picks stay with their text."""
        notices = self.submit(set_block_roles({block - 1: Role.named(role) for block, role in roles.items()}))
        return notices + unplaced_notices(self.book)

    def set_rubric(self, rubric: Rubric) -> None:
        """Scores are kept by question, so only new or reworded questions need the model again."""
        self.submit(options.configure(rubric=rubric))

    def score(
        self,
        spec: ScorerSpec | None = None,
        watch: Callable[[ScoringStatus], None] | None = None,
        *,
        retry: bool = False,
    ) -> ScoringStatus:
        """Score whatever is not yet scored, with an installed model or with servers, and wait for it."""
        service = ScoringService(self.writer, spec or last_local_spec(self.refresh()), retry=retry)
        return service.complete(watch)

    def index(
        self, watch: Callable[[ScoringStatus], None] | None = None, *, retry: bool = False
    ) -> ScoringStatus:
        """Index whatever is not yet indexed, with the installed model, and wait for it."""
        return IndexingService(self.writer, retry=retry).complete(watch)

    def generate(
        self,
        paragraph: int | None,
        comfyui: str,
        *,
        like: str | None = None,
        workflow: PathName | None = None,
        prompt: str | None = None,
        count: int = DEFAULT_RUNS,
        confirmed: bool = False,
        watch: Watch | None = None,
    ) -> GenerationStatus:
        """Run a graph `count` times for a paragraph, or with None for each marked one, and wait."""
        request = Request.of(self.refresh(), paragraph, like, workflow, prompt)
        orders = request.place(self.generator, comfyui, count, confirmed=confirmed)
        return see_through(self.generator, self.scanner, orders, watch)

    def review_graph(
        self, paragraph: int, *, like: str | None = None, workflow: PathName | None = None
    ) -> str:
        """What `generate` would run. Nothing is sent."""
        return Request.of(self.refresh(), paragraph, like, workflow, None).review

    def finish_generating(self, watch: Watch | None = None) -> GenerationStatus:
        """Go on with what this user left unfinished for the book, and wait."""
        return see_through(self.generator, self.scanner, self.generator.open_orders(), watch)

    def send_new_files_to(self, paragraph: int | None, progress: Progress = no_progress) -> None:
        """Whatever their names, until it is called with None. Files that are there already go as before."""
        wanted = None if paragraph is None else self.refresh().numbered(paragraph).id
        self.scanner.scan(progress)
        self.submit(options.configure(new_files_to=wanted))

    def failures(self) -> tuple[list[tuple[str, str]], int]:
        """The images that either model set aside, with reasons, and how many answers were unreadable."""
        db, scorer = self.book.db, self.book.settings.scorer
        set_aside = dict(vectors.read_set_aside(db) + scores.read_set_aside(db, scorer))
        return list(set_aside.items()), scores.count_unanswered(db, scorer)

    def retry_failures(self) -> None:
        self.submit(options.retry_failures())

    def pick(self, paragraph: int, *filenames: str, reviewer: str | None = None) -> None:
        """Make these the paragraph's winners, over all of its other candidates."""
        self.submit(_pick_by_name(paragraph, filenames), self.actor(reviewer))
        retouching.remember_winners(self.writer)

    def versions(self, paragraph: int | None = None) -> list[Row]:
        """Each winner's original and versions, with their paths, prompts and seeds."""
        book = self.refresh()
        return version_rows(book, None if paragraph is None else book.numbered(paragraph).number)

    def use_version(self, paragraph: int, filename: str) -> list[str]:
        """Use a version of the winner in its place. The pick, crop and alt text stay."""
        version = retouching.candidate_named(self.refresh(), paragraph, filename)
        return retouching.use_stacked(self.writer, [version])

    def use_original(self, paragraph: int, *, winner: str | None = None) -> list[str]:
        return retouching.use_original(
            self.writer, retouching.winner_named(self.refresh(), paragraph, winner)
        )

    def replace_with_file(self, paragraph: int, path: PathName, *, winner: str | None = None) -> list[str]:
        """Use any picture in the winner's place. `winner` names one of several."""
        replaced = retouching.winner_named(self.refresh(), paragraph, winner)
        return retouching.replace_with_file(self.writer, replaced, Path(path))

    def mark(self, paragraph: int, status: Status) -> None:
        self.submit(votes.set_status(self.refresh().numbered(paragraph).id, Status(status)))

    def undo(self, *, reviewer: str | None = None) -> str:
        """Returns what happened, in a sentence."""
        return self.writer.undo(self.actor(reviewer))[0]

    def redo(self, *, reviewer: str | None = None) -> str:
        return self.writer.undo(self.actor(reviewer), redo=True)[0]

    def paragraphs(self, status: Status | None = None) -> list[Row]:
        return rows.paragraph_rows(self.refresh(), status)

    def rank(self, paragraph: int | None = None, prior: Prior | None = None) -> list[Row]:
        self.refresh(check_whole=paragraph is None)
        book, taste = self.store_taste()
        wanted = book.paragraphs if paragraph is None else [book.numbered(paragraph)]
        return rows.rank_rows(book, wanted, taste, prior)

    def search(
        self, text: str = "", *, like: str | None = None, limit: int = library_rows.DEFAULT_LIMIT
    ) -> list[Row]:
        """By what the pictures show, their prompts and their names; `like` is an image's filename."""
        self.scanner.read_prompts()
        return library_rows.search_rows(self.refresh(), self.encoder, text, like, limit)

    def suggest(self, progress: Progress = no_progress) -> list[Row]:
        """Five paragraphs for each image that has none. Nothing is placed."""
        self.scanner.read_prompts(progress)
        return library_rows.suggestion_rows(self.refresh(), progress)

    def weights(self, learner: str | None = None) -> list[Row]:
        return rows.weight_rows(self.refresh() if learner else self.store_taste()[0], learner)

    def evaluate(self, test_chapters: Collection[int] | None = None) -> Evaluation:
        return evaluation_of(self.refresh(), test_chapters)

    def set_title_page(
        self,
        title: str | None = None,
        author: str | None = None,
        language: str | None = None,
        **details: Unpack[Details],
    ) -> None:
        """For exports. What is set here outlasts a reload of the story; an empty title is ignored."""
        self.submit(
            set_details(
                checked_changes(self.refresh(), title=title, author=author, language=language, **details)
            )
        )

    def alt_texts(self, paragraph: int | None = None) -> list[Row]:
        return alt_text_rows(self.refresh(), paragraph)

    def draft_alt_texts(
        self, spec: ScorerSpec | None = None, progress: Progress = no_progress, *, again: bool = False
    ) -> list[str]:
        """For the winners that have none, by an installed model or servers. `again` replaces drafts."""
        return draft_alt_texts(
            self.writer,
            lambda: closing(open_scorer(spec or last_local_spec(self.book))),
            progress,
            again=again,
        )

    def accept_alt_texts(self, paragraph: int | None = None) -> None:
        """Mark the drafts as reviewed."""
        self.submit(accept_drafts(paragraph))

    def set_alt_text(self, paragraph: int, text: str, filename: str | None = None) -> None:
        self.submit(describe_winner(paragraph, text, filename))

    def export_votes(self, path: PathName) -> None:
        write_csv(Path(path), VOTE_COLUMNS, rows.vote_rows(self.refresh(check_whole=True), with_cleared=True))

    def export(
        self,
        out: PathName,
        *,
        draft: bool = False,
        replace: bool = False,
        progress: Progress = no_progress,
        title: str | None = None,
        author: str | None = None,
        language: str | None = None,
        trim: str | None = None,
        bleed: bool | None = None,
        placement: str | None = None,
        **details: Unpack[Details],
    ) -> list[str]:
        """The book keeps what `set_title_page` takes, if it can be written. It keeps no print setting."""
        book = self.refresh(check_whole=True)
        changes = checked_changes(book, title=title, author=author, language=language, **details)
        printing = {"trim": trim, "bleed": bleed, "placement": placement}
        retouched: list[str] = []
        rescan = partial(self._rescan, progress, retouched)
        notices = export(
            book, rescan, Path(out), changes, printing, draft=draft, replacing=replace, progress=progress
        )
        notices += retouched or version_notices(self.book)
        try:
            if changes:
                self.submit(set_details(changes))
        except CuratorError as error:
            notices.append(f"The title page is in this export, but the book could not keep it. {error}")
        return notices


@command("Pick", guests=True)
def _pick_by_name(draft: Draft, number: int, filenames: Sequence[str]) -> None:
    book, reader = draft.book, TableReader(draft.book)
    paragraph = book.numbered(number).id
    winners = [reader.image(paragraph, number, filename) for filename in filenames]
    shown = [each.image for each in candidates.read(book.db, book.folder_paths, paragraph) if each.active]
    votes.pick(paragraph, winners, shown).run(draft)
