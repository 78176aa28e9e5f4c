"""Commands, who gives them, and the draft in which one is carried out."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from curator.book.ballot import OWN_NAME, Ballot
from curator.project import settings
from curator.project.snapshot import Snapshot
from curator.storage import ballots, work
from curator.storage.database import Row
from curator.storage.work import Edit

P = ParamSpec("P")
T = TypeVar("T")
DEFAULT_REVIEWER = "Me"


@dataclass(frozen=True)
class Actor:
    name: str = ""
    is_person: bool = True

    def reviewer(self, book: Snapshot) -> str:
        """The name that this actor's votes carry."""
        return self.name if self.is_person and self.name else book.owner or DEFAULT_REVIEWER

    def is_guest(self, book: Snapshot) -> bool:
        return book.owner not in (None, self.reviewer(book))


OWNER = Actor()  # whoever that is when the command is carried out
CURATOR, MODEL, OTHER_PROGRAM = (Actor(name, is_person=False) for name in ("Curator", "model", "program"))


@dataclass(frozen=True)
class Command(Generic[T]):
    label: str
    run: Callable[["Draft"], T]
    guests: bool = False  # a guest may give it
    undoable: bool = True  # all that matters of it is edits
    casts: bool = True  # the ballots that it changes are cast or cleared now, not brought from elsewhere


def command(
    label: str, **traits: bool
) -> Callable[[Callable[Concatenate["Draft", P], T]], Callable[P, Command[T]]]:
    """Turn a function of a draft into one that makes a command, for the writer to carry out later."""

    def decorate(run: Callable[Concatenate["Draft", P], T]) -> Callable[P, Command[T]]:
        @wraps(run)
        def make(*arguments: P.args, **named: P.kwargs) -> Command[T]:
            return Command(label, lambda draft: run(draft, *arguments, **named), **traits)

        return make

    return decorate


class Draft:
    """One transaction. `book` is how things stood when it began, with every other program's work."""

    def __init__(self, book: Snapshot, actor: Actor, label: str) -> None:
        self.book, self.db, self.label = book, book.db, label
        self.reviewer, self.is_guest = actor.reviewer(book), actor.is_guest(book)
        self.edits: list[Edit] = []
        self._position = max(time.time_ns() // 1000, book.ballots[-1].position if book.ballots else 0)

    def put(self, table: str, key: Row, values: Row | None) -> None:
        edit = work.write(self.db, table, key, values)
        if edit.before != edit.after:
            self.edits.append(edit)

    def configure(self, **values: Any) -> None:
        for name, value in values.items():
            if value != getattr(self.book.settings, name):
                self.put("settings", (name,), (settings.encode(value),))

    def add_ballot(self, ballot: Ballot) -> None:
        """The first to vote becomes the owner."""
        if self.book.owner is None and not any(edit.table == "ballots" for edit in self.edits):
            self.configure(owner=ballot.reviewer)
        self._position += 1
        self.put("ballots", ballots.key_of(ballot), ballots.values_of(ballot, self._position))

    def remove_ballot(self, ballot: Ballot) -> None:
        self.put("ballots", ballots.key_of(ballot), None)

    def record_castings(self) -> None:
        """Leave a trace of each ballot that was changed, by which an older copy of it is known."""
        for edit in [each for each in self.edits if each.table == "ballots"]:
            ballot = ballots.from_row(edit.key + (edit.before or edit.after or ()))
            if edit.before:
                ballots.mark_withdrawn(self.db, ballot)
            if OWN_NAME.fullmatch(ballot.name):
                key = ballot.reviewer, ballot.name
                last = (work.read(self.db, "castings", key) or (0,))[0]
                now = max(time.time_ns() // 1_000_000, last + 1)
                self.put("castings", key, (now, ballot.paragraph, ballot.images[0]))
