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
from curator.book.log import explain
from curator.book.wording import counted, duration
from curator.images.facts import holds
from curator.project.draft import MODEL, Command, Draft, command
from curator.project.edits.options import use_scorer
from curator.project.jobs.queue import ScoringQueue, Task
from curator.project.snapshot import Snapshot
from curator.project.writer import Change, Writer
from curator.scoring.catalog import find_model
from curator.scoring.jobs import ImageSetAside, Result, Scorer, ScorerSpec
from curator.scoring.scorers import open_scorer, scorer_key
from curator.storage import files, scores
from curator.storage.commits import Topic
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
    scored: int = 0  # once done: the images that have a score, unlike those set aside or unanswered
    missing: int = 0  # images whose files had gone by their turn

    @property
    def text(self) -> str:
        """For a status bar or a progress line."""
        scorer = f"{self.label} on {self.device}" if self.device else self.label
        if self.phase is Phase.LOADING:
            return f"Loading {self.label}…"
        if self.phase is Phase.DONE:
            gone = f", but for {counted(self.missing, 'missing file')}" if self.missing else ""
            return f"Scoring is done{gone} · {scorer}"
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


def last_local_spec(book: Snapshot) -> ScorerSpec:
    """The model to carry on with when none is named."""
    last = spec_of(book.scorer) or ScorerSpec()
    if last.servers:  # a book may come from anyone: images go only to a server that the user names
        raise CuratorError(
            f"This book was last scored by {', '.join(last.servers)}. Name a server with --server to go on, "
            "or a local model with --model."
        )
    return last


@command("")
def _register(draft: Draft, key: str, label: str, spec: ScorerSpec, retry: bool) -> int:
    known = next((each for each in draft.book.scorers if each.key == key), None)
    is_same = known and spec_of(known) == spec
    scorer = known.id if known and is_same else scores.write_scorer(draft.db, key, label, asdict(spec))
    # Where not one image got a score, the fault was the scorer's.
    if retry or not scores.has_any(draft.db, scorer):
        scores.forget_failures(draft.db, scorer)
    return scorer


class ScoringService:
    """Scores with one scorer until stopped. `report` is called on the service's thread."""

    def __init__(
        self,
        writer: Writer,
        spec: ScorerSpec,
        report: Callable[[ScoringStatus], None],
        *,
        retry: bool = False,
    ) -> None:
        self._writer, self.spec, self._report, self._retry = writer, spec, report, retry
        self.status = ScoringStatus(Phase.LOADING, label=title_of(spec))
        self.focus = 0  # the number of the visible paragraph
        self.paused = False
        self._id = 0
        self._queue = ScoringQueue(0, one_passage_a_job=False)
        self._in_use = 0  # the scorer that the book ranks by: the one before this, until this gives a score
        self._last_failure = ""
        self._scorer: Scorer | None = None
        self._loading = threading.Lock()
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._changes: deque[Change] = deque()
        self._in_flight: dict[Future[Result], Task] = {}
        self._finish_times: deque[float] = deque(maxlen=40)
        self._thread = threading.Thread(target=self._run, name="curator-scoring", daemon=True)

    def start(self) -> None:
        self._writer.listeners.append(self._book_changed)
        self._thread.start()

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._wake.set()

    def hold(self, held: bool) -> None:
        if self._scorer:
            self._scorer.hold(held)

    def stop(self) -> None:
        """Return once the thread and the model's process are gone."""
        if self._book_changed in self._writer.listeners:
            self._writer.listeners.remove(self._book_changed)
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
        if change.actor is not MODEL:
            self._changes.append(change)
            self._wake.set()

    def _run(self) -> None:
        try:
            self._plan()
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

    def _plan(self) -> None:
        book, key = self._writer.refresh(), scorer_key(self.spec)
        self._in_use = book.settings.scorer
        label = next((each.label for each in book.scorers if each.key == key), None)
        if key is None or label is None:
            self._publish(Phase.LOADING)
            key, label = self.scorer().key, self.scorer().label
        self._id = self._writer.submit(_register(key, label, self.spec, self._retry), MODEL)
        pace = book.settings.seconds_each if self._in_use == self._id else None
        self.status = replace(self.status, label=label, seconds_each=pace)
        self._queue = ScoringQueue(self._id, one_passage_a_job=self.spec.method == "written")
        self._queue.replan(self._writer.book, None)

    def _feed(self) -> None:
        while not self._stopping.is_set():
            self._wake.clear()
            self._replan()
            if self._writer.book.settings.scorer not in (self._id, self._in_use):  # another was chosen
                self._publish(Phase.OFF)
                return
            self._collect()
            if self._queue.left and not self.paused:
                if self._scorer is None:
                    self._publish(Phase.LOADING)
                self._submit(self.scorer())
            if not self._in_flight:
                self._finish_times.clear()
            if self._queue.left:
                self._publish(Phase.PAUSED if self.paused else Phase.SCORING)
            else:
                self._finish()
            self._wake.wait()

    def _replan(self) -> None:
        changes = [self._changes.popleft() for _ in range(len(self._changes))]
        if any(each.book.memo is not each.before.memo for each in changes):  # another file, with other ids
            self._in_flight.clear()
            self._plan()
        elif any(
            each.touched(Topic.STORY) or each.book.settings.rubric != each.before.settings.rubric
            for each in changes
        ):
            self._queue.replan(self._writer.book, None)
        elif touched := {
            p for each in changes for topic in (Topic.IMAGES, Topic.SCORES) for p in each.touched(topic)
        }:
            self._queue.replan(self._writer.book, touched)

    def _finish(self) -> None:
        queue, book = self._queue, self._writer.book
        if self._in_use != self._id:
            if self._last_failure and book.scorer:
                raise CuratorError(
                    f"{self.status.label} gave no score: {self._last_failure.removesuffix('.')}. "
                    f"The book still ranks by {book.scorer.label}."
                )
            if scores.has_any(book.db, self._id):  # it had done its work before
                self._writer.submit(use_scorer(self._id), MODEL)
                self._in_use = self._id
        if (self.status.phase, self.status.total) != (Phase.DONE, len(queue.images)):
            self.status = replace(
                self.status, scored=scores.count_scored(book.db, self._id, queue.images - queue.missing)
            )
        self._publish(Phase.DONE)

    def _submit(self, scorer: Scorer) -> None:
        while len(self._in_flight) < scorer.capacity and not self.paused:
            task = self._queue.next_task(
                self._writer.book, self.focus, {task.image for task in self._in_flight.values()}
            )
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
                self._time_one()
                self._keep(task, outcome)
            else:
                self._queue.drop(self._writer.book, task.image)
                self._queue.missing.add(task.image)
                self._last_failure = "the image files are missing"

    def _time_one(self) -> None:
        times = self._finish_times
        times.append(time.monotonic())
        if len(times) > (self._scorer.capacity if self._scorer else 1):
            self.status = replace(self.status, seconds_each=(times[-1] - times[0]) / (len(times) - 1))

    def _keep(self, task: Task, outcome: Result | str) -> None:
        """The answers, or the reason why the image is set aside."""
        has_score = not isinstance(outcome, str) and any(score is not None for score in outcome.scores)

        def store(draft: Draft) -> None:
            if files.content_ids(draft.db, [task.image]) != {task.image: task.job.image}:
                return  # the book's file has been replaced
            if isinstance(outcome, str):
                scores.set_aside(draft.db, self._id, task.image, outcome)
            else:
                answers = zip(task.keys, outcome.scores, strict=True)
                scores.write_scores(draft.db, self._id, [(task.image, *answer) for answer in answers])
                if outcome.embedding is not None:
                    scores.write_embedding(draft.db, self._id, task.image, outcome.embedding)
            if draft.book.settings.scorer == self._in_use and (has_score or not self._in_use):
                is_whole = len(task.keys) >= len(draft.book.settings.rubric.categories)
                pace = self.status.seconds_each if is_whole else None
                before = draft.book.settings.seconds_each if self._in_use == self._id else None
                draft.configure(scorer=self._id, seconds_each=pace or before)

        self._writer.submit(Command("", store), MODEL)
        book = self._writer.book
        if book.settings.scorer == self._id:
            self._in_use = self._id
        if not has_score:
            self._last_failure = outcome if isinstance(outcome, str) else "its answers could not be read"
        (self._queue.drop if isinstance(outcome, str) else self._queue.note_answers)(book, task.image)

    def _publish(self, phase: Phase, error: str = "") -> None:
        total, missing = len(self._queue.images), len(self._queue.missing)
        done, device = total - len(self._queue.left) - missing, self._scorer.device if self._scorer else ""
        self.status = replace(
            self.status, phase=phase, done=done, total=total, missing=missing, device=device, error=error
        )
        self._report(self.status)
