"""Background work for any model: one thread that keeps it fed. The window and `curator score` share it."""

import queue
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from curator.book.errors import Cancelled, CuratorError
from curator.book.log import explain
from curator.images.facts import holds
from curator.project.draft import MODEL, Command, Draft
from curator.project.jobs.status import Phase, ScoringStatus
from curator.project.writer import Change, Writer
from curator.scoring.jobs import ImageSetAside, Runner

R = TypeVar("R", bound=Runner[Any, Any])
T = TypeVar("T")
Report = Callable[[ScoringStatus], None]
IDLE_SECONDS = 60.0  # after which a model with nothing to do gives its memory back


@dataclass(frozen=True)
class Task:
    image: int  # 0 where the job is a text
    job: Any
    keys: tuple[int, ...] = ()  # where the answers are stored


class Backlog:
    def __init__(self) -> None:
        self.images: set[int] = set()
        self.left: set[int] = set()
        self.missing: set[int] = set()  # their files had gone by their turn


class Service(ABC, Generic[R]):
    """Works until stopped. `report` is called on the service's thread."""

    backlog: Backlog

    def __init__(self, writer: Writer, status: ScoringStatus, report: Report | None) -> None:
        self._writer, self.status, self._report = writer, status, report
        self._focus, self._paused, self._is_interrupted = 0, False, False
        self._frees_memory = False
        self._runner: R | None = None
        self._borrowers: list[object] = []
        self._used_at = 0.0
        self._lineage: object = None
        self._loading = threading.RLock()
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._changes: deque[Change] = deque()
        self._in_flight: dict[Future[Any], Task] = {}
        self._finish_times: deque[float] = deque(maxlen=40)
        self._thread = threading.Thread(target=self._run, name="curator-scoring", daemon=True)

    @abstractmethod
    def _open(self) -> R: ...

    @abstractmethod
    def _plan(self) -> None:
        """Work out from the book alone what is left, which is why it survives a restart."""

    @abstractmethod
    def _follow(self, changes: list[Change]) -> bool:
        """Amend the plan. Returns whether the work is still wanted."""

    @abstractmethod
    def _next_task(self, busy: list[Task]) -> Task | None: ...

    @abstractmethod
    def _keep(self, task: Task, outcome: Any) -> None:
        """`outcome` is the answer, the reason why the image is set aside, or None if its file has gone."""

    @abstractmethod
    def _finish(self) -> None:
        """Called whenever nothing is left."""

    def _has_work(self) -> bool:
        return bool(self.backlog.left)

    def _patience(self) -> float | None:
        """Seconds after which to look again, though nothing has happened."""
        return None

    def start(self) -> None:
        self._writer.listeners.append(self._book_changed)
        self._thread.start()

    def complete(self, watch: Report | None) -> ScoringStatus:
        """Instead of `start`: do all that is left, and wait for it. `watch` is called on this thread."""
        statuses: queue.SimpleQueue[ScoringStatus] = queue.SimpleQueue()
        self._report = statuses.put
        self.start()
        try:
            while (status := statuses.get()).is_working:
                if watch:
                    watch(status)
        finally:
            self.stop()
        if status.error:
            raise CuratorError(status.error)
        return status

    def steer(self, focus: int, paused: bool, frees_memory: bool = False) -> None:
        """`focus` is the number of the visible paragraph. A pause that `frees_memory` unloads the model."""
        is_news = (paused, frees_memory) != (self._paused, self._frees_memory)
        self._focus, self._paused, self._frees_memory = focus, paused, frees_memory
        if is_news:
            self._wake.set()

    @contextmanager
    def borrowed(self) -> Iterator[R]:
        """The model, which stays loaded for the block."""
        self._borrowers.append(mark := object())
        try:
            yield self.runner()
        finally:
            self._used_at = time.monotonic()
            self._borrowers.remove(mark)
            self._wake.set()

    @contextmanager
    def interrupted(self) -> Iterator[R]:
        """The model, for jobs that someone is waiting for."""
        self._is_interrupted = True
        try:
            with self.borrowed() as runner:
                yield runner
        finally:
            self._is_interrupted = False
            self._wake.set()

    @property
    def _waits(self) -> bool:
        return self._paused or self._is_interrupted

    def hold(self, held: bool) -> None:
        if runner := self._runner:
            runner.hold(held)

    def stop(self) -> None:
        """Return once the thread and the model's process are gone."""
        if self._book_changed in self._writer.listeners:
            self._writer.listeners.remove(self._book_changed)
        self._stopping.set()
        self._wake.set()
        self._thread.join()

    def runner(self) -> R:
        """The running model, for a critique or a trial too. A book that is done never loads one."""
        with self._loading:
            if self._stopping.is_set():
                raise CuratorError(self.status.error or "Scoring has stopped.")
            if self._runner is None:
                self._runner = self._open()
            self._used_at = time.monotonic()
            return self._runner

    def _unload(self) -> None:
        with self._loading:
            runner, self._runner = self._runner, None
            if runner:
                runner.close()

    def _unload_if_idle(self) -> float | None:
        """Returns the seconds after which it will have been idle for long enough."""
        if self._runner is None or self._in_flight:
            return None
        with self._loading:
            if self._borrowers:
                return None
            left = 0 if self._frees_memory else self._used_at + IDLE_SECONDS - time.monotonic()
            if left > 0:
                return left
            self._unload()
        return None

    def _book_changed(self, change: Change) -> None:
        if change.actor is not MODEL:
            self._changes.append(change)
            self._wake.set()

    def _run(self) -> None:
        try:
            while not self._stopping.is_set() and not self._work_on_this_file():
                self._in_flight.clear()
        except Cancelled:
            pass
        except Exception as error:
            if not self._stopping.is_set():
                self._publish(Phase.FAILED, error=explain(error))
        finally:
            self._stopping.set()
            self._unload()

    def _work_on_this_file(self) -> bool:
        """False if another file took the book's place, whose ids may be other pictures'."""
        self._lineage = self._writer.refresh().memo
        try:
            self._plan()
            self._feed()
        except Exception:
            if self._writer.refresh().memo is self._lineage:
                raise
        return self._writer.book.memo is self._lineage

    def _store(self, write: Callable[[Draft], T]) -> T:
        def run(draft: Draft) -> T:
            if draft.book.memo is not self._lineage:
                raise CuratorError("The book has been replaced.")
            return write(draft)

        return self._writer.submit(Command("", run), MODEL)

    def _feed(self) -> None:
        while not self._stopping.is_set():
            self._wake.clear()
            changes = [self._changes.popleft() for _ in range(len(self._changes))]
            if self._writer.book.memo is not self._lineage:
                return
            if not self._follow(changes):
                self._publish(Phase.OFF)
                return
            self._collect()
            if self._has_work() and not self._waits:
                if self._runner is None:
                    self._publish(Phase.LOADING)
                self._submit(self.runner())
            if not self._in_flight:
                self._finish_times.clear()
            idle_in = self._unload_if_idle()
            if self._has_work():
                self._publish(Phase.PAUSED if self._waits else Phase.SCORING)
            else:
                self._finish()
                self._publish(Phase.DONE)
            self._wake.wait(min(filter(None, (self._patience(), idle_in)), default=None))

    def _submit(self, runner: R) -> None:
        while len(self._in_flight) < runner.capacity and not self._waits:
            if (task := self._next_task(list(self._in_flight.values()))) is None:
                return
            future = runner.submit(task.job)
            self._in_flight[future] = task
            future.add_done_callback(lambda _: self._wake.set())

    def _collect(self) -> None:
        finished = [future for future in self._in_flight if future.done()]
        # Keep the good answers before a failure is raised.
        for future in sorted(finished, key=lambda future: future.exception() is not None):
            task, self._used_at = self._in_flight.pop(future), time.monotonic()
            try:
                outcome = future.result()
            except ImageSetAside as reason:
                outcome = str(reason)
            # A file that vanished or was overwritten meanwhile says nothing about the image.
            if task.image and not holds(task.job.path, task.job.image):
                self.backlog.missing.add(task.image)
                outcome = None
            elif task.image:
                self._time_one()
            self._keep(task, outcome)

    def _time_one(self) -> None:
        times = self._finish_times
        times.append(time.monotonic())
        if len(times) > (self._runner.capacity if self._runner else 1):
            self.status = replace(self.status, seconds_each=(times[-1] - times[0]) / (len(times) - 1))

    def _counted(self) -> ScoringStatus:
        total, missing = len(self.backlog.images), len(self.backlog.missing)
        return replace(
            self.status, done=total - len(self.backlog.left) - missing, total=total, missing=missing
        )

    def _publish(self, phase: Phase, error: str = "") -> None:
        runner = self._runner
        device = runner.device if runner else self.status.device
        self.status = replace(
            self._counted(), phase=phase, device=device, error=error, is_loaded=bool(runner)
        )
        if self._report:
            self._report(self.status)


def onward(story: list[T], focus: int) -> list[T]:
    """From the visible paragraph, going round at the end."""
    start = max(focus - 1, 0)
    return story[start:] + story[:start]
