"""The index's vectors of all the images and paragraphs, in memory."""

import threading
from typing import NamedTuple

import numpy as np

from curator.project.library.catalogue import Catalogue
from curator.project.snapshot import Snapshot, derived
from curator.ranking.features import unit_rows
from curator.scoring.index.archive import WIDTH
from curator.storage import library, vectors
from curator.storage.commits import Topic

_ROWS_AT_ONCE = 256  # as floats, they stay in the processor's cache
_READ_AT_ONCE = 1500


class ImageVectors:
    """A row for each image id, in bytes as they are stored. Rows are only ever filled in."""

    def __init__(self) -> None:
        self._rows, self._scales = np.zeros((0, WIDTH), np.int8), np.zeros(0, np.float32)
        self._reading = threading.Lock()

    def catch_up(self, book: Snapshot, images: np.ndarray) -> None:
        with self._reading:
            if (more := images.max(initial=0) + 1 - len(self._rows)) > 0:
                more += len(self._rows) // 4  # so that a stream of new images seldom copies them all
                self._rows = np.pad(self._rows, ((0, more), (0, 0)))
                self._scales = np.pad(self._scales, (0, more))
            wanted = images[~self.has(images)].tolist()
            for start in range(0, len(wanted), _READ_AT_ONCE):
                if found := dict(library.read_vectors(book.db, wanted[start : start + _READ_AT_ONCE])):
                    rows = self._rows[list(found)] = vectors.stacked(list(found.values()))
                    self._scales[list(found)] = 1 / np.linalg.norm(rows.astype(np.float32), axis=1)

    def has(self, images: np.ndarray) -> np.ndarray:
        return self._scales[images] > 0

    def of(self, images: np.ndarray) -> np.ndarray:
        """Unit vectors, or zeros."""
        return self._rows[images] * self._scales[images, None]

    def along(self, direction: np.ndarray, images: np.ndarray) -> np.ndarray:
        """Each one's product with the direction, or NaN."""
        rows, direction = self._rows[: images.max(initial=0) + 1], direction.astype(np.float32)
        products = np.zeros(len(rows), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            products[part] = rows[part].astype(np.float32) @ direction
        return np.where(self.has(images), products[images] * self._scales[images], np.nan)


@derived(lambda book: None)
def _store(book: Snapshot) -> ImageVectors:
    return ImageVectors()


@derived(lambda book, catalogue: book.stamp(Topic.INDEX, 0))
def image_vectors_of(book: Snapshot, catalogue: Catalogue) -> ImageVectors:
    _store(book).catch_up(book, catalogue.images)
    return _store(book)


class StoryVectors(NamedTuple):
    rows: np.ndarray  # for each paragraph in order; zeros for one that the index has not read
    is_read: np.ndarray
    usual: np.ndarray  # what the story's texts have in common; less of it the fewer they are


@derived(lambda book: (book.stamp(Topic.TEXTS), book.stamp(Topic.STORY)))
def story_vectors_of(book: Snapshot) -> StoryVectors:
    stored = vectors.read_texts(book.db, (each.id for each in book.paragraphs))
    rows = np.zeros((len(book.paragraphs), WIDTH), np.float32)
    for row, each in enumerate(book.paragraphs):
        rows[row] = stored.get((each.id, each.crc), 0)
    is_read = np.count_nonzero(rows, axis=1) > 0
    return StoryVectors(rows, is_read, rows.sum(axis=0) / np.float32(is_read.sum() + 10))


def unit(vector: np.ndarray) -> np.ndarray:
    return unit_rows(vector[None])[0]
