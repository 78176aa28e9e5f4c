"""What is kept in memory of an open book, and the news of its changes."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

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


class OpenBook:
    """Any thread may read these attributes: they are replaced whole, after the change is on disk."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.listeners: list[Callable[[Change], None]] = []
        self._refreshing = threading.RLock()
        self._epoch = 0
        self._versions: Counter[int] = Counter()
        self._outside_version = db.outside_version()
        self._load()

    def _load(self) -> None:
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

    def _order_ballots(self) -> None:
        by_position = {key: ballot for group in self._ballots.values() for key, ballot in group.items()}
        self.ballots = [by_position[position] for position in sorted(by_position)]

    def ballots_for(self, paragraph: int) -> list[Ballot]:
        return list(self._ballots.get(paragraph, {}).values())

    @property
    def story(self) -> Story:
        return Story(chapters=self.chapters, paragraphs=tuple(self.paragraphs), **self.settings["story"])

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

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that changes the book's facts, and so outdates the cached fit."""
        with self.db.transaction():
            yield
            settings.write(self.db, "revision", self.revision() + 1)

    def revision(self) -> int:
        return int(settings.read(self.db, "revision") or 0)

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

    def stamp(self, paragraph: int) -> tuple[int, int]:
        """Differs once the paragraph's candidates or their scores have changed."""
        return self._epoch, self._versions[paragraph]

    def changed(self, topic: Topic, touched: Iterable[int] | None = None) -> None:
        """Catch up with what was just written, then tell the listeners, on this thread."""
        change = Change(topic, None if touched is None else frozenset(touched))
        with self._refreshing:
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
                self._versions.update(change.paragraphs)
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

    def notice_outside_changes(self) -> None:
        """Reload if another program, such as a `curator import`, has written to the book."""
        version = self.db.outside_version()
        if version != self._outside_version:
            self._outside_version = version
            self.changed(Topic.EVERYTHING)


def imported_key(category: str, paragraph: int) -> int:
    """Nothing says whether an imported score read the passage, so it holds for one paragraph only."""
    return scores.question_key(category.casefold(), str(paragraph))
