"""Slow work, done on threads, with each result handed to the window's thread.

Work with a `key` is a request in which the latest wins. Work without one is done in order within its `lane`.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from curator.book.errors import Cancelled
from curator.book.log import explain

T = TypeVar("T")
Handlers = Mapping[type[Exception], Callable[[Any], object]]


@dataclass(eq=False)
class _Job:
    work: Callable[[], Any]
    done: Callable[[Any], object] | None
    handlers: Handlers
    lane: str
    is_request: bool
    outdated: bool = False


class Scheduler(QObject):
    failed = Signal(str)
    _posted = Signal(object)

    def __init__(self, name: str, failed: Callable[[str], object]) -> None:
        super().__init__()
        self.failed.connect(failed)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self._name = name
        self._changed = threading.Condition()
        self._waiting: list[_Job] = []
        self._running: dict[threading.Thread, _Job] = {}
        self._threads: list[threading.Thread] = []
        self._latest: dict[str, _Job] = {}
        self._unfinished = Counter[str]()
        self._closed = False

    def is_busy(self, *lanes: str) -> bool:
        """Whether a result for any of these keys or lanes is still to be handed over."""
        return any(self._unfinished[lane] for lane in lanes)

    def run(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        *,
        key: str = "",
        lane: str = "",
        handlers: Handlers | None = None,
    ) -> None:
        """An error goes to the handler for its class, or else as a message to `failed`."""
        job = _Job(work, done, handlers or {}, key or lane, bool(key))
        if key:
            self.cancel(key)
            self._latest[key] = job
        self._unfinished[job.lane] += 1
        with self._changed:
            self._waiting.append(job)
            if len({each.lane for each in (*self._waiting, *self._running.values())}) > len(self._threads):
                self._threads.append(
                    threading.Thread(target=self._serve, name=f"curator-{self._name}", daemon=True)
                )
                self._threads[-1].start()
            self._changed.notify()

    def cancel(self, key: str) -> None:
        if job := self._latest.pop(key, None):
            job.outdated = True

    def checkpoint(self) -> None:
        """For long work to call now and then: raises Cancelled once it is outdated."""
        if self._running[threading.current_thread()].outdated:
            raise Cancelled

    def report(self, callback: Callable[..., object], *values: object) -> None:
        """For running work: a checkpoint that also calls back on the window's thread."""
        self.checkpoint()
        job = self._running[threading.current_thread()]
        self.post(lambda: job.outdated or callback(*values))

    def post(self, callback: Callable[..., object], *values: object) -> None:
        """Call back on the window's thread, from any thread."""
        if not self._closed:
            self._posted.emit(partial(callback, *values))

    def _call(self, callback: Callable[[], object]) -> None:
        if not self._closed:
            callback()

    def _take(self) -> _Job | None:
        with self._changed:
            if self._running.pop(threading.current_thread(), None) and self._closed:
                self._changed.notify_all()
            while self._waiting or not self._closed:
                busy = {each.lane for each in self._running.values()}
                if job := next((each for each in self._waiting if each.lane not in busy), None):
                    self._waiting.remove(job)
                    self._running[threading.current_thread()] = job
                    return job
                self._changed.wait()
            return None

    def _serve(self) -> None:
        while job := self._take():
            self.post(self._finish, job, self._outcome(job))
            del job  # it may hold the last reference to a large result

    def _outcome(self, job: _Job) -> Callable[[], object] | None:
        try:
            self.checkpoint()
            result = job.work()
        except Cancelled:
            return None
        except Exception as error:
            handler = next((each for kind, each in job.handlers.items() if isinstance(error, kind)), None)
            return partial(handler, error) if handler else partial(self.failed.emit, explain(error))
        return partial(job.done, result) if job.done else None

    def _finish(self, job: _Job, outcome: Callable[[], object] | None) -> None:
        self._unfinished[job.lane] -= 1
        if self._latest.get(job.lane) is job:
            del self._latest[job.lane]
        if outcome and not job.outdated:
            outcome()

    def close(self, patience: float, *, finish: bool = True) -> None:
        """Requests are abandoned, with `patience` seconds to stop. With `finish`, the rest is done first."""
        for key in list(self._latest):
            self.cancel(key)
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            while finish and not all(each.is_request for each in (*self._waiting, *self._running.values())):
                self._changed.wait()
        deadline = time.monotonic() + patience
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        self.deleteLater()
