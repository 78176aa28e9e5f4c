"""The child process: it holds the model, and answers requests until its parent's pipe closes."""

import ctypes
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import PriorityQueue, SimpleQueue
from typing import IO, TYPE_CHECKING, Any

import psutil

from curator.book.errors import CuratorError
from curator.scoring.jobs import Job
from curator.scoring.llama_setup.cuda import load_cuda_libraries
from curator.scoring.messages import URGENT_VARIABLE, Convert, Finished, Load, Stop, Write

if TYPE_CHECKING:
    from curator.scoring.engine import Engine, Picture

_PR_SET_PDEATHSIG = 1


def main() -> None:
    # Ctrl-C reaches the whole process group, and it is the parent that decides.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if URGENT_VARIABLE not in os.environ:
        _lower_priority()
    if sys.platform == "linux":  # while it is held, it cannot see its pipe close
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the replies
    # On Windows, NumPy looks at descriptor 0 as it loads, and would wait for ever behind our read of it.
    requests = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    sending = threading.Lock()

    def send(message: object) -> None:
        with sending:
            pickle.dump(message, replies)
            replies.flush()

    try:
        _serve(inbox.get(), inbox, send)
    except CuratorError as error:
        send(error)
    os._exit(0)


def _lower_priority() -> None:
    """Before any thread starts: on Linux a thread inherits its priority, and keeps it."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)  # the window goes first, yet other busy programs do not starve scoring


def _serve(opening: Any, inbox: SimpleQueue[Any], send: Callable[[object], None]) -> None:
    """Each model's libraries are imported only for it, so that either works without the other."""
    if opening is None or isinstance(opening, Load):
        load_cuda_libraries()
    if opening is None:
        from curator.scoring.native import start_llama

        send(start_llama())
    elif isinstance(opening, Load):
        from curator.scoring.engine import Engine

        engine = Engine(opening.files, opening.cache_folder, opening.method, opening.may_use_gpu)
        send(engine.device)
        _Worker(engine, send).serve(inbox)
    elif isinstance(opening, Convert):
        from curator.scoring.index.convert import convert

        for step in convert(opening.source, opening.target):
            send(step)
        send(Finished())
    else:
        from curator.scoring.index.worker import serve

        serve(opening, inbox, send)


def _listen(requests: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    """The pipe closes however the parent ends, and the models release the GIL, so this is prompt."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


class _Worker:
    def __init__(self, engine: "Engine", send: Callable[[object], None]) -> None:
        self._engine, self._send = engine, send
        self._ready: PriorityQueue[tuple[bool, int, Job | Write, Future[Picture]]] = PriorityQueue()
        self._wanted: set[int] = set()

    def serve(self, inbox: SimpleQueue[Any]) -> None:
        threading.Thread(target=self._prepare, args=(inbox,), daemon=True).start()
        while True:
            _, number, request, picture = self._ready.get()
            reply: object
            try:
                if isinstance(request, Job):
                    reply = self._engine.score(request, picture.result())
                else:
                    reply = self._write(number, request, picture.result())
            except CuratorError as error:
                reply = error
            self._wanted.discard(number)
            self._send((number, reply))

    def _prepare(self, inbox: SimpleQueue[Any]) -> None:
        """Decode the next image while the model works on this one. Texts go first: someone is waiting."""
        decoder = ThreadPoolExecutor(1)
        while True:
            number, request = inbox.get()
            if isinstance(request, Stop):
                self._wanted.discard(number)
                continue
            self._wanted.add(number)
            is_job = isinstance(request, Job)
            picture = decoder.submit(self._engine.prepare, request.path, request.image if is_job else "")
            self._ready.put((is_job, number, request, picture))

    def _write(self, number: int, request: Write, picture: "Picture") -> Finished:
        pieces = self._engine.write(picture, request.prompt)
        while number in self._wanted and (piece := next(pieces, None)) is not None:
            self._send((number, piece))
        return Finished()


if __name__ == "__main__":
    main()
