"""The story in the book, and the editions that it has been through."""

import json
from collections.abc import Sequence

from curator.book.story import BookParagraph, Chapter, Status
from curator.storage.database import Database, Row

Edition = list[tuple[int, int]]  # for each number from 1, the paragraph's id and the CRC of its text then

_SELECT = """SELECT number, chapter, text, italics, id, coalesce(status, ''), coalesce(trains, 1)
             FROM paragraphs LEFT JOIN paragraph_marks ON paragraph = id"""


def _paragraph(row: Row) -> BookParagraph:
    number, chapter, text, italics, id_, status, trains = row
    spans = tuple((start, end) for start, end in json.loads(italics)) if italics != "[]" else ()
    return BookParagraph(number, chapter, text, spans, id_, Status(status), bool(trains))


def read_all(db: Database) -> list[BookParagraph]:
    return [_paragraph(row) for row in db.rows(f"{_SELECT} ORDER BY number, id")]


def read(db: Database, paragraph: int) -> BookParagraph:
    return _paragraph(db.rows(f"{_SELECT} WHERE id = ?", paragraph)[0])


def read_chapters(db: Database) -> tuple[Chapter, ...]:
    return tuple(Chapter(*row) for row in db.rows("SELECT number, title FROM chapters ORDER BY number"))


def add_edition(db: Database, story: Sequence[BookParagraph | None]) -> None:
    edition = json.dumps([(each.id, each.crc) if each else (0, 0) for each in story], separators=(",", ":"))
    db.run("DELETE FROM editions WHERE paragraphs = ?", edition)
    db.run("INSERT INTO editions VALUES (NULL, ?)", edition)


def read_editions(db: Database) -> list[Edition]:
    """The present one first, then back in time."""
    rows = db.rows("SELECT paragraphs FROM editions ORDER BY id DESC")
    return [[(id_, crc) for id_, crc in json.loads(edition)] for (edition,) in rows]


def was_edited(db: Database) -> bool:
    return bool(db.value("SELECT count(*) > 1 FROM editions"))
