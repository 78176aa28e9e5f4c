"""Keeping the book's ComfyUI jobs moving while the window is open."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from curator.book.log import explain
from curator.images.recipe import Recipe
from curator.project import GenerationStatus, Generator
from curator.ui.scheduler import Scheduler

POLL_MS, TROUBLED_POLL_MS = 400, 2000


class GeneratingControl(QObject):
    changed = Signal()
    finished = Signal(str)  # what came of it, in a sentence

    def __init__(self, generator: Generator, scheduler: Scheduler, rescan: Callable[[], object]) -> None:
        super().__init__()
        self._generator, self._scheduler, self._rescan = generator, scheduler, rescan
        self.status = GenerationStatus()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.look)

    def look(self) -> None:
        """Only this user's own orders are ever found, so going on with them needs no question."""
        generator, checkpoint = self._generator, self._scheduler.checkpoint

        def step() -> GenerationStatus:
            if not (orders := generator.open_orders()):
                return GenerationStatus()
            status = generator.step(orders, checkpoint)
            if not (status.left or status.errors):
                checkpoint()
                generator.dismiss(orders)
            return status

        def failed(error: Exception) -> None:
            self._show(GenerationStatus(errors=(explain(error),)))

        self._scheduler.run(step, self._show, key="generate", handlers={Exception: failed})

    def _show(self, status: GenerationStatus) -> None:
        before, self.status = self.status, status
        if status.pictures and not (before.pictures and before.left and status.left):
            self._rescan()  # their folder may be new; from then on it is watched
        if status.left:
            self._timer.start(TROUBLED_POLL_MS if status.trouble else POLL_MS)
        elif status.total:
            self.finished.emit(status.text)
        self.changed.emit()

    def _change(self, change: Callable[[Sequence[int]], object]) -> None:
        """In a lane, so that closing the window waits for it."""
        orders = self._generator.open_orders
        self._scheduler.run(lambda: change(orders()), lambda _: self.look(), lane="orders")

    def order(self, address: str, reviewed: Recipe, recipes: Mapping[int, Recipe], count: int) -> None:
        def place(earlier: Sequence[int]) -> None:
            if not is_busy:  # so that the progress starts afresh
                generator.dismiss(earlier)
            generator.approve(reviewed, *recipes.values())
            generator.order(address, recipes, count)

        generator, is_busy = self._generator, self.status.left
        self._change(place)

    def cancel(self) -> None:
        self._change(self._generator.cancel)

    def retry(self) -> None:
        self._change(self._generator.retry)

    def dismiss(self) -> None:
        self._change(self._generator.dismiss)

    def stop(self) -> None:
        self._timer.stop()
