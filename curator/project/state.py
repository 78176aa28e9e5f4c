"""What is kept in memory of an open book, and the news of its changes."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import Any, NamedTuple

from curator.book.ballot import Ballot
from curator.book.errors import CuratorError
from curator.book.rubric import Category, Rubric
from curator.book.story import BookParagraph, Story
from curator.scoring.passage import passage_for
from curator.storage import ballots, paragraphs, scores, settings
from curator.storage.database import Database
from curator.storage.scores import StoredScorer


class Topic(Enum):
    VOTES = auto()  # ballots, and what the user says of a paragraph
    IMAGES = auto()
    SCORES = auto()
    SETTINGS = auto()  # how to learn and rank
    EVERYTHING = auto()  # the story, the rubric or the scorer


@dataclass(frozen=True)
class Change:
    topic: Topic
    paragraphs: frozenset[int] | None  # ids; None means any

    def touches(self, paragraph: int) -> bool:
        return self.paragraphs is None or paragraph in self.paragraphs


class Level(IntEnum):
    """How deep a write goes. The book counts the writes that reach each level, so that others can tell."""

    REVISION = 0  # images and scores
    EDITION = 1  # votes and settings too
    LAYOUT = 2  # also the story, or how names are matched to it


class Stamp(NamedTuple):
    epoch: int
    images: int
    scores: int


class OpenBook:
    """Any thread may read these attributes: they are replaced whole, after the change is on disk."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.listeners: list[Callable[[Change], None]] = []
        self._refreshing = threading.RLock()
        self._epoch = 0
        self._versions: Counter[tuple[Topic, int]] = Counter()
        self._followed = [self.count(level) for level in Level]  # writes that we made, or have loaded
        self._revision = self._followed[Level.REVISION]
        self._load()

    def _load(self) -> None:
        layout = self.count(Level.LAYOUT)
        self.settings = settings.read_all(self.db)
        stored = paragraphs.read_all(self.db)
        self.by_id = {paragraph.id: paragraph for paragraph in stored}
        self.paragraphs = [paragraph for paragraph in stored if paragraph.number]
        self.chapters = paragraphs.read_chapters(self.db)
        rubric = self.settings["rubric"]
        self.rubric = Rubric(rubric["name"], tuple(Category(**each) for each in rubric["categories"]))
        self.scorers = scores.read_scorers(self.db)
        self._ballots: dict[int, dict[int, Ballot]] = {}
        for position, ballot in ballots.read(self.db).items():
            self._ballots.setdefault(ballot.paragraph, {})[position] = ballot
        self._order_ballots()
        self.layout = layout

    def _order_ballots(self) -> None:
        by_position = {key: ballot for group in self._ballots.values() for key, ballot in group.items()}
        self.ballots = [by_position[position] for position in sorted(by_position)]

    def ballots_for(self, paragraph: int) -> list[Ballot]:
        return list(self._ballots.get(paragraph, {}).values())

    @property
    def title_page(self) -> dict[str, str]:
        """Title, author and language: what the user has set, over what the story's file says."""
        return dict(self.settings["story"] | self.settings.get("title_page", {}))

    @property
    def story(self) -> Story:
        return Story(chapters=self.chapters, paragraphs=tuple(self.paragraphs), **self.title_page)

    def numbered(self, number: int) -> BookParagraph:
        if not 1 <= number <= len(self.paragraphs):
            raise CuratorError(f"There is no paragraph {number}: the story has {len(self.paragraphs)}.")
        return self.paragraphs[number - 1]

    @property
    def scorer(self) -> StoredScorer | None:
        return next((each for each in self.scorers if each.id == self.settings.get("scorer")), None)

    @property
    def scorer_id(self) -> int:
        return int(self.settings.get("scorer") or 0)

    @property
    def categories(self) -> tuple[str, ...]:
        """The rubric's categories, or the columns of the imported scores that are in use."""
        imported = self.scorer.categories if self.scorer else ()
        return imported or tuple(category.name for category in self.rubric.categories)

    def passage(self, paragraph: int) -> str:
        stored = self.by_id[paragraph]
        return passage_for(self.paragraphs, stored.number - 1) if stored.number else stored.text

    def question_keys(self, paragraph: int) -> list[int]:
        """The key under which each category's score for this paragraph is stored."""
        if self.scorer and self.scorer.categories:
            return [imported_key(name, paragraph) for name in self.scorer.categories]
        passage = self.passage(paragraph)
        return [
            scores.question_key(category.question, passage if category.reads_passage else "")
            for category in self.rubric.categories
        ]

    def count(self, level: Level) -> int:
        return int(settings.read(self.db, level.name.lower()) or 0)

    @contextmanager
    def writing(self, depth: Level = Level.EDITION) -> Iterator[None]:
        """A transaction that changes the book's facts, and so outdates the cached fit."""
        before = None
        try:
            with self.db.transaction():
                yield
                before = list(self._followed)
                for level in (each for each in Level if each <= depth):
                    count = self.count(level)
                    settings.write(self.db, level.name.lower(), count + 1)
                    self._followed[level] += self._followed[level] == count
        except BaseException:
            self._followed = before or self._followed
            raise

    def revision(self) -> int:
        """The last write that what is in memory has followed."""
        return self._revision

    def configure(self, topic: Topic, **values: Any) -> None:
        with self.writing():
            for key, value in values.items():
                settings.write(self.db, key, value)
        self.changed(topic)

    def remember(self, key: str, value: Any) -> None:
        """Keep something that no ranking depends on, such as where the window was left."""
        settings.write(self.db, key, value)
        with self._refreshing:
            self.settings = self.settings | {key: value}

    def stamp(self, paragraph: int) -> Stamp:
        """Differs once the paragraph's candidates or their scores have changed."""
        return Stamp(
            self._epoch, self._versions[Topic.IMAGES, paragraph], self._versions[Topic.SCORES, paragraph]
        )

    def changed(self, topic: Topic, touched: Iterable[int] | None = None) -> None:
        """Catch up with what was just written, then tell the listeners, on this thread."""
        change = Change(topic, None if touched is None else frozenset(touched))
        with self._refreshing:
            revision = self._followed[Level.REVISION]
            if topic is Topic.EVERYTHING:
                self._load()
                self._epoch += 1
            elif topic is Topic.SETTINGS:
                self.settings = settings.read_all(self.db)
            elif topic is Topic.VOTES:
                self._reload_votes(change.paragraphs or ())
            elif change.paragraphs is None:
                self._epoch += 1
            else:
                self._versions.update((topic, paragraph) for paragraph in change.paragraphs)
            self._revision = revision
        for listener in list(self.listeners):
            listener(change)

    def _reload_votes(self, touched: Iterable[int]) -> None:
        self.settings = settings.read_all(self.db)  # a first vote names the owner
        for paragraph in touched:
            self._ballots[paragraph] = ballots.read_for_paragraph(self.db, paragraph)
            stored = self.by_id[paragraph] = paragraphs.read(self.db, paragraph)
            if stored.number:
                self.paragraphs[stored.number - 1] = stored
        self._order_ballots()

    def notice_outside_changes(self, least: Level = Level.REVISION) -> None:
        """Catch up with another program, such as a `curator import`, if its writes went this deep."""
        if self.count(least) > self._followed[least]:
            stored = [self.count(level) for level in Level]
            edited = stored[Level.EDITION] > self._followed[Level.EDITION]
            self._followed = list(map(max, stored, self._followed))
            self.changed(Topic.EVERYTHING if edited else Topic.IMAGES)


def imported_key(category: str, paragraph: int) -> int:
    """Nothing says whether an imported score read the passage, so it holds for one paragraph only."""
    return scores.question_key(category.casefold(), str(paragraph))
