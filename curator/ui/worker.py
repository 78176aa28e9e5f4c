"""A thread that does slow work in order, and hands each result to the window's thread."""

import itertools
import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from curator.book.errors import Cancelled
from curator.project.log import explain

T = TypeVar("T")


class Worker(QObject):
    failed = Signal(str)
    _posted = Signal(object)

    def __init__(self, name: str, failed: Callable[[str], object]) -> None:
        super().__init__()
        self.failed.connect(failed)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._tickets = itertools.count()
        self._newest: dict[str, int] = {}
        self._running: tuple[str, int] = ("", 0)
        self._unfinished = 0
        self._closed = False
        self._thread = threading.Thread(target=self._run, name=f"curator-{name}", daemon=True)
        self._thread.start()

    @property
    def idle(self) -> bool:
        return self._unfinished == 0

    def run(self, work: Callable[[], T], done: Callable[[T], object] | None = None, *, key: str = "") -> None:
        """Queue work. With a `key`, it outdates earlier work of that key, whose result is then dropped."""
        ticket = self._newest[key] = next(self._tickets)
        self._unfinished += 1
        self._jobs.put(partial(self._do, work, done, key, ticket))

    def cancel(self, key: str) -> None:
        self._newest[key] = next(self._tickets)

    def _outdated(self, key: str, ticket: int) -> bool:
        return bool(key) and (self._closed or self._newest[key] != ticket)

    def checkpoint(self) -> None:
        """For long work to call now and then: raises Cancelled once it is outdated."""
        if self._outdated(*self._running):
            raise Cancelled

    def report(self, callback: Callable[..., object], *values: object) -> None:
        """For running work: a checkpoint that also calls back on the window's thread."""
        self.checkpoint()
        key, ticket = self._running
        self.post(lambda: self._outdated(key, ticket) or callback(*values))

    def post(self, callback: Callable[..., object], *values: object) -> None:
        """Call back on the window's thread, from any thread."""
        if not self._closed:
            self._posted.emit(partial(callback, *values))

    def _call(self, callback: Callable[[], object]) -> None:
        if not self._closed:
            callback()

    def _run(self) -> None:
        while job := self._jobs.get():
            job()
            del job  # it may hold the last reference to a large result

    def _do(
        self, work: Callable[[], Any], done: Callable[[Any], object] | None, key: str, ticket: int
    ) -> None:
        self._running = key, ticket
        outcome: Callable[[], object] | None = None
        try:
            self.checkpoint()
            result = work()
            outcome = partial(done, result) if done else None
        except Cancelled:
            pass
        except Exception as error:
            outcome = partial(self.failed.emit, explain(error))
        self.post(self._finish, outcome, key, ticket)

    def _finish(self, outcome: Callable[[], object] | None, key: str, ticket: int) -> None:
        self._unfinished -= 1
        if outcome and not self._outdated(key, ticket):
            outcome()

    def close(self, patience: float | None = None) -> None:
        """Work with no key, such as a pick, is finished first. Work with one is abandoned."""
        self._closed = True
        self._jobs.put(None)
        self._thread.join(patience)
        self.deleteLater()
