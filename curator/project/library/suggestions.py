"""Paragraphs for the images that have none."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from curator.book.progress import Progress, no_progress
from curator.book.story import BookParagraph
from curator.project.library.catalogue import Catalogue, catalogue_of, places_of
from curator.project.library.embeddings import image_vectors_of, story_vectors_of
from curator.project.library.search import shared_words_of
from curator.project.snapshot import Snapshot, derived
from curator.ranking.habit import Habit
from curator.ranking.placing import CONFIDENT, Placing, Run, spread_choice
from curator.storage import library
from curator.storage.commits import Topic

_BLOCK, _MARGIN = 256, 16  # files worked on together, and their neighbours on each side
_SAMPLED = 512
MOST_OF_A_BATCH = 48  # in a larger one, these many speak for all


class Suggestion(NamedTuple):
    paragraph: BookParagraph
    confidence: float

    @property
    def is_confident(self) -> bool:
        return self.confidence >= CONFIDENT


class _Suggester:
    def __init__(self, book: Snapshot, catalogue: Catalogue) -> None:
        self._book, self.catalogue = book, catalogue
        self._vectors, self._story = image_vectors_of(book, catalogue), story_vectors_of(book)
        positions = np.full(max(book.by_id) + 1, -1)
        positions[[each.id for each in book.paragraphs]] = np.arange(len(book.paragraphs))
        self.places = positions[places_of(book, catalogue)[0].by_row(len(catalogue))]
        images, paragraphs = np.array(library.read_taken_out(book.db), int).reshape(-1, 2).T
        self._refused = catalogue.rows_of(images), positions[paragraphs]
        self._batch_sizes = np.bincount(catalogue.prompt_ids, minlength=1)
        self._batch_sizes[0] = 1
        self._siblings: defaultdict[int, Counter[int]] = defaultdict(Counter)
        placed = (self.places >= 0) & (catalogue.prompt_ids > 0)
        for prompt, place in zip(
            catalogue.prompt_ids[placed].tolist(), self.places[placed].tolist(), strict=True
        ):
            self._siblings[prompt][place] += 1
        self._seen = np.flatnonzero(self._vectors.has(catalogue.images))
        # Surveying the book takes a while, so it is done again only as these double or come to their end.
        counts = len(self._seen), int(self._story.is_read.sum()), int((self.places >= 0).sum())
        stage = tuple(
            (count.bit_length(), count in (len(catalogue), len(book.paragraphs))) for count in counts
        )
        self._placing, self._order, self._habit = _survey(book, catalogue, stage, suggester=self)
        self._position = np.argsort(self._order)

    def survey(self) -> tuple[Placing, np.ndarray, Habit]:
        """With the files' order: by name, as a counter outlasts copying, or else by date."""
        sample = self._seen if len(self._seen) else np.arange(len(self.catalogue))
        placing = Placing(self._book.paragraphs, self._run(sample[:: len(sample) // _SAMPLED + 1]))
        for order in (self.catalogue.by_name, np.arange(len(self.catalogue))):
            start = max((self.places[order] < 0).argmax() - _BLOCK // 2, 0)
            if (habit := placing.habit_in(self._run(order[start : start + _BLOCK]))) != Habit():
                break
        return placing, order, habit

    def _similarity(self, rows: np.ndarray) -> np.ndarray:
        similarity = self._vectors.of(self.catalogue.images[rows]) @ self._story.rows.T
        if self._story.is_read.any() and not self._story.is_read.all():
            # a paragraph that is not read yet counts as an average one
            similarity[:, ~self._story.is_read] = similarity[:, self._story.is_read].mean(
                axis=1, keepdims=True
            )
        return similarity

    def _run(self, rows: np.ndarray) -> Run:
        similarity, prompts = self._similarity(rows), self.catalogue.prompt_ids[rows]
        words, siblings = np.zeros_like(similarity), np.zeros_like(similarity)
        if prompts.any():
            words = shared_words_of(self._book).similarity([self.catalogue.prompt(row) for row in rows])
        for row, prompt in enumerate(prompts.tolist()):
            if counts := self._siblings.get(prompt):
                siblings[row, list(counts)] = np.divide(list(counts.values()), self._batch_sizes[prompt])
        return Run(similarity, words, siblings, self._batch_sizes[prompts], self.places[rows])

    def confidences(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Some of the rows at a time, with each one's confidence in every paragraph."""
        positions = np.sort(self._position[rows])
        for wanted in (
            np.split(positions, np.flatnonzero(np.diff(positions // _BLOCK)) + 1) if len(rows) else ()
        ):
            if self._habit == Habit():
                around, inside = self._order[wanted], np.arange(len(wanted))
            else:  # always the same neighbours, however an image is asked about
                start = max(wanted[0] // _BLOCK * _BLOCK - _MARGIN, 0)
                around, inside = self._order[start : start + _BLOCK + 2 * _MARGIN], wanted - start
            run = self._run(around)
            known = inside[sum(np.count_nonzero(each[inside], axis=1) for each in run[:3]) > 0]
            # A better paragraph may be among those that the index has yet to read.
            read = np.where(run.similarity[known].any(axis=1), self._story.is_read.mean(), 1)
            confidence = self._placing.confidence(run, self._habit)[known] * read[:, None].astype("f4")
            for refusal, row in np.argwhere(
                (self._refused[0][:, None] == around[known]) & (self._refused[1][:, None] >= 0)
            ):
                confidence[row, self._refused[1][refusal]] = 0
            yield around[known], confidence

    def best(self, confidence: np.ndarray) -> list[list[Suggestion]]:
        chosen, story = spread_choice(confidence), self._book.paragraphs
        figures = np.take_along_axis(confidence, chosen, axis=1).astype(float).round(4).tolist()
        return [
            [Suggestion(story[position], figure) for position, figure in zip(*row, strict=True)]
            for row in zip(chosen.tolist(), figures, strict=True)
        ]


@derived(lambda book, catalogue, stage: book.stamp(Topic.STORY))
def _survey(
    book: Snapshot, catalogue: Catalogue, stage: object, *, suggester: _Suggester
) -> tuple[Placing, np.ndarray, Habit]:
    return suggester.survey()


@derived(lambda book: [book.stamp(each) for each in (Topic.IMAGES, Topic.STORY, Topic.INDEX, Topic.TEXTS)])
def _suggester(book: Snapshot) -> _Suggester | None:
    return _Suggester(book, catalogue) if (catalogue := catalogue_of(book)) else None


def suggestions_for(book: Snapshot, images: Sequence[int]) -> list[Suggestion]:
    """For one image, or for several that are to go to one paragraph. Empty while nothing is known of them."""
    if (suggester := _suggester(book)) is None:
        return []
    rows = suggester.catalogue.rows_of(images[:MOST_OF_A_BATCH])
    parts = [part for known, part in suggester.confidences(rows[rows >= 0]) if len(known)]
    return suggester.best(np.concatenate(parts).mean(axis=0, keepdims=True))[0] if parts else []


def all_suggestions(book: Snapshot, progress: Progress = no_progress) -> dict[int, list[Suggestion]]:
    """By image, for each unplaced one of which anything is known."""
    if (suggester := _suggester(book)) is None:
        return {}
    found: dict[int, list[Suggestion]] = {}
    unplaced = np.flatnonzero(suggester.places < 0)
    for rows, confidence in suggester.confidences(unplaced):
        progress("Looking for paragraphs", len(found), len(unplaced))
        found.update(zip(suggester.catalogue.images[rows].tolist(), suggester.best(confidence), strict=True))
    return found


def confident_places(book: Snapshot, progress: Progress = no_progress) -> dict[int, int]:
    """By image, the id of the paragraph that Curator is sure of."""
    found = all_suggestions(book, progress).items()
    return {image: first.paragraph.id for image, (first, *_) in found if first.is_confident}
