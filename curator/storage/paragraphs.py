"""The story in the book."""

import json
from collections.abc import Mapping
from typing import Literal

from curator.book.story import BookParagraph, Chapter, Status, Story
from curator.storage import settings
from curator.storage.database import Database, Row

Field = Literal["status", "trains"]
_SELECT = "SELECT number, chapter, text, italics, id, status, trains FROM paragraphs"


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


def write_story(db: Database, story: Story, ids: Mapping[int, int]) -> None:
    """Store the story. `ids` gives, by new number, the paragraphs that carry on from the stored story."""
    db.run("DELETE FROM chapters")
    db.run_many("INSERT INTO chapters VALUES (?, ?)", [(c.number, c.title) for c in story.chapters])
    db.run("UPDATE paragraphs SET number = 0")
    db.run_many(
        """INSERT INTO paragraphs (id, number, chapter, text, italics) VALUES (?, ?, ?, ?, ?)
           ON CONFLICT (id) DO UPDATE SET number = excluded.number, chapter = excluded.chapter,
               text = excluded.text, italics = excluded.italics""",
        [(ids.get(p.number), p.number, p.chapter, p.text, json.dumps(p.italics)) for p in story.paragraphs],
    )
    db.run(
        """DELETE FROM paragraphs WHERE number = 0
           AND id NOT IN (SELECT paragraph FROM candidates UNION SELECT paragraph FROM ballots)"""
    )
    settings.write(db, "story", {"title": story.title, "author": story.author, "language": story.language})


def swap_field(db: Database, paragraph: int, field: Field, value: object) -> object:
    """Set a field, and return what it held."""
    before = db.value(f"SELECT {field} FROM paragraphs WHERE id = ?", paragraph)
    db.run(f"UPDATE paragraphs SET {field} = ? WHERE id = ?", value, paragraph)
    return before
