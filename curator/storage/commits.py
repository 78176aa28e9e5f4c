"""The book's log of commits, and which parts each of them changed."""

import secrets
import time
from enum import StrEnum
from typing import NamedTuple

from curator.storage.database import Database

_BACKGROUND_COMMITS_KEPT = 1000


class Topic(StrEnum):
    SETTINGS = "settings"  # and the scorers
    STORY = "story"
    FOLDERS = "folders"
    VOTES = "votes"  # ballots, and what the user says of a paragraph
    IMAGES = "images"  # candidates, their files and their marks
    SCORES = "scores"  # and pixel statistics
    INDEX = "index"  # images' vectors
    TEXTS = "texts"  # paragraphs' vectors


class Commit(NamedTuple):
    revision: int
    token: str
    checksum: int
    time: float
    label: str


def head(db: Database) -> Commit:
    for row in db.rows("SELECT * FROM commits ORDER BY revision DESC LIMIT 1"):
        return Commit(*row)
    raise db.damage("its log is empty")


def has(db: Database, commit: Commit) -> bool:
    return db.value("SELECT token FROM commits WHERE revision = ?", commit.revision) == commit.token


def actions(db: Database) -> list[Commit]:
    return [Commit(*row) for row in db.rows("SELECT * FROM commits WHERE label != ''")]


def append(db: Database, checksum: int, label: str) -> None:
    values = secrets.token_hex(6), checksum, time.time(), label
    revision = db.run("INSERT INTO commits VALUES (NULL, ?, ?, ?, ?)", *values)
    db.run("DELETE FROM commits WHERE revision = ? AND label = ''", revision - _BACKGROUND_COMMITS_KEPT)


def changes_since(db: Database, revision: int) -> dict[Topic, dict[int, int]]:
    """For each topic, the last revision that touched each paragraph."""
    found: dict[str, dict[int, int]] = {}
    for topic, paragraph, last in db.rows("SELECT * FROM changes WHERE revision > ?", revision):
        found.setdefault(topic, {})[paragraph] = last
    return {topic: found[topic] for topic in Topic if topic in found}
