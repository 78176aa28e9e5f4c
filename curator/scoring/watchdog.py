"""Telling a model that has hung from one that is slow."""

import threading
from collections.abc import Callable
from contextlib import suppress

import psutil

TICK_SECONDS = 1.0
# Time is counted in ticks, so that a laptop's sleep does not count.
IDLE_TICKS = 30  # without using the processor
FIRST_SILENCE_TICKS = 1800  # without an answer, until a few have shown the model's pace
LEAST_SILENCE_TICKS, TIMES_THE_SLOWEST, ANSWERS_FOR_PACE = 120, 20, 4


class Watchdog:
    """Kills a process that owes an answer and has either stopped working, or works without end."""

    def __init__(self, pid: int, owes_answer: Callable[[], bool], kill: Callable[[], None]) -> None:
        self._pid, self._owes_answer, self._kill = pid, owes_answer, kill
        self._silent = self._slowest = self._answers = 0
        self.has_killed = False
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="scoring-watchdog", daemon=True)
        self._thread.start()

    def note_answer(self) -> None:
        self._slowest, self._silent = max(self._slowest, self._silent), 0
        self._answers += 1

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _processor_seconds(self) -> float:
        with suppress(psutil.Error):
            process = psutil.Process(self._pid)
            # On Windows, a virtual environment's python.exe only starts the real one.
            return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children(recursive=True)))
        return 0

    def _watch(self) -> None:
        idle, used = 0, 0.0
        while not self._stopping.wait(TICK_SECONDS):
            if not self._owes_answer():
                continue
            before, used = used, self._processor_seconds()
            self._silent += 1
            idle = min(idle + 1, self._silent) if used == before else 0
            paced = max(LEAST_SILENCE_TICKS, TIMES_THE_SLOWEST * self._slowest)
            limit = paced if self._answers >= ANSWERS_FOR_PACE else FIRST_SILENCE_TICKS
            if idle >= IDLE_TICKS or self._silent >= limit:
                self.has_killed = True
                self._kill()
                return
