"""The index's model, kept ready to turn a query into a vector."""

import threading
from concurrent.futures import Future

import numpy as np

from curator.scoring import catalog
from curator.scoring.index.indexer import ImageJob, Indexer, TextJob, open_indexer

_REMEMBERED = 64


class Encoder:
    """It has a process of its own, so that a query never waits behind the images that are being indexed."""

    def __init__(self) -> None:
        self._indexer: Indexer | None = None
        self._starting, self._closing = threading.RLock(), threading.Event()
        self._answers: dict[ImageJob | TextJob, Future[np.ndarray]] = {}

    @property
    def is_installed(self) -> bool:
        return bool(self._indexer or catalog.installed_files(catalog.INDEX.name))

    def start(self) -> Indexer:
        with self._starting:
            self._indexer = self._indexer or open_indexer(self._closing, for_queries=True)
            return self._indexer

    def submit(self, job: ImageJob | TextJob) -> Future[np.ndarray]:
        with self._starting:
            if any(each.done() and each.exception() for each in self._answers.values()):
                self.release()  # the file, or the model, may have been put right since
            answer = self._answers[job] = self._answers.get(job) or self.start().submit(job)
            if len(self._answers) > _REMEMBERED:
                del self._answers[next(iter(self._answers))]
            return answer

    def release(self) -> None:
        """Give its memory back, until the next query."""
        with self._starting:
            if self._indexer:
                self._indexer.close()
            self._indexer = None
            self._answers.clear()

    def close(self) -> None:
        self._closing.set()
        self.release()
