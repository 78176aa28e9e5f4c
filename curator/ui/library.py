"""What the user is looking for in the library and the storyboard, and the model that a search needs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from curator.book.errors import CuratorError
from curator.project import (
    BEST_MATCH,
    Arrangement,
    Encoder,
    LibraryOptions,
    Snapshot,
    arrange_anywhere,
    arrange_library,
    prepare_library,
)
from curator.ranking.taste import Taste
from curator.ui.scheduler import Scheduler

MODEL_KEPT_MS = 120_000  # after the library was left


class Library(QObject):
    changed = Signal()

    def __init__(self, scheduler: Scheduler, encoder: Encoder, seen_before: int) -> None:
        super().__init__()
        self._scheduler, self.encoder = scheduler, encoder
        self.options, self.storyboard_text = LibraryOptions(seen_before=seen_before), ""
        self._sort_without_search, self._is_in_use = self.options.sort, False
        self._release = QTimer(self, singleShot=True, interval=MODEL_KEPT_MS)
        self._release.timeout.connect(lambda: scheduler.run(self.encoder.release, lane="library"))

    def change(self, **changes: Any) -> None:
        """A search is sorted by its best match, until the user says otherwise."""
        before, options = self.options, replace(self.options, **changes)
        if options.is_search and not before.is_search:
            self._sort_without_search, options = options.sort, replace(options, sort=BEST_MATCH)
        elif options.sort == BEST_MATCH and not options.is_search:
            options = replace(options, sort=self._sort_without_search)
        self.options = options
        self.changed.emit()

    def filter_storyboard(self, text: str) -> None:
        self.storyboard_text = text
        self.changed.emit()

    def set_in_use(self, book: Snapshot, in_use: bool) -> None:
        if in_use and not self._is_in_use:
            self._release.stop()
            # A search that needs the model will say what is wrong with it.
            work = partial(prepare_library, book, self.encoder)
            self._scheduler.run(work, key="prepare", handlers={CuratorError: lambda _: None})
        elif self._is_in_use and not in_use:
            self._release.start()
        self._is_in_use = in_use

    def arranging(
        self, book: Snapshot, reviewer: str, unfolded: frozenset[int], taste: Taste
    ) -> Callable[[], Arrangement]:
        shown = reviewer, self.options, unfolded, taste if self.options.sort == "taste" else None
        return _or_why_not(
            partial(
                arrange_library, book, *shown, encoder=self.encoder, checkpoint=self._scheduler.checkpoint
            )
        )

    def anywhere(
        self, book: Snapshot, paragraph: int, reviewer: str, taste: Taste, held: tuple[int, ...]
    ) -> Callable[[], Arrangement]:
        shown = paragraph, reviewer, taste, self.options.seen_before, held
        return _or_why_not(partial(arrange_anywhere, book, *shown, encoder=self.encoder))

    def close(self) -> None:
        self._release.stop()
        self.encoder.close()


def _or_why_not(work: Callable[[], Arrangement]) -> Callable[[], Arrangement]:
    """A message box for each key that is typed would be too many."""

    def attempt() -> Arrangement:
        try:
            return work()
        except CuratorError as error:
            return Arrangement([], "", 0, str(error))

    return attempt
