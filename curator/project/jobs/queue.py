"""Which image is scored next, and what is asked of it."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from curator.book.ballot import Kind
from curator.project.jobs.service import Backlog, Task, onward
from curator.project.snapshot import Snapshot
from curator.project.taste.fit import taste_of
from curator.project.taste.ranked import ranked_paragraph
from curator.scoring.jobs import Ask, Job
from curator.storage import candidates, scores
from curator.storage.commits import Topic

LOOK_AHEAD = 2  # open paragraphs after the visible one
CONTENDERS = 8  # of a paragraph's images, those whose scores could well change which comes first


class ScoringQueue(Backlog):
    def __init__(self, scorer: int, *, one_passage_a_job: bool) -> None:
        super().__init__()
        self._scorer, self._one_passage_a_job = scorer, one_passage_a_job
        self._scorable: dict[int, list[int]] = {}  # images by paragraph
        self._waiting: dict[int, set[int]] = {}
        self._orders: dict[int, tuple[object, list[int]]] = {}
        self._taste: object = None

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

    def _likeliest_first(self, book: Snapshot, paragraph: int) -> list[int]:
        """Its images but for rejects. The order is kept while their scores come in."""
        inputs = [book.stamp(topic, paragraph) for topic in (Topic.INDEX, Topic.IMAGES, Topic.VOTES)]
        if self._orders.get(paragraph, [None])[0] != inputs:
            ranked = ranked_paragraph(book, paragraph, taste_of(book))
            rejects, images = book.rejects(paragraph, book.owner), ranked.roster.images[ranked.best_first()]
            self._orders[paragraph] = inputs, [image for image in images.tolist() if image not in rejects]
        return self._orders[paragraph][1]

    def _by_urgency(self, book: Snapshot, focus: int) -> Iterator[tuple[int, list[int]]]:
        """Paragraphs with some of their images: first where a score can change a decision."""
        story = onward(book.paragraphs, focus)
        still_open = [
            each.id for each in story if each.id in self._waiting and book.is_open(each, book.owner or "")
        ]
        coming = [*(each.id for each in story[:1]), *still_open[: 1 + LOOK_AHEAD]]

        taste = book.stamp(Topic.VOTES), book.stamp(Topic.TEXTS), book.settings, coming
        if taste != self._taste:
            self._taste = taste  # the rest keep their order: ranking them all again would take seconds
            self._orders = {each: order for each, order in self._orders.items() if each not in coming}

        def likeliest(paragraphs: Iterable[int], most: int | None) -> Iterator[tuple[int, list[int]]]:
            waiting = filter(self._waiting.get, paragraphs)
            return ((each, self._likeliest_first(book, each)[:most]) for each in waiting)

        yield from likeliest(coming, CONTENDERS)
        # A vote teaches the weights only once its winner and some that lost have scores.
        for ballot in (each for each in reversed(book.ballots) if self._waiting.get(each.paragraph)):
            winners = [] if ballot.kind is Kind.REJECT else ballot.marked
            shown = set(ballot.images).difference(winners)
            rivals = (each for each in self._likeliest_first(book, ballot.paragraph) if each in shown)
            yield ballot.paragraph, list(islice(chain(winners, rivals), CONTENDERS))
        yield from likeliest(still_open, CONTENDERS)
        yield from likeliest(still_open, None)
        for ballot in (each for each in reversed(book.ballots) if self._waiting.get(each.paragraph)):
            yield ballot.paragraph, list(set(ballot.images) - book.rejects(ballot.paragraph, book.owner))
        yield from likeliest(list(self._waiting), None)
        yield from ((paragraph, sorted(images)) for paragraph, images in list(self._waiting.items()))

    def next_task(self, book: Snapshot, focus: int, busy: set[int]) -> Task | None:
        for paragraph, images in self._by_urgency(book, focus) if not self.left <= busy else ():
            for image in (each for each in images if each in self._waiting[paragraph] and each not in busy):
                if task := self._task(book, image, paragraph):
                    return task
                self._settle(book, image, [paragraph])
        return None

    def _task(self, book: Snapshot, image: int, first: int) -> Task | None:
        """Ask for every paragraph that shares the image, so that it is encoded once."""
        source, answered = book.source_of(image), scores.answered(book.db, self._scorer, image)
        asks: dict[int, Ask] = {}
        for paragraph in [first] if self._one_passage_a_job else self._wanting(book, image):
            passage = book.passage(paragraph)
            for category, key in zip(
                book.settings.rubric.categories, book.question_keys(paragraph), strict=True
            ):
                if key not in answered:
                    asks[key] = Ask(category, passage if category.reads_passage else "")
        if not (asks and source):
            return None
        job = Job(*source, tuple(asks.values()), book.passage(first))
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
