"""Taking an action back, unless someone has built on it since."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

from curator.project.draft import Command, Draft
from curator.storage import work
from curator.storage.database import Database, Row
from curator.storage.work import Edit

# The tables whose key starts with a paragraph's id.
_OF_A_PARAGRAPH = ("ballots", "marks", "versions_in_use", "plates", "paragraph_marks", "paragraphs")


@dataclass(frozen=True)
class UndoStep:
    command: Command[Any]
    edits: tuple[Edit, ...]
    owner: str | None
    surroundings: bytes  # a digest of all that must be unchanged for the step to be reversed

    @classmethod
    def of(cls, command: Command[Any], draft: Draft) -> "UndoStep":
        edits, owner = tuple(draft.edits), draft.book.owner or draft.reviewer
        return cls(replace(command, label=draft.label), edits, owner, _surroundings(draft.db, edits, owner))

    @property
    def paragraph(self) -> int | None:
        """The id of the one that it changed, unless that was the story itself."""
        first = next((edit for edit in self.edits if edit.table in _OF_A_PARAGRAPH), None)
        return first.key[0] if first and first.table != "paragraphs" else None

    def reversal(self) -> Command[bool]:
        """It gives False, and changes nothing, if someone else's newer work stands in the way."""
        return replace(self.command, run=self._reverse)

    def _reverse(self, draft: Draft) -> bool:
        if _surroundings(draft.db, self.edits, self.owner) != self.surroundings:
            return False
        for table, key, before, after in reversed(self.edits):
            if table == "paragraphs" and before is None and after:
                before = (0, *after[1:])  # candidates may name it by now
            if key == ("owner",) and after != ("null",) and draft.db.value("SELECT 1 FROM ballots"):
                continue  # others have voted in this owner's book since
            draft.put(table, key, before)
        return True


def _surroundings(db: Database, edits: tuple[Edit, ...], owner: str | None) -> bytes:
    """The edited rows, with the votes and marks that reversing the edits would contradict or hide."""
    rows: list[object] = [work.read(db, each.table, each.key) for each in edits if each.table != "castings"]
    voters: set[tuple[int, str | None]] = set()  # in each paragraph, whose votes matter; None is anyone's
    for table, key, before, after in edits:
        leaves_story = table == "paragraphs" and not (before and before[0])
        if leaves_story or (table == "marks" and _placed(before) != _placed(after)):
            voters.add((key[0], None))
        elif table in ("ballots", "paragraph_marks"):
            voters.add((key[0], key[1] if table == "ballots" else owner))
    for paragraph, voter in sorted(voters, key=repr):
        query = "SELECT * FROM ballots WHERE paragraph = ? AND reviewer = coalesce(?, reviewer)"
        rows += db.rows(query, paragraph, voter)
        if voter in (None, owner):
            rows.append(work.read(db, "paragraph_marks", (paragraph,)))
    return hashlib.blake2b(repr(rows).encode()).digest()


def _placed(marks: Row | None) -> int | None:
    return marks[0] if marks else None
