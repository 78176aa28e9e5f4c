"""The scorer on this machine: it feeds the child process, and restarts it when it dies or hangs."""

import itertools
import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path
from queue import SimpleQueue

from curator.book.errors import Cancelled, CuratorError
from curator.book.locations import cache_folder
from curator.book.rubric import Rubric
from curator.scoring.child import Child
from curator.scoring.device import Device
from curator.scoring.jobs import CLOSED, ImageSetAside, Job, Result, ScorerSpec
from curator.scoring.messages import Critique, Finished, Load, Stop
from curator.scoring.model_files import identity, locate
from curator.scoring.prompts import critique_prompt, key_for

# When this many images in a row each kill the child twice, the images are not the cause.
_MOST_SET_ASIDE_IN_A_ROW = 3
_MOST_FAILED_RESTARTS = 2


@dataclass
class _Task:
    job: Job
    future: Future[Result]
    suspect: bool = False  # the child died holding it, so it now runs alone


class LocalScorer:
    capacity = 2  # one with the model, and one being decoded

    def __init__(self, spec: ScorerSpec, cancelled: threading.Event) -> None:
        files = locate(spec)
        self.key = key_for(identity(spec), spec.method)
        self.label = files.title
        self.device = ""
        self._load = Load(files, cache_folder().absolute() / "encoded", spec.method)
        self._lock = threading.RLock()
        self._numbers = itertools.count()
        self._waiting: deque[_Task] = deque()
        self._sent: dict[int, _Task] = {}
        self._critiques: dict[int, SimpleQueue[object]] = {}
        self._outbox: SimpleQueue[object] = SimpleQueue()
        self._set_aside_in_a_row = self._failed_restarts = 0
        self._failure: str | None = None
        self._child: Child | None = None
        self._started = threading.Event()
        self._thread = threading.Thread(target=self._supervise, name="scoring-supervisor", daemon=True)
        self._thread.start()
        try:
            while not self._started.wait(0.05):
                if cancelled.is_set():
                    raise Cancelled
            if self._failure:
                raise CuratorError(self._failure)
        except BaseException:
            self.close()
            raise

    def submit(self, job: Job) -> Future[Result]:
        task = _Task(replace(job, path=job.path.absolute()), Future())
        with self._lock:
            if self._failure:
                task.future.set_exception(CuratorError(self._failure))
            else:
                self._waiting.append(task)
                self._feed()
        return task.future

    def critique(self, path: Path, passage: str, rubric: Rubric) -> Generator[str, None, None]:
        pieces: SimpleQueue[object] = SimpleQueue()
        with self._lock:
            if self._failure:
                raise CuratorError(self._failure)
            number = next(self._numbers)
            self._critiques[number] = pieces
            self._outbox.put((number, Critique(path.absolute(), critique_prompt(passage, rubric.categories))))
        try:
            while isinstance(piece := pieces.get(), str):
                yield piece
            if isinstance(piece, CuratorError):
                raise piece
        finally:
            self._outbox.put((number, Stop()))

    def hold(self, held: bool) -> None:
        if self._child:
            self._child.hold(held)

    def close(self) -> None:
        self._fail(CLOSED)
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def _feed(self) -> None:
        while self._waiting and len(self._sent) < self.capacity:
            if self._sent and any(task.suspect for task in (self._waiting[0], *self._sent.values())):
                return
            task = self._waiting.popleft()
            if task.suspect or task.future.set_running_or_notify_cancel():
                number = next(self._numbers)
                self._sent[number] = task
                self._outbox.put((number, task.job))

    def _supervise(self) -> None:
        try:
            while not self._failure:
                self._run_child()
        except CuratorError as error:
            self._fail(str(error))
        finally:
            self._fail("The scorer stopped unexpectedly.")
            self._started.set()

    def _run_child(self) -> None:
        device = None
        with Child(lambda: device is None or bool(self._sent or self._critiques)) as child:
            with self._lock:
                if self._failure:
                    return
                self._child, outbox = child, self._outbox
            child.send(self._load)
            device = child.receive()
            if device is None and self._started.is_set() and self._failed_restarts < _MOST_FAILED_RESTARTS:
                self._failed_restarts += 1
                return
            if not isinstance(device, Device):
                raise device or CuratorError(f"{self.label} stopped while loading: {child.cause_of_death()}.")
            self.device, self._failed_restarts = device.name, 0
            self._started.set()
            # A full pipe blocks its writer, which must be nobody who holds the lock.
            writer = threading.Thread(target=_write, args=(child, outbox), name="scoring-writer", daemon=True)
            writer.start()
            try:
                while reply := child.receive():
                    self._deliver(*reply)
                self._recover(child.cause_of_death())
            finally:
                child.kill()
                outbox.put(None)
                writer.join()

    def _deliver(self, number: int, value: Result | CuratorError | Finished | str) -> None:
        with self._lock:
            if number in self._critiques:
                (self._critiques[number] if isinstance(value, str) else self._critiques.pop(number)).put(
                    value
                )
            task = self._sent.pop(number, None)
            self._feed()
        if task and isinstance(value, Result):
            self._set_aside_in_a_row = 0
            task.future.set_result(value)
        elif task and isinstance(value, CuratorError):
            task.future.set_exception(value)

    def _recover(self, cause: str) -> None:
        """Whatever the dead child held is suspect. A suspect ran alone, so its second death is its own."""
        with self._lock:
            held = list(self._sent.values())
            guilty = held[0] if held and held[0].suspect and not self._critiques else None
            self._set_aside_in_a_row += bool(guilty)
            if self._set_aside_in_a_row >= _MOST_SET_ASIDE_IN_A_ROW:
                raise CuratorError(f"{self.label} stops on every image: {cause}.")
            self._end_critiques(f"The model stopped while writing: {cause}.")
            self._sent.clear()
            self._waiting.extendleft(replace(task, suspect=True) for task in held[::-1] if task is not guilty)
            self._outbox = SimpleQueue()
            self._feed()
        if guilty:
            guilty.future.set_exception(ImageSetAside(f"it stopped the model twice ({cause})"))

    def _fail(self, reason: str) -> None:
        with self._lock:
            self._failure = self._failure or reason
            tasks = [*self._sent.values(), *self._waiting]
            self._sent.clear()
            self._waiting.clear()
            self._end_critiques(self._failure)
            if self._child:
                self._child.kill()
        for task in tasks:
            if task.future.running() or task.future.set_running_or_notify_cancel():
                task.future.set_exception(CuratorError(self._failure))

    def _end_critiques(self, reason: str) -> None:
        while self._critiques:
            self._critiques.popitem()[1].put(CuratorError(reason))


def _write(child: Child, outbox: SimpleQueue[object]) -> None:
    while message := outbox.get():
        child.send(message)
