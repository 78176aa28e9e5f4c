"""Putting confirmed actions back into a book whose file was replaced by a version without them."""

from dataclasses import dataclass, replace
from typing import Any

from curator.book.errors import CuratorError
from curator.project.draft import Actor, Command, Draft
from curator.storage import ballots, files, work
from curator.storage.commits import Commit
from curator.storage.database import Row
from curator.storage.work import Edit

_OF_A_CANDIDATE = ("marks", "versions_in_use", "plates")  # the tables whose key is a paragraph and an image


class CannotReplay(CuratorError):
    pass


class ImagesNotIn(CuratorError):
    """The file is from before they were imported. The next scan may bring them."""


@dataclass(frozen=True, eq=False)
class Confirmed:
    """An action of a person's, since the book was opened."""

    command: Command[Any]
    actor: Actor
    edits: tuple[Edit, ...]
    images: dict[int, str]  # content ids, since another copy may have given the ids to other pictures
    commits: list[Commit]  # the first, and each replay

    @classmethod
    def of(cls, command: Command[Any], actor: Actor, draft: Draft, commit: Commit) -> "Confirmed":
        images = {edit.key[1] for edit in draft.edits if edit.table in _OF_A_CANDIDATE}
        for table, key, *rows in draft.edits:
            images.update(row[0] for row in rows if row and table == "versions_in_use")
            for row in filter(None, rows) if table == "ballots" else ():
                images.update(ballots.from_row(key + row).images)
        named = replace(command, label=draft.label)
        return cls(named, actor, tuple(draft.edits), files.content_ids(draft.db, images), [commit])

    def again(self, latest_in_file: float) -> Command[Any]:
        """`latest_in_file` is the time of the last action that came with the other file."""

        def put_back(draft: Draft) -> None:
            there = files.images_by_content(draft.db, self.images.values())
            ids = {image: there[content] for image, content in self.images.items() if content in there}
            for table, key, before, after in [_renumbered(edit, ids) for edit in self.edits]:
                is_changed = work.read(draft.db, table, key) not in (before, after)
                if is_changed and latest_in_file > self.commits[0].time:
                    raise CannotReplay("that version has a newer change to the same thing")
                if key != ("owner",) or not (self.command.undoable and draft.book.ballots):
                    draft.put(table, key, after)

        is_all_edits = self.command.undoable
        return replace(self.command, run=put_back, casts=False) if is_all_edits else self.command


def _renumbered(edit: Edit, ids: dict[int, int]) -> Edit:
    """The edit with the other file's image ids. A ballot goes without any loser that the file lacks."""

    def values(row: Row | None) -> Row | None:
        if row is None:
            return None
        ballot = ballots.from_row(edit.key + row)
        votes = {
            ids[image]: value
            for image, value in zip(ballot.images, ballot.values, strict=True)
            if value or image in ids
        }
        return ballots.values_of(
            replace(ballot, images=tuple(votes), values=tuple(votes.values())), ballot.position
        )

    try:
        if edit.table == "ballots":
            return edit._replace(before=values(edit.before), after=values(edit.after))
        if edit.table == "versions_in_use":
            before, after = (row and (ids[row[0]], *row[1:]) for row in (edit.before, edit.after))
            edit = edit._replace(before=before, after=after)
        return edit._replace(key=(edit.key[0], ids[edit.key[1]])) if edit.table in _OF_A_CANDIDATE else edit
    except KeyError:
        raise ImagesNotIn("that version lacks its pictures") from None
