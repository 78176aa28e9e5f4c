"""Ballots, in the order they were cast."""

import hashlib
import json

from curator.book.ballot import Ballot, Kind
from curator.storage.database import Database


def read(db: Database, where: str = "", *values: object) -> dict[int, Ballot]:
    """Ballots by position. One row a ballot, not one a vote: that is several times quicker to fetch."""
    rows = db.rows(
        f"""SELECT position, reviewer, name, kind, paragraph, category,
                   json_group_array(image), json_group_array(value)
            FROM ballots JOIN votes ON ballot = position {where} GROUP BY position""",
        *values,
    )
    return {
        position: Ballot(
            reviewer,
            name,
            Kind(kind),
            paragraph,
            tuple(json.loads(images)),
            tuple(json.loads(marks)),
            category,
        )
        for position, reviewer, name, kind, paragraph, category, images, marks in rows
    }


def read_for_paragraph(db: Database, paragraph: int) -> dict[int, Ballot]:
    return read(db, "WHERE paragraph = ?", paragraph)


def add(db: Database, ballot: Ballot, position: int | None) -> None:
    """Store a ballot at its old position, or last."""
    position = db.run(
        "INSERT INTO ballots VALUES (?, ?, ?, ?, ?, ?)",
        *(position, ballot.reviewer, ballot.name, ballot.kind, ballot.paragraph, ballot.category),
    )
    votes = json.dumps(dict(zip(ballot.images, ballot.values, strict=True)))
    db.run("INSERT INTO votes SELECT ?, key, value FROM json_each(?)", position, votes)


def remove(db: Database, reviewer: str, name: str) -> tuple[int, Ballot] | None:
    """Take a ballot out, and return it with its position."""
    for position, ballot in read(db, "WHERE reviewer = ? AND name = ?", reviewer, name).items():
        db.run("DELETE FROM ballots WHERE position = ?", position)
        return position, ballot
    return None


def exist(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM ballots LIMIT 1"))


def digest(ballot: Ballot) -> bytes:
    votes = sorted(zip(ballot.images, ballot.values, strict=True))
    content = [ballot.reviewer, ballot.name, ballot.kind, ballot.paragraph, ballot.category, votes]
    return hashlib.blake2b(json.dumps(content).encode(), digest_size=16).digest()


def withdrawn_digests(db: Database) -> set[bytes]:
    return {row[0] for row in db.rows("SELECT digest FROM withdrawn")}


def mark_withdrawn(db: Database, ballot: Ballot) -> None:
    db.run("INSERT OR IGNORE INTO withdrawn VALUES (?)", digest(ballot))
