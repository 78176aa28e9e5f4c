"""Undo and redo. An action is a list of edits, and applying an edit yields the edit that reverses it."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from curator.book.ballot import Ballot
from curator.project.state import Level, OpenBook, Topic
from curator.storage import ballots, candidates, paragraphs, settings
from curator.storage.database import Database


@dataclass(frozen=True)
class SetBallot:
    paragraph: int
    reviewer: str
    name: str
    ballot: Ballot | None  # None takes it out
    position: int | None = None  # Elo depends on the order, so an undo puts a ballot back where it was
    withdraws: bool = True  # whether importing the ballot that this replaces should be ignored

    @classmethod
    def to(cls, ballot: Ballot, *, withdraws: bool = True) -> "SetBallot":
        return cls(ballot.paragraph, ballot.reviewer, ballot.name, ballot, withdraws=withdraws)

    @classmethod
    def without(cls, ballot: Ballot) -> "SetBallot":
        return cls(ballot.paragraph, ballot.reviewer, ballot.name, None)

    def apply(self, db: Database) -> "SetBallot":
        position, before = ballots.remove(db, self.reviewer, self.name) or (None, None)
        if before and self.withdraws:
            ballots.mark_withdrawn(db, before)
        if self.ballot:
            ballots.add(db, self.ballot, self.position)
        return SetBallot(self.paragraph, self.reviewer, self.name, before, position, withdraws=False)


@dataclass(frozen=True)
class SetCandidate:
    paragraph: int
    image: int
    field: candidates.Field
    value: object

    def apply(self, db: Database) -> "SetCandidate":
        before = candidates.swap_field(db, self.paragraph, self.image, self.field, self.value)
        return SetCandidate(self.paragraph, self.image, self.field, before)


@dataclass(frozen=True)
class SetParagraph:
    paragraph: int
    field: paragraphs.Field
    value: object

    def apply(self, db: Database) -> "SetParagraph":
        before = paragraphs.swap_field(db, self.paragraph, self.field, self.value)
        return SetParagraph(self.paragraph, self.field, before)


@dataclass(frozen=True)
class FirstVote:
    """Makes a book's first voter its owner. It goes before the vote, so that it is undone after it."""

    paragraph: int
    reviewer: str
    undoing: bool = False

    def apply(self, db: Database) -> "FirstVote":
        if not ballots.exist(db):
            settings.write(db, "owner", None if self.undoing else self.reviewer)
        return replace(self, undoing=not self.undoing)


Edit = SetBallot | SetCandidate | SetParagraph | FirstVote


@dataclass(frozen=True)
class Action:
    label: str
    edits: Sequence[Edit]

    @property
    def paragraph(self) -> int:
        return self.edits[0].paragraph


class History:
    def __init__(self, book: OpenBook) -> None:
        self._book = book
        self._lock = threading.RLock()
        self._layout = book.layout
        self.undoable: list[Action] = []
        self.redoable: list[Action] = []

    @contextmanager
    def acting(self) -> Iterator[None]:
        """Hold this from reading the votes until the action that follows is done."""
        with self._lock:
            self._book.notice_outside_changes(Level.EDITION)
            if (
                self._layout != self._book.layout
            ):  # the edits may name paragraphs and candidates that are gone
                self._layout = self._book.layout
                self.clear()
            yield

    def do(self, label: str, edits: Sequence[Edit]) -> None:
        if edits:
            with self.acting():
                self.undoable.append(Action(label, self.apply(edits)))
                self.redoable.clear()
                self.announce(edits)

    def undo(self) -> Action | None:
        return self._step(self.undoable, self.redoable)

    def redo(self) -> Action | None:
        return self._step(self.redoable, self.undoable)

    def clear(self) -> None:
        self.undoable.clear()
        self.redoable.clear()

    def _step(self, source: list[Action], target: list[Action]) -> Action | None:
        with self.acting():
            if not source:
                return None
            reverse = self.apply(source[-1].edits)
            action = source.pop()
            target.append(Action(action.label, reverse))
            self.announce(action.edits)
            return action

    def apply(self, edits: Sequence[Edit]) -> list[Edit]:
        """Write the edits in one transaction, and return those that reverse them."""
        with self._book.writing():
            return [edit.apply(self._book.db) for edit in edits][::-1]

    def announce(self, edits: Sequence[Edit]) -> None:
        if images := {edit.paragraph for edit in edits if isinstance(edit, SetCandidate)}:
            self._book.changed(Topic.IMAGES, images)
        if votes := {edit.paragraph for edit in edits if not isinstance(edit, SetCandidate)}:
            self._book.changed(Topic.VOTES, votes)
        self._book.db.consolidate()
