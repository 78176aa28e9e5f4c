"""The process that holds a model, which can abort: its start, its pipes and its end."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self, cast

from curator.book.errors import CuratorError
from curator.scoring.messages import URGENT_VARIABLE
from curator.scoring.watchdog import Watchdog

_PACKAGE_PARENT = Path(__file__).resolve().parents[2]


class Child:
    """Messages are pickles, which only ever pass between these two processes."""

    def __init__(self, owes_answer: Callable[[], bool] = lambda: True, *, urgent: bool = False) -> None:
        frozen = getattr(sys, "frozen", False)
        arguments = ["--scoring-worker"] if frozen else ["-m", "curator.scoring.worker"]
        # OpenMP's default spin would take the window's core at every barrier; NumPy needs no threads here.
        environment = {"GOMP_SPINCOUNT": "20000", "KMP_BLOCKTIME": "1", "OPENBLAS_NUM_THREADS": "1"}
        environment |= {URGENT_VARIABLE: "1"} if urgent else {}
        try:
            self._process = subprocess.Popen(
                [sys.executable, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # `-m` imports from the working directory, which must not be a folder of the user's.
                cwd=_PACKAGE_PARENT,
                env=environment | dict(os.environ),
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise CuratorError(f"Cannot start the scoring process: {error}") from error
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._last_words: deque[bytes] = deque(maxlen=200)
        self._listener = threading.Thread(target=self._listen, name="scoring-log", daemon=True)
        self._listener.start()
        self._held = False
        self._watchdog = Watchdog(self._process.pid, lambda: owes_answer() and not self._held, self.kill)

    def send(self, message: object) -> None:
        """A dead child is noticed by `receive`, not here."""
        with suppress(OSError, ValueError):
            pickle.dump(message, self._requests)
            self._requests.flush()

    def receive(self) -> Any:
        """The next message, or None once the child has ended."""
        try:
            return pickle.load(self._replies)
        except (EOFError, pickle.UnpicklingError):
            return None
        finally:
            self._watchdog.note_answer()

    def cause_of_death(self) -> str:
        code = self._process.wait()
        self._listener.join()
        if self._watchdog.has_killed:
            return "it stopped answering"
        if code == -9:
            return "it was killed, perhaps for want of memory"
        ending = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        lines = [line.decode(errors="replace").strip() for line in self._last_words if line.strip()]
        # An abort prints its reason and then a backtrace; Python prints its reason last.
        reasons = [line for line in lines if "GGML_ASSERT" in line or "what():" in line] or lines
        return f"{ending}: {reasons[-1][:300]}" if reasons else f"{ending}"

    def hold(self, held: bool) -> None:
        """Stop or continue it at once. Only Linux can be told to end a stopped child with its parent."""
        if sys.platform == "linux":
            self._held = held
            self._process.send_signal(signal.SIGSTOP if held else signal.SIGCONT)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.kill()
        self._watchdog.stop()
        self._listener.join()
        self._replies.close()
        with suppress(OSError):
            self._requests.close()

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stderr) as stream:
            self._last_words.extend(stream)
