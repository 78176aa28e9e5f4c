"""Indexing in the background: every image, and the text that they may belong to."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np

from curator.book.errors import CuratorError
from curator.book.story import BookParagraph
from curator.project.draft import Draft
from curator.project.jobs.service import Backlog, Report, Service, Task, onward
from curator.project.jobs.status import Phase, ScoringStatus
from curator.project.snapshot import Snapshot
from curator.project.taste.features import section_of
from curator.project.views.illustrations import candidate_counts
from curator.project.views.overview import count_unassigned
from curator.project.writer import Change, Writer
from curator.scoring.catalog import INDEX
from curator.scoring.index.indexer import FIRST_GUESS_JOB, ImageJob, Indexer, TextJob, open_indexer
from curator.storage import vectors
from curator.storage.commits import Topic

# Each commit waits for the disk and is followed by the window, so answers are saved in batches.
SAVE_SECONDS = 1.0
RECOUNT_SECONDS = 5.0  # while images keep arriving


def paragraphs_to_read(book: Snapshot) -> list[BookParagraph]:
    """The sections that have candidates or, while any image is looking for a place, the whole story."""
    if count_unassigned(book):
        return book.paragraphs
    sections = {section_of(book, each) for each in candidate_counts(book) if book.by_id[each].number}
    return [each for section in sections for each in section]


class IndexingService(Service[Indexer]):
    def __init__(self, writer: Writer, report: Report | None = None, *, retry: bool = False) -> None:
        super().__init__(writer, ScoringStatus(Phase.LOADING, label=INDEX.title), report)
        self.backlog, self._retry = Backlog(), retry
        self._texts: set[tuple[int, int]] = set()  # those still wanted, by paragraph and CRC
        self._order: Iterator[int | BookParagraph | None] = iter(())
        self._done: set[int] = set()  # paragraphs whose images are all indexed
        self._order_from: int | None = None  # the focus that it starts at
        self._unsaved: list[tuple[Task, np.ndarray | str]] = []
        self._saved_at = self._counted_at = 0.0
        self._is_stale, self._texts_in_all = False, 0

    def _open(self) -> Indexer:
        return open_indexer(self._stopping)

    def _plan(self) -> None:
        self._unsaved.clear()
        if self._retry:
            self._store(lambda draft: vectors.forget_failures(draft.db))
        self._count()

    def _count(self) -> None:
        self._save()
        book, backlog = self._writer.book, self.backlog
        found = vectors.read_backlog(book.db)
        backlog.images, backlog.left = set(found), {image for image, unseen in found.items() if unseen}
        backlog.missing, self._done = set(), set()
        self._texts = {(each.id, each.crc) for each in paragraphs_to_read(book)}
        self._texts |= {(vectors.FIRST_GUESS, 0)} if found else set()
        self._texts_in_all = len(self._texts)
        self._texts -= vectors.known_texts(book.db)
        self._order_from, self._is_stale, self._counted_at = None, False, time.monotonic()

    def _follow(self, changes: list[Change]) -> bool:
        touched = {paragraph for each in changes for paragraph in each.touched(Topic.IMAGES)}
        self._is_stale |= bool(touched) or any(
            each.touched(Topic.STORY) | each.touched(Topic.INDEX) for each in changes
        )
        visible = self._writer.book.paragraphs[max(self._focus - 1, 0) :][:1]
        is_pressing = not self._has_work() or (
            not self._waits and any(each.id in touched for each in visible)
        )
        if self._is_stale and (is_pressing or time.monotonic() > self._counted_at + RECOUNT_SECONDS):
            self._count()
        if time.monotonic() > self._saved_at + SAVE_SECONDS:
            self._save()
        return True

    def _patience(self) -> float | None:
        return SAVE_SECONDS if self._unsaved or self._is_stale else None

    def _has_work(self) -> bool:
        return bool(self.backlog.left or self._texts)

    def _counted(self) -> ScoringStatus:
        if self._texts and not self.backlog.left:
            done, total = self._texts_in_all - len(self._texts), self._texts_in_all
            return replace(
                self.status, activity="Reading the story", done=done, total=total, seconds_each=None
            )
        return replace(super()._counted(), activity="Indexing")

    def _by_urgency(self) -> Iterator[int | BookParagraph | None]:
        """Images, texts, and None for the first guess. A few texts are enough for a first order."""
        book = self._writer.book
        order, counts = onward(book.paragraphs, self._focus), candidate_counts(book)
        voted = [book.by_id[ballot.paragraph] for ballot in reversed(book.ballots)]
        yield None
        illustrated = (each for each in (*order[:3], *voted, *order[3:]) if each.id in counts)
        for place, paragraph in enumerate(illustrated):
            section = section_of(book, paragraph.id) if self._texts else ()
            yield from (each for each in section if abs(each.number - paragraph.number) <= 1)
            yield from section[:: len(section) // 4 + 1]
            if paragraph.id not in self._done:
                unseen = self.backlog.left.intersection(vectors.unseen_in(book.db, paragraph.id))
                self._done.update(() if unseen else [paragraph.id])
                yield from sorted(unseen)
            yield from section if place == 0 else ()
        # Turn about: search needs the one, and suggesting paragraphs needs both.
        yield from chain.from_iterable(zip_longest(sorted(self.backlog.left), order))
        self._count()  # what is still wanted has left the story
        self._wake.set()

    def _next_task(self, busy: list[Task]) -> Task | None:
        book, taken = self._writer.book, {task.image or task.keys for task in busy}
        if len(self.backlog.left) + len(self._texts) <= len(taken):
            return None
        if self._order_from != self._focus:
            self._order_from, self._order = self._focus, self._by_urgency()
        for item in self._order:
            if not isinstance(item, int):
                key = (item.id, item.crc) if item else (vectors.FIRST_GUESS, 0)
                if key in self._texts and key not in taken:
                    return Task(0, TextJob((item.text,)) if item else FIRST_GUESS_JOB, key)
            elif item in self.backlog.left and item not in taken:
                if source := book.source_of(item):
                    return Task(item, ImageJob(*source))
                self.backlog.left.discard(item)
                self.backlog.missing.add(item)
        return None

    def _keep(self, task: Task, outcome: np.ndarray | str | None) -> None:
        if isinstance(outcome, str) and not task.image:
            raise CuratorError(f"{INDEX.title} could not read the story: {outcome}.")
        if outcome is not None:
            self._unsaved.append((task, outcome))
        self.backlog.left.discard(task.image)
        self._texts -= {task.keys}

    def _save(self) -> None:
        unsaved, self._unsaved, self._saved_at = self._unsaved, [], time.monotonic()

        def store(draft: Draft) -> None:
            for task, outcome in unsaved:
                if isinstance(outcome, str):
                    vectors.write_image(draft.db, task.image, None, outcome)
                elif task.image:
                    vectors.write_image(draft.db, task.image, vectors.packed(outcome))
                else:
                    vectors.write_text(draft.db, task.keys[0], task.keys[1], outcome)

        if unsaved:
            self._store(store)

    def _unload(self) -> None:
        super()._unload()
        self._in_flight.clear()  # another program may have done them
        with suppress(CuratorError):  # the next run would do them again
            self._save()

    def _finish(self) -> None:
        self._save()
        self._unload()  # it loads in a second, and the scorer can use the memory
        seen = len(self.backlog.images) - len(self.backlog.missing)
        self.status = replace(self.status, scored=seen - len(vectors.read_set_aside(self._writer.book.db)))
