"""Which image is scored next, and what is asked of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from curator.project.state import Level, OpenBook, Topic
from curator.scoring.jobs import Ask, Job, Result
from curator.storage import candidates, scores

LOOK_AHEAD = 2


@dataclass(frozen=True)
class Task:
    image: int
    job: Job
    keys: tuple[int, ...]  # where each ask's answer is stored


class ScoringQueue:
    """The work left is worked out from the book alone, which is why it survives a restart."""

    def __init__(self, book: OpenBook, *, one_passage_a_job: bool) -> None:
        self._book, self._db = book, book.db
        self._one_passage_a_job = one_passage_a_job
        self._waiting: dict[int, set[int]] = {}  # images by paragraph
        self._left: set[int] = set()
        self.scorer = 0  # its own, since the book's can change while an answer is on its way
        self.total = 0

    def replan(self, paragraphs: Iterable[int] | None) -> None:
        book = self._book
        if paragraphs is None:
            self._waiting, paragraphs = {}, candidates.counts(self._db)
        for paragraph in paragraphs:
            self._waiting.pop(paragraph, None)
            stored = book.by_id.get(paragraph)  # another program may have just changed the story
            if (stored and stored.number) or book.ballots_for(paragraph):
                images = scores.unscored_images(
                    self._db, self.scorer, paragraph, book.question_keys(paragraph)
                )
                if images:
                    self._waiting[paragraph] = set(images)
        self._left = set().union(*self._waiting.values())
        self.total = scores.count_scorable(self._db)

    @property
    def left(self) -> int:
        return len(self._left)

    def _by_urgency(self, focus: int) -> Iterator[int]:
        """The visible paragraph and the next few, then those whose votes wait to teach, then onward."""
        story = self._book.paragraphs
        start = max(focus - 1, 0)
        yield from (each.id for each in story[start : start + 1 + LOOK_AHEAD])
        yield from (ballot.paragraph for ballot in reversed(self._book.ballots))
        yield from (each.id for each in story[start:] + story[:start])
        yield from list(self._waiting)

    def next_task(self, focus: int, busy: set[int]) -> Task | None:
        for paragraph in self._by_urgency(focus) if self._left - busy else ():
            for image in sorted(self._waiting.get(paragraph, set()) - busy):
                if task := self._task(image, paragraph):
                    return task
                self._settle(image, [paragraph])
        return None

    def _task(self, image: int, first: int) -> Task | None:
        """Ask for every paragraph that shares the image, so that it is encoded once."""
        book, source = self._book, scores.source_of(self._db, image)
        answered = scores.answered(self._db, self.scorer, image)
        asks: dict[int, Ask] = {}
        for paragraph in [first] if self._one_passage_a_job else self._wanting(image):
            passage = book.passage(paragraph)
            for category in book.rubric.categories:
                ask = Ask(category, passage if category.reads_passage else "")
                key = scores.question_key(category.question, ask.passage)
                if key not in answered:
                    asks[key] = ask
        if not (asks and source):
            return None
        return Task(image, Job(*source, tuple(asks.values()), book.passage(first)), tuple(asks))

    def _wanting(self, image: int) -> list[int]:
        return [p for p in candidates.paragraphs_of(self._db, image) if image in self._waiting.get(p, ())]

    def _settle(self, image: int, paragraphs: list[int]) -> None:
        for paragraph in paragraphs:
            self._waiting[paragraph].discard(image)
        if not self._wanting(image):
            self._left.discard(image)

    def drop(self, image: int) -> None:
        self._settle(image, self._wanting(image))

    def store(self, task: Task, outcome: Result | str) -> None:
        """Keep the answers, or the reason why the image is set aside."""
        with self._book.writing(Level.REVISION):
            if isinstance(outcome, str):
                scores.set_aside(self._db, self.scorer, task.image, outcome)
            else:
                answers = zip(task.keys, outcome.scores, strict=True)
                scores.write_scores(self._db, self.scorer, [(task.image, *answer) for answer in answers])
                if outcome.embedding is not None:
                    scores.write_embedding(self._db, self.scorer, task.image, outcome.embedding)
        answered = scores.answered(self._db, self.scorer, task.image)
        wanting = self._wanting(task.image)
        if not isinstance(outcome, str):
            wanting = [each for each in wanting if answered.issuperset(self._book.question_keys(each))]
        self._settle(task.image, wanting)
        topic = (
            Topic.IMAGES if isinstance(outcome, str) else Topic.SCORES
        )  # a reason is shown on the candidate
        self._book.changed(topic, candidates.paragraphs_of(self._db, task.image))
