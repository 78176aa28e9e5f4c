"""Ballots and comments as rows, and the traces of ballots that were changed."""

import hashlib
import json
from collections.abc import Collection
from typing import NamedTuple

from curator.book.ballot import Ballot, Comment, Kind
from curator.storage.database import Database, Row


class Casting(NamedTuple):
    time: int
    paragraph: int
    image: int


class Generated(NamedTuple):
    """An image as it first came, whatever version is used in its place."""

    image: int
    content_id: str
    width: int  # of its original, if it is a re-saved or retouched copy
    height: int


def key_of(ballot: Ballot) -> Row:
    return ballot.paragraph, ballot.reviewer, ballot.name


def values_of(ballot: Ballot, position: int) -> Row:
    votes = sorted(zip(ballot.images, ballot.values, strict=True))
    images, marked = [image for image, _ in votes], {image: value for image, value in votes if value}
    return position, str(ballot.kind), ballot.category, json.dumps(images), json.dumps(marked)


def from_row(row: Row) -> Ballot:
    paragraph, reviewer, name, position, kind, category, images, marked = row
    values = dict.fromkeys(json.loads(images), 0)
    values.update((int(image), value) for image, value in json.loads(marked).items())
    return Ballot(
        reviewer, name, Kind(kind), paragraph, tuple(values), tuple(values.values()), category, position
    )


def read(db: Database, paragraph: int | None = None) -> list[Ballot]:
    """In the order they were cast."""
    where, values = ("", ()) if paragraph is None else ("WHERE paragraph = ?", (paragraph,))
    return [from_row(row) for row in db.rows(f"SELECT * FROM ballots {where} ORDER BY position", *values)]


def read_comments(db: Database, paragraphs: Collection[int] = ()) -> dict[int, list[Comment]]:
    """Of these paragraphs, or of all that have any. Oldest first."""
    found: dict[int, list[Comment]] = {paragraph: [] for paragraph in paragraphs}
    among = "AND paragraph IN (SELECT value FROM json_each(?))" if paragraphs else ""
    query = f"SELECT paragraph, reviewer, comment FROM answers WHERE comment != '' {among} ORDER BY time"
    for paragraph, *comment in db.rows(query, *([json.dumps(list(paragraphs))] if paragraphs else [])):
        found.setdefault(paragraph, []).append(Comment(*comment))
    return found


def read_answers(db: Database, paragraph: int) -> list[Row]:
    """The name, time, sender and comment of each friend who has answered there."""
    return db.rows("SELECT reviewer, time, sender, comment FROM answers WHERE paragraph = ?", paragraph)


def name_of_sender(db: Database, sender: str) -> str | None:
    """The name under which their latest answer was counted."""
    return db.value("SELECT reviewer FROM answers WHERE sender = ? ORDER BY time DESC", sender)


def last_answer_time(db: Database, reviewer: str) -> int:
    return db.value("SELECT coalesce(max(time), 0) FROM answers WHERE reviewer = ?", reviewer)


def read_castings(db: Database) -> dict[tuple[str, str], Casting]:
    """By reviewer and ballot name."""
    return {(row[0], row[1]): Casting(*row[2:]) for row in db.rows("SELECT * FROM castings")}


def last_choice_time(db: Database, reviewer: str, paragraph: int) -> int:
    """When their pick or ranking there was last cast or cleared, or 0."""
    query = "SELECT coalesce(max(time), 0) FROM castings WHERE reviewer = ? AND name GLOB ?"
    return max(db.value(query, reviewer, f"{kind}-{paragraph}-*") for kind in (Kind.PICK, Kind.RANKING))


def digest(ballot: Ballot) -> bytes:
    votes = sorted(zip(ballot.images, ballot.values, strict=True))
    content = [ballot.reviewer, ballot.name, ballot.kind, ballot.paragraph, ballot.category, votes]
    return hashlib.blake2b(json.dumps(content).encode(), digest_size=16).digest()


def withdrawn_digests(db: Database) -> set[bytes]:
    return {row[0] for row in db.rows("SELECT digest FROM withdrawn")}


def mark_withdrawn(db: Database, ballot: Ballot) -> None:
    db.run("INSERT OR IGNORE INTO withdrawn VALUES (?)", digest(ballot))


def read_generated(db: Database, paragraph: int) -> list[Generated]:
    """All that ever stood for the paragraph, oldest first."""
    query = """SELECT i.id, i.content_id, o.width, o.height
               FROM candidates JOIN images i ON i.id = image
               JOIN images o ON o.id = coalesce(i.original, i.id) WHERE paragraph = ? ORDER BY i.id"""
    return [Generated(*row) for row in db.rows(query, paragraph)]
