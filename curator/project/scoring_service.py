"""Scoring in the background: one thread that keeps a scorer fed. The window and `curator score` share it."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import asdict, dataclass, replace
from enum import Enum, auto
from pathlib import Path

from curator.book.errors import Cancelled, CuratorError
from curator.project.log import explain
from curator.project.reports import duration
from curator.project.scanning import holds
from curator.project.scoring_queue import ScoringQueue, Task
from curator.project.state import Change, OpenBook, Topic
from curator.scoring.catalog import find_model
from curator.scoring.jobs import ImageSetAside, Result, Scorer, ScorerSpec
from curator.scoring.scorers import open_scorer, scorer_key
from curator.storage import scores
from curator.storage.scores import StoredScorer


class Phase(Enum):
    OFF = auto()
    LOADING = auto()
    SCORING = auto()
    PAUSED = auto()
    DONE = auto()
    FAILED = auto()


@dataclass(frozen=True)
class ScoringStatus:
    phase: Phase = Phase.OFF
    done: int = 0
    total: int = 0
    seconds_each: float | None = None
    label: str = ""
    device: str = ""
    error: str = ""

    @property
    def text(self) -> str:
        """For a status bar or a progress line."""
        scorer = f"{self.label} on {self.device}" if self.device else self.label
        if self.phase is Phase.LOADING:
            return f"Loading {self.label}…"
        if self.phase is Phase.DONE:
            return f"Scoring is done · {scorer}"
        parts = [f"{'Paused at' if self.phase is Phase.PAUSED else 'Scoring'} {self.done:,} / {self.total:,}"]
        if self.seconds_each:
            left = duration(self.seconds_each * (self.total - self.done))
            parts += [f"{self.seconds_each:.{1 if self.seconds_each >= 1 else 2}f} s each", f"{left} left"]
        return " · ".join([*parts, scorer])


def title_of(spec: ScorerSpec) -> str:
    model = find_model(spec.model)
    return ", ".join(spec.servers) or (model.title if model else Path(spec.model).name)


def spec_of(scorer: StoredScorer | None) -> ScorerSpec | None:
    """How to start a scorer again. Imported scores cannot be."""
    if scorer is None or scorer.spec is None:
        return None
    return replace(ScorerSpec(**scorer.spec), servers=tuple(scorer.spec["servers"]))


def last_local_spec(book: OpenBook) -> ScorerSpec:
    """The model to carry on with when none is named."""
    last = spec_of(book.scorer) or ScorerSpec()
    if last.servers:  # a book may come from anyone: images go only to a server that the user names
        raise CuratorError(
            f"This book was last scored by {', '.join(last.servers)}. Name a server with --server to go on, "
            "or a local model with --model."
        )
    return last


class ScoringService:
    """Scores with one scorer until stopped. `report` is called on the service's thread."""

    def __init__(self, book: OpenBook, spec: ScorerSpec, report: Callable[[ScoringStatus], None]) -> None:
        self._book, self.spec, self._report = book, spec, report
        self.status = ScoringStatus(Phase.LOADING, label=title_of(spec))
        self.focus = 0  # the number of the visible paragraph
        self.paused = False
        self._queue = ScoringQueue(book, one_passage_a_job=spec.method == "written")
        self._scorer: Scorer | None = None
        self._loading = threading.Lock()
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._changes: deque[Change] = deque()
        self._in_flight: dict[Future[Result], Task] = {}
        self._finish_times: deque[float] = deque(maxlen=40)
        self._thread = threading.Thread(target=self._run, name="curator-scoring", daemon=True)

    def start(self) -> None:
        self._book.listeners.append(self._book_changed)
        self._thread.start()

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._wake.set()

    def hold(self, held: bool) -> None:
        if self._scorer:
            self._scorer.hold(held)

    def stop(self) -> None:
        """Return once the thread and the model's process are gone."""
        if self._book_changed in self._book.listeners:
            self._book.listeners.remove(self._book_changed)
        self._stopping.set()
        self._wake.set()
        self._thread.join()

    def scorer(self) -> Scorer:
        """The running scorer, for a critique or a trial too. A fully scored book never loads one."""
        with self._loading:
            if self._stopping.is_set():
                raise CuratorError(self.status.error or "Scoring has stopped.")
            if self._scorer is None:
                self._scorer = open_scorer(self.spec, self._stopping)
            return self._scorer

    def _book_changed(self, change: Change) -> None:
        if change.topic in (Topic.IMAGES, Topic.EVERYTHING):
            self._changes.append(change)
            self._wake.set()

    def _run(self) -> None:
        try:
            self._activate()
            self._feed()
        except Cancelled:
            pass
        except Exception as error:
            if not self._stopping.is_set():
                self._publish(Phase.FAILED, error=explain(error))
        finally:
            self._stopping.set()
            with self._loading:
                if self._scorer:
                    self._scorer.close()

    def _activate(self) -> None:
        """Make this the book's scorer. A new one must load first: a bad file should displace nothing."""
        book, key = self._book, scorer_key(self.spec)
        label = next((each.label for each in book.scorers if each.key == key), None)
        if key is None or label is None:
            self._publish(Phase.LOADING)
            key, label = self.scorer().key, self.scorer().label
        if not (book.scorer and book.scorer.key == key and spec_of(book.scorer) == self.spec):
            with book.db.transaction():
                chosen = scores.write_scorer(book.db, key, label, asdict(self.spec))
            book.configure(Topic.EVERYTHING, scorer=chosen, seconds_each=None)
        self._queue.scorer = next(each.id for each in book.scorers if each.key == key)
        self.status = replace(self.status, label=label, seconds_each=book.settings.get("seconds_each"))
        self._changes.append(Change(Topic.EVERYTHING, None))

    def _feed(self) -> None:
        while not self._stopping.is_set():
            self._wake.clear()
            if self._book.scorer_id != self._queue.scorer:  # scores were imported, or another was chosen
                self._publish(Phase.OFF)
                return
            self._replan()
            self._collect()
            if self._queue.left and not self.paused:
                if self._scorer is None:
                    self._publish(Phase.LOADING)
                self._submit(self.scorer())
            if not self._in_flight:
                self._finish_times.clear()
            working = Phase.PAUSED if self.paused else Phase.SCORING
            self._publish(working if self._queue.left else Phase.DONE)
            self._wake.wait()

    def _replan(self) -> None:
        changes = [self._changes.popleft() for _ in range(len(self._changes))]
        if any(change.paragraphs is None for change in changes):
            self._queue.replan(None)
        elif changes:
            self._queue.replan({paragraph for change in changes for paragraph in change.paragraphs or ()})

    def _submit(self, scorer: Scorer) -> None:
        while len(self._in_flight) < scorer.capacity and not self.paused:
            task = self._queue.next_task(self.focus, {task.image for task in self._in_flight.values()})
            if task is None:
                return
            future = scorer.submit(task.job)
            self._in_flight[future] = task
            future.add_done_callback(lambda _: self._wake.set())

    def _collect(self) -> None:
        finished = [future for future in self._in_flight if future.done()]
        # Keep the good answers before a failure is raised.
        for future in sorted(finished, key=lambda future: future.exception() is not None):
            task = self._in_flight.pop(future)
            try:
                outcome: Result | str = future.result()
            except ImageSetAside as reason:
                outcome = str(reason)
            # A file that vanished or was overwritten meanwhile says nothing about the image.
            if holds(task.job.path, task.job.image):
                self._time_one(task)
                self._queue.store(task, outcome)
            else:
                self._queue.drop(task.image)

    def _time_one(self, task: Task) -> None:
        times = self._finish_times
        times.append(time.monotonic())
        if len(times) > (self._scorer.capacity if self._scorer else 1):
            self.status = replace(self.status, seconds_each=(times[-1] - times[0]) / (len(times) - 1))
            if len(task.keys) >= len(self._book.rubric.categories):  # a whole scoring, not one new question
                self._book.remember("seconds_each", self.status.seconds_each)

    def _publish(self, phase: Phase, error: str = "") -> None:
        total = self._queue.total
        device = self._scorer.device if self._scorer else ""
        done = total - self._queue.left
        self.status = replace(self.status, phase=phase, done=done, total=total, device=device, error=error)
        self._report(self.status)
