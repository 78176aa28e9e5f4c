"""A model on this machine: this feeds its child process, and restarts it when it dies or hangs."""

import itertools
import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from curator.book.errors import Cancelled, CuratorError
from curator.scoring.child import Child
from curator.scoring.device import Device
from curator.scoring.jobs import CLOSED, ImageSetAside
from curator.scoring.messages import Stop

J = TypeVar("J")
R = TypeVar("R")

# When this many images in a row each kill the child twice, the images are not the cause.
_MOST_SET_ASIDE_IN_A_ROW = 3
_MOST_FAILED_RESTARTS = 2


@dataclass
class _Task:
    job: object
    future: Future[Any]
    suspect: bool = False  # the child died holding it, so it now runs alone


class Supervisor(Generic[J, R]):
    def __init__(
        self,
        load: object,
        label: str,
        capacity: int,
        cancelled: threading.Event,
        fallback: object = None,
        *,
        urgent: bool = False,
    ) -> None:
        """Returns once the child has carried out `load`, or else `fallback` if that killed it."""
        self._load, self._fallback, self.label, self.capacity = load, fallback, label, capacity
        self.device = ""
        self._urgent, self._lock = urgent, threading.RLock()
        self._numbers = itertools.count()
        self._waiting: deque[_Task] = deque()
        self._sent: dict[int, _Task] = {}
        self._streams: dict[int, SimpleQueue[object]] = {}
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

    def submit(self, job: J) -> Future[R]:
        task = _Task(job, Future())
        with self._lock:
            if self._failure:
                task.future.set_exception(CuratorError(self._failure))
            else:
                self._waiting.append(task)
                self._feed()
        return task.future

    def stream(self, request: object) -> Generator[str, None, None]:
        pieces: SimpleQueue[object] = SimpleQueue()
        with self._lock:
            if self._failure:
                raise CuratorError(self._failure)
            number = next(self._numbers)
            self._streams[number] = pieces
            self._outbox.put((number, request))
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
            self._fail(f"{self.label} stopped unexpectedly.")
            self._started.set()

    def _run_child(self) -> None:
        device = None
        with Child(lambda: device is None or bool(self._sent or self._streams), urgent=self._urgent) as child:
            with self._lock:
                if self._failure:
                    return
                self._child, outbox = child, self._outbox
            child.send(self._load)
            device = child.receive()
            if device is None and self._started.is_set() and self._failed_restarts < _MOST_FAILED_RESTARTS:
                self._failed_restarts += 1
                return
            if device is None and not self._started.is_set() and self._fallback:
                self._load, self._fallback = self._fallback, None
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

    def _deliver(self, number: int, value: object) -> None:
        with self._lock:
            if stream := self._streams.get(number):
                stream.put(value)
                if not isinstance(value, str):
                    del self._streams[number]
            task = self._sent.pop(number, None)
            self._feed()
        if task and isinstance(value, CuratorError):
            task.future.set_exception(value)
        elif task:
            self._set_aside_in_a_row = 0
            task.future.set_result(value)

    def _recover(self, cause: str) -> None:
        """Whatever the dead child held is suspect. A suspect ran alone, so its second death is its own."""
        with self._lock:
            held = list(self._sent.values())
            guilty = held[0] if held and held[0].suspect and not self._streams else None
            self._set_aside_in_a_row += bool(guilty)
            if self._set_aside_in_a_row >= _MOST_SET_ASIDE_IN_A_ROW:
                raise CuratorError(f"{self.label} stops on every image: {cause}.")
            self._end_streams(f"The model stopped while writing: {cause}.")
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
            self._end_streams(self._failure)
            if self._child:
                self._child.kill()
        for task in tasks:
            if task.future.running() or task.future.set_running_or_notify_cancel():
                task.future.set_exception(CuratorError(self._failure))

    def _end_streams(self, reason: str) -> None:
        while self._streams:
            self._streams.popitem()[1].put(CuratorError(reason))


def _write(child: Child, outbox: SimpleQueue[object]) -> None:
    while message := outbox.get():
        child.send(message)
