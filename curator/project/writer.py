"""The one way to change a book: commit, then a new snapshot, then one Change for all who listen."""

import threading
import warnings
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from curator.book.errors import CuratorError
from curator.book.wording import counted, listed
from curator.project.draft import CURATOR, OTHER_PROGRAM, Actor, Command, Draft
from curator.project.replay import Confirmed, ImagesNotIn
from curator.project.snapshot import Snapshot
from curator.project.undo import UndoStep
from curator.storage import book_file, commits, paragraphs, work
from curator.storage.commits import Topic
from curator.storage.database import Database, FileReplaced, Unavailable

T = TypeVar("T")
_ATTEMPTS = 5
_BULK = (Topic.IMAGES, Topic.SCORES, Topic.INDEX)


@dataclass(frozen=True)
class Change:
    before: Snapshot
    book: Snapshot
    actor: Actor
    notice: str = ""  # something that the user must be told

    def touched(self, topic: Topic) -> set[int]:
        """Paragraph ids, with 0 for what belongs to none."""
        old, new = self.before.stamps.get(topic, {}), self.book.stamps.get(topic, {})
        if self.book.memo is not self.before.memo:
            return {0, *old, *new}
        return set() if old is new else {each for each, stamp in new.items() if old.get(each) != stamp}


class Writer:
    """Commands take turns, each on its caller's thread. Listeners are called there too, and must not wait."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._turn = threading.RLock()
        self.listeners: list[Callable[[Change], None]] = []
        with db.connection("BEGIN"):
            book_file.check(db)
            self.book = Snapshot.load(db)
        self._steps: defaultdict[tuple[str, bool], list[UndoStep]] = defaultdict(list)  # True to redo
        self._dropped_redos: list[UndoStep] = []  # by the last step
        self._confirmed: list[Confirmed] = []
        self._missing: list[Confirmed] = []  # from the file, since it was replaced
        self._tried_at: object = None
        self._latest_in_file = 0.0
        self.has_written = False  # anything but bookkeeping

    def submit(self, command: Command[T], actor: Actor) -> T:
        """Return once the command's work is in the file that the book's path names."""
        with self._turn:
            result, step = self._carry_out(command, actor)
            if step:
                self._stack(actor, redo=False).append(step)
                self._dropped_redos = list(redos := self._stack(actor, redo=True))
                redos.clear()
            return result

    def undo(self, actor: Actor, *, redo: bool = False) -> tuple[str, int | None]:
        """Reverse the actor's last step. Returns a sentence for the user, and the paragraph's id."""
        with self._turn:
            verb, stack = "redo" if redo else "undo", self._stack(actor, redo=redo)
            if not stack:
                return f"There is nothing to {verb}.", None
            is_reversed, opposite = self._carry_out(stack[-1].reversal(), actor)
            step = stack.pop()
            if opposite:
                self._stack(actor, redo=not redo).append(opposite)
            what = step.command.label.lower()
            if is_reversed:
                return f"{'Redid' if redo else 'Undid'}: {what}.", step.paragraph
            return f"Did not {verb} “{what}”: someone else has changed it since.", step.paragraph

    def take_back(self, command: Command[Any], actor: Actor) -> None:
        """Undo the actor's last step if it was this command's, as if it had never been given."""
        with self._turn:
            stack = self._stack(actor, redo=False)
            if stack and stack[-1].command.run is command.run:
                self._carry_out(stack[-1].reversal(), actor)
                stack.pop()
                self._stack(actor, redo=True)[:] = self._dropped_redos

    def _stack(self, actor: Actor, *, redo: bool) -> list[UndoStep]:
        return self._steps[actor.reviewer(self.book), redo]

    def refresh(self) -> Snapshot:
        """Catch up with other programs, and with a file that has been put in this one's place."""
        with self._turn:
            return self._patiently(self._follow_file)

    def _follow_file(self) -> Snapshot:
        with self._db.connection("BEGIN"):
            self._catch_up()
        self._put_back()
        return self.book

    def _patiently(self, attempt: Callable[[], T]) -> T:
        for _ in range(_ATTEMPTS):
            try:
                return attempt()
            except book_file.OlderFormat:
                self._db.close()
                book_file.upgrade(self._db.path)
            except FileReplaced:
                with suppress(FileReplaced):
                    self._put_back()
        return attempt()

    def _carry_out(self, command: Command[T], actor: Actor) -> tuple[T, UndoStep | None]:
        if self._missing:
            self.refresh()  # what was done earlier goes in first
        result, step, confirmed = self._patiently(lambda: self._commit(command, actor))
        if confirmed:
            self._confirmed.append(confirmed)
        if confirmed or self._missing:
            self.refresh()  # the file may have been replaced during the commit
        return result, step

    def _commit(self, command: Command[T], actor: Actor) -> tuple[T, UndoStep | None, Confirmed | None]:
        with self._db.transaction() as connection:
            if self._catch_up():
                raise FileReplaced(f"Nothing was saved: another program keeps replacing {self._db.path}.")
            if actor.is_guest(self.book) and not command.guests:
                raise CuratorError(f"Only {self.book.owner}, the book's owner, can change that.")
            draft, changes = Draft(self.book, actor, command.label), connection.total_changes
            result = command.run(draft)
            if connection.total_changes == changes:
                return result, None, None
            is_step = actor.is_person and command.undoable and draft.edits
            step = UndoStep.of(command, draft) if is_step else None
            if command.casts:
                draft.record_castings()
            checksum = self.book.head.checksum + work.checksum_change(draft.edits)
            commits.append(self._db, checksum, draft.label if actor.is_person else "")
            book = self.book.advanced()
            if any(edit.table == "paragraphs" for edit in draft.edits):
                paragraphs.add_edition(self._db, book.paragraphs)
            confirmed = Confirmed.of(command, actor, draft, book.head) if actor.is_person else None
        self.has_written |= actor.is_person or any(book.stamp(each) > self.book.stamp(each) for each in _BULK)
        self._publish(book, actor)
        return result, step, confirmed

    def _catch_up(self) -> bool:
        """Returns whether the file has turned out to lack confirmed actions."""
        db, before = self._db, self.book
        book_file.require_format(db)
        if commits.head(db) == before.head:
            return False
        if commits.has(db, before.head):
            if commits.head(db).checksum != before.head.checksum:
                book_file.check(db)
            self._publish(before.advanced(), OTHER_PROGRAM)
            return False
        book_file.check(db)
        book = Snapshot.load(db)
        if book.settings.book_id != before.settings.book_id:
            raise CuratorError(f"Another book has taken the place of {db.path}. Put this one back to go on.")
        in_file = set(commits.actions(db))
        self._missing = [each for each in self._confirmed if in_file.isdisjoint(each.commits)]
        self._latest_in_file, self._tried_at = max((each.time for each in in_file), default=0), None
        self._publish(book, OTHER_PROGRAM)
        return bool(self._missing)

    def _put_back(self) -> None:
        if not self._missing or self._tried_at == self.book.stamp(Topic.IMAGES):
            return
        failures, is_first_try = [], self._tried_at is None
        for action in list(self._missing):
            try:
                again = self._commit(action.again(self._latest_in_file), action.actor)[2]
                action.commits.extend(again.commits if again else ())
            except (FileReplaced, Unavailable):  # it stays missing, for the next try
                raise
            except ImagesNotIn as error:
                failures += (
                    [(action.command.label, f"{error}, until they are imported")] if is_first_try else []
                )
                continue
            except CuratorError as error:
                failures.append((action.command.label, str(error)))
            self._missing.remove(action)
        self._tried_at = self.book.stamp(Topic.IMAGES)
        if failures:
            heading = (
                f"Another version replaced {self._db.path}, and lacks {counted(len(failures), 'change')}:"
            )
            self._publish(self.book, CURATOR, "\n".join([heading, *listed(failures)]))

    def _publish(self, book: Snapshot, actor: Actor, notice: str = "") -> None:
        change, self.book = Change(self.book, book, actor, notice), book
        if notice and not self.listeners:
            warnings.warn(notice, stacklevel=1)
        for listener in list(self.listeners):
            listener(change)
