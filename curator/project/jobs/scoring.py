"""Scoring in the background, by a local model or by servers."""

from dataclasses import asdict, replace
from pathlib import Path

from curator.book.errors import CuratorError
from curator.project.draft import Draft
from curator.project.edits.options import use_scorer
from curator.project.jobs.queue import ScoringQueue
from curator.project.jobs.service import Report, Service, Task
from curator.project.jobs.status import Phase, ScoringStatus
from curator.project.snapshot import Snapshot
from curator.project.writer import Change, Writer
from curator.scoring.catalog import find_model
from curator.scoring.jobs import Result, Scorer, ScorerSpec
from curator.scoring.scorers import open_scorer, scorer_key
from curator.storage import scores
from curator.storage.commits import Topic
from curator.storage.scores import StoredScorer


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


def _register(draft: Draft, key: str, label: str, spec: ScorerSpec, retry: bool) -> int:
    known = next((each for each in draft.book.scorers if each.key == key), None)
    is_same = known and spec_of(known) == spec
    scorer = known.id if known and is_same else scores.write_scorer(draft.db, key, label, asdict(spec))
    # Where not one image got a score, the fault was the scorer's.
    if retry or not scores.has_any(draft.db, scorer):
        scores.forget_failures(draft.db, scorer)
    return scorer


class ScoringService(Service[Scorer]):
    backlog: ScoringQueue

    def __init__(
        self, writer: Writer, spec: ScorerSpec, report: Report | None = None, *, retry: bool = False
    ) -> None:
        super().__init__(writer, ScoringStatus(Phase.LOADING, label=title_of(spec)), report)
        self.spec, self._retry = spec, retry
        self.backlog = ScoringQueue(0, one_passage_a_job=False)
        self._id, self._key = 0, ""
        self._in_use = 0  # the scorer that the book ranks by: the one before this, until this gives a score
        self._last_failure = ""

    def _open(self) -> Scorer:
        scorer = open_scorer(self.spec, self._stopping)
        if self._key not in ("", scorer.key):  # a server or a file changed while it was unloaded
            scorer.close()
            raise CuratorError(
                f"{title_of(self.spec)} is no longer the model that gave the scores so far. "
                "Start again to score with it."
            )
        return scorer

    def _plan(self) -> None:
        book, key = self._writer.book, scorer_key(self.spec)
        self._in_use = book.settings.scorer
        label = next((each.label for each in book.scorers if each.key == key), None)
        if key is None or label is None:
            self._publish(Phase.LOADING)
            key, label = self.runner().key, self.runner().label
        self._key = key
        self._id = self._store(lambda draft: _register(draft, key, label, self.spec, self._retry))
        pace = book.settings.seconds_each if self._in_use == self._id else None
        self.status = replace(self.status, label=label, seconds_each=pace)
        self.backlog = ScoringQueue(self._id, one_passage_a_job=self.spec.method == "written")
        self.backlog.replan(self._writer.book, None)

    def _follow(self, changes: list[Change]) -> bool:
        book = self._writer.book
        touched = {
            p for each in changes for topic in (Topic.IMAGES, Topic.SCORES) for p in each.touched(topic)
        }
        if any(
            each.touched(Topic.STORY) or each.book.settings.rubric != each.before.settings.rubric
            for each in changes
        ):
            self.backlog.replan(book, None)
        elif touched:
            self.backlog.replan(book, touched)
        return book.settings.scorer in (self._id, self._in_use)  # or another was chosen

    def _next_task(self, busy: list[Task]) -> Task | None:
        return self.backlog.next_task(self._writer.book, self._focus, {task.image for task in busy})

    def _finish(self) -> None:
        queue, book = self.backlog, self._writer.book
        if self._in_use != self._id:
            if self._last_failure and book.scorer:
                raise CuratorError(
                    f"{self.status.label} gave no score: {self._last_failure.removesuffix('.')}. "
                    f"The book still ranks by {book.scorer.label}."
                )
            if scores.has_any(book.db, self._id):  # it had done its work before
                self._store(use_scorer(self._id).run)
                self._in_use = self._id
        if (self.status.phase, self.status.total) != (Phase.DONE, len(queue.images)):
            self.status = replace(
                self.status, scored=scores.count_scored(book.db, self._id, queue.images - queue.missing)
            )

    def _keep(self, task: Task, outcome: Result | str | None) -> None:
        if outcome is None:
            self.backlog.drop(self._writer.book, task.image)
            self._last_failure = "the image files are missing"
            return
        has_score = not isinstance(outcome, str) and any(score is not None for score in outcome.scores)

        def store(draft: Draft) -> None:
            if isinstance(outcome, str):
                scores.set_aside(draft.db, self._id, task.image, outcome)
            else:
                answers = zip(task.keys, outcome.scores, strict=True)
                scores.write_scores(draft.db, self._id, [(task.image, *answer) for answer in answers])
            if draft.book.settings.scorer == self._in_use and (has_score or not self._in_use):
                is_whole = len(task.keys) >= len(draft.book.settings.rubric.categories)
                pace = self.status.seconds_each if is_whole else None
                before = draft.book.settings.seconds_each if self._in_use == self._id else None
                draft.configure(scorer=self._id, seconds_each=pace or before)

        self._store(store)
        book = self._writer.book
        if book.settings.scorer == self._id:
            self._in_use = self._id
        if not has_score:
            self._last_failure = outcome if isinstance(outcome, str) else "its answers could not be read"
        (self.backlog.drop if isinstance(outcome, str) else self.backlog.note_answers)(book, task.image)
