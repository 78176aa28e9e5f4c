"""Which image is scored next, and what is asked of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from curator.project.snapshot import Snapshot
from curator.scoring.jobs import Ask, Job
from curator.storage import candidates, scores

LOOK_AHEAD = 2


@dataclass(frozen=True)
class Task:
    image: int
    job: Job
    keys: tuple[int, ...]  # where each ask's answer is stored


class ScoringQueue:
    """The work left is worked out from the book alone, which is why it survives a restart."""

    def __init__(self, scorer: int, *, one_passage_a_job: bool) -> None:
        self._scorer, self._one_passage_a_job = scorer, one_passage_a_job
        self._scorable: dict[int, list[int]] = {}  # images by paragraph
        self._waiting: dict[int, set[int]] = {}
        self.images: set[int] = set()
        self.left: set[int] = set()
        self.missing: set[int] = set()  # their files had gone by their turn

    def replan(self, book: Snapshot, paragraphs: Iterable[int] | None) -> None:
        if paragraphs is None:
            self._scorable, self._waiting, paragraphs = {}, {}, candidates.counts(book.db)
        for paragraph in book.by_id.keys() & paragraphs:
            if book.by_id[paragraph].number or book.votes.get(paragraph):
                backlog = scores.read_backlog(book.db, self._scorer, paragraph, book.question_keys(paragraph))
                self._scorable[paragraph] = list(backlog)
                self._waiting[paragraph] = {image for image, lacks in backlog.items() if lacks}
        self.images = set().union(*self._scorable.values())
        self.left = set().union(*self._waiting.values())
        self.missing = (self.missing & self.images) - self.left

    def _by_urgency(self, book: Snapshot, focus: int) -> Iterator[int]:
        """The visible paragraph and the next few, then those whose votes wait to teach, then onward."""
        story, start = book.paragraphs, max(focus - 1, 0)
        yield from (each.id for each in story[start : start + 1 + LOOK_AHEAD])
        yield from (ballot.paragraph for ballot in reversed(book.ballots))
        yield from (each.id for each in story[start:] + story[:start])
        yield from list(self._waiting)

    def next_task(self, book: Snapshot, focus: int, busy: set[int]) -> Task | None:
        for paragraph in self._by_urgency(book, focus) if not self.left <= busy else ():
            for image in sorted(self._waiting.get(paragraph, set()) - busy):
                if task := self._task(book, image, paragraph):
                    return task
                self._settle(book, image, [paragraph])
        return None

    def _task(self, book: Snapshot, image: int, first: int) -> Task | None:
        """Ask for every paragraph that shares the image, so that it is encoded once."""
        source, answered = scores.source_of(book.db, image), scores.answered(book.db, self._scorer, image)
        asks: dict[int, Ask] = {}
        for paragraph in [first] if self._one_passage_a_job else self._wanting(book, image):
            passage = book.passage(paragraph)
            for category, key in zip(
                book.settings.rubric.categories, book.question_keys(paragraph), strict=True
            ):
                if key not in answered:
                    asks[key] = Ask(category, passage if category.reads_passage else "")
        if not (asks and source and source[1] in book.folder_paths):
            return None
        content_id, folder, name = source
        job = Job(content_id, book.folder_paths[folder] / name, tuple(asks.values()), book.passage(first))
        return Task(image, job, tuple(asks))

    def _wanting(self, book: Snapshot, image: int) -> list[int]:
        return [p for p in candidates.paragraphs_of(book.db, image) if image in self._waiting.get(p, ())]

    def _settle(self, book: Snapshot, image: int, paragraphs: list[int]) -> None:
        for paragraph in paragraphs:
            self._waiting[paragraph].discard(image)
        if not self._wanting(book, image):
            self.left.discard(image)

    def drop(self, book: Snapshot, image: int) -> None:
        self._settle(book, image, self._wanting(book, image))

    def note_answers(self, book: Snapshot, image: int) -> None:
        answered, wanting = scores.answered(book.db, self._scorer, image), self._wanting(book, image)
        self._settle(book, image, [each for each in wanting if answered.issuperset(book.question_keys(each))])
