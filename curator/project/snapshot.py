"""The book as it stood after one commit. Any thread may read it, for as long as it likes."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from curator.book.ballot import Ballot, Comment, Kind
from curator.book.errors import CuratorError
from curator.book.story import BookParagraph, Chapter, Placed, Status, Story, Surroundings
from curator.project import settings
from curator.project.settings import Settings
from curator.scoring.passage import passage_for
from curator.storage import ballots, commits, files, paragraphs, scores
from curator.storage.commits import Commit, Topic
from curator.storage.database import Database
from curator.storage.files import Folder
from curator.storage.scores import StoredScorer

P = ParamSpec("P")
T = TypeVar("T")
_memo_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Candidates and scores are too many to load at once: `derived` functions read them by paragraph."""

    db: Database
    head: Commit
    stamps: Mapping[Topic, Mapping[int, int]]  # the last revision that touched each paragraph
    settings: Settings
    scorers: list[StoredScorer]
    folders: tuple[Folder, ...]
    chapters: tuple[Chapter, ...]
    by_id: Mapping[int, BookParagraph]  # also those that have left the story
    paragraphs: list[BookParagraph]
    others: tuple[Placed, ...]
    surroundings: Surroundings
    votes: Mapping[int, list[Ballot]]  # by paragraph
    comments: Mapping[int, list[Comment]]
    guest: str = ""  # whose eyes it is for, if not the owner's
    memo: dict[object, Any] = field(default_factory=dict)  # shared with the snapshots that follow

    @classmethod
    def load(cls, db: Database) -> "Snapshot":
        votes: dict[int, list[Ballot]] = {}
        for ballot in ballots.read(db):
            votes.setdefault(ballot.paragraph, []).append(ballot)
        parts = _read_settings(db) | _read_folders(db) | _read_story(db)
        parts |= {"votes": votes, "comments": ballots.read_comments(db)}
        return cls(db, commits.head(db), commits.changes_since(db, 0), **parts)

    def advanced(self) -> "Snapshot":
        """The book as it is now, sharing with this snapshot all that has not changed."""
        db, changes = self.db, commits.changes_since(self.db, self.head.revision)
        parts: dict[str, Any] = {}
        if voted := changes.get(Topic.VOTES):
            parts["votes"] = {**self.votes, **{paragraph: ballots.read(db, paragraph) for paragraph in voted}}
            parts["comments"] = {**self.comments, **ballots.read_comments(db, voted)}
            reread = (paragraphs.read(db, paragraph) for paragraph in voted)
            if marked := {each.id: each for each in reread if each != self.by_id.get(each.id)}:
                parts["by_id"] = {**self.by_id, **marked}
                parts["paragraphs"] = [marked.get(each.id, each) for each in self.paragraphs]
        for topic, read in _READERS.items():
            parts |= read(db) if topic in changes else {}
        stamps = {topic: {**self.stamps.get(topic, {}), **touched} for topic, touched in changes.items()}
        return replace(self, head=commits.head(db), stamps={**self.stamps, **stamps}, **parts)

    def seen_by(self, reviewer: str) -> "Snapshot":
        """For a guest, the book without the others' votes. Nothing derived from it can show the pick."""
        if self.owner in (None, reviewer):
            return self
        votes = {key: [b for b in cast if b.reviewer == reviewer] for key, cast in self.votes.items()}
        memo = self.memo.setdefault(("guest", reviewer), {})
        return replace(self, votes=votes, comments={}, guest=reviewer, memo=memo)

    def stamp(self, topic: Topic, paragraph: int | None = None) -> int:
        """Differs once anything under the topic has changed, in this paragraph or in any."""
        stamps = self.stamps.get(topic, {})
        return max(stamps.values(), default=0) if paragraph is None else stamps.get(paragraph, 0)

    @property
    def layout(self) -> tuple[int, int, int]:
        """Differs once the same file name could give another paragraph."""
        return id(self.memo), self.stamp(Topic.STORY), self.stamp(Topic.FOLDERS)

    @cached_property
    def folder_paths(self) -> dict[int, Path]:
        return {folder.id: folder.path for folder in self.folders}

    @property
    def title_page(self) -> dict[str, str]:
        return {**self.settings.story, **self.settings.title_page}

    @property
    def story(self) -> Story:
        return Story(
            chapters=self.chapters, paragraphs=tuple(self.paragraphs), others=self.others, **self.title_page
        )

    @property
    def story_file(self) -> Path:
        return files.locate(self.db, self.settings.story_file)

    def numbered(self, number: int) -> BookParagraph:
        if not 1 <= number <= len(self.paragraphs):
            raise CuratorError(f"There is no paragraph {number}: the story has {len(self.paragraphs)}.")
        return self.paragraphs[number - 1]

    def source_of(self, image: int) -> tuple[str, Path] | None:
        """The content id and path of a file in which a model can look at an image."""
        found = scores.source_of(self.db, image)
        if not found or found[1] not in self.folder_paths:
            return None
        content_id, folder, name = found
        return content_id, self.folder_paths[folder] / name

    def passage(self, paragraph: int) -> str:
        stored = self.by_id[paragraph]
        return passage_for(self.paragraphs, stored.number - 1) if stored.number else stored.text

    @property
    def scorer(self) -> StoredScorer | None:
        return next((each for each in self.scorers if each.id == self.settings.scorer), None)

    @property
    def is_indexed(self) -> bool:
        """Whether the index has begun on this book."""
        return Topic.TEXTS in self.stamps

    @property
    def categories(self) -> tuple[str, ...]:
        """The rubric's categories, or the columns of the imported scores that are in use."""
        imported = self.scorer.categories if self.scorer else ()
        return imported or tuple(category.name for category in self.settings.rubric.categories)

    def question_keys(self, paragraph: int) -> list[int]:
        """The key under which a model's answer to each of the rubric's questions is stored."""
        passage = self.passage(paragraph)
        return [
            scores.question_key(category.question, passage if category.reads_passage else "")
            for category in self.settings.rubric.categories
        ]

    @property
    def owner(self) -> str | None:
        return self.settings.owner

    @property
    def trainers(self) -> set[str | None]:
        """Those whose votes train the owner's taste."""
        return {self.owner, *self.settings.included_guests}

    @cached_property
    def ballots(self) -> list[Ballot]:
        """All, in the order they were cast."""
        return sorted((each for some in self.votes.values() for each in some), key=lambda each: each.position)

    def cast_by(self, reviewer: str | None, paragraph: int, kind: Kind) -> list[Ballot]:
        return [b for b in self.votes.get(paragraph, ()) if b.kind is kind and b.reviewer == reviewer]

    def winners(self, paragraph: int, reviewer: str | None) -> list[int]:
        """The images of the reviewer's latest pick."""
        picks = (ballot.marked for ballot in reversed(self.cast_by(reviewer, paragraph, Kind.PICK)))
        return next(filter(None, picks), [])

    def rejects(self, paragraph: int, reviewer: str | None) -> set[int]:
        rejected = {image for each in self.cast_by(reviewer, paragraph, Kind.REJECT) for image in each.marked}
        return rejected - set(self.winners(paragraph, reviewer))

    @cached_property
    def picks(self) -> dict[int, list[int]]:
        """The owner's winners, or this guest's, for each paragraph that has any, in the story or not."""
        reviewer = self.guest or self.owner
        return {each: winners for each in self.votes if (winners := self.winners(each, reviewer))}

    def is_open(self, paragraph: BookParagraph, reviewer: str) -> bool:
        return paragraph.status is Status.OPEN and not self.winners(paragraph.id, reviewer)


def _read_settings(db: Database) -> dict[str, Any]:
    return {
        "settings": settings.decode(db.rows("SELECT * FROM settings")),
        "scorers": scores.read_scorers(db),
    }


def _read_folders(db: Database) -> dict[str, Any]:
    return {"folders": files.read_folders(db)}


def _read_story(db: Database) -> dict[str, Any]:
    stored, others = paragraphs.read_all(db), paragraphs.read_blocks(db)
    in_story = [paragraph for paragraph in stored if paragraph.number]
    return {
        "chapters": paragraphs.read_chapters(db),
        "by_id": {paragraph.id: paragraph for paragraph in stored},
        "paragraphs": in_story,
        "others": others,
        "surroundings": Surroundings.of(others, len(in_story)),
    }


_READERS = {Topic.SETTINGS: _read_settings, Topic.FOLDERS: _read_folders, Topic.STORY: _read_story}

Derivation = Callable[Concatenate[Snapshot, P], T]


def derived(inputs: Callable[..., object], keep: float = 1) -> Callable[[Derivation[P, T]], Derivation[P, T]]:
    """Cache a function of a snapshot for as long as `inputs`, given the same arguments, stays equal.

    `keep` is for how many different arguments. The results are shared, and must not be changed.
    """

    def decorate(compute: Derivation[P, T]) -> Derivation[P, T]:
        @wraps(compute)
        def cached(book: Snapshot, /, *arguments: P.args, **named: P.kwargs) -> T:
            results, now = book.memo.setdefault(compute, {}), inputs(book, *arguments)
            known = results.get(arguments)
            if known is None or known[0] != now:
                known = now, compute(book, *arguments, **named)
            with _memo_lock:
                results.pop(arguments, None)
                results[arguments] = known
                if len(results) > keep:
                    del results[next(iter(results))]
            return known[1]

        return cached

    return decorate
