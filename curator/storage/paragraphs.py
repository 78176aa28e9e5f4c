"""The story in the book, and the editions that it has been through."""

import json
from collections.abc import Sequence

from curator.book.story import PLAIN, Block, BookParagraph, Chapter, Paragraph, Placed, Role, Status, Style
from curator.storage.database import Database, Row

Edition = list[tuple[int, int]]  # for each number from 1, the paragraph's id and the CRC of its text then

_SELECT = """SELECT number, chapter, text, style, id, coalesce(status, ''), coalesce(trains, 1)
             FROM paragraphs LEFT JOIN paragraph_marks ON paragraph = id"""


_PLAIN = "[[]]"


def _style(stored: str) -> Style:
    return PLAIN if stored == _PLAIN else Style(*(tuple(map(tuple, pairs)) for pairs in json.loads(stored)))


def _stored(style: Style) -> str:
    """The italics, and the rest only if there is any."""
    return _PLAIN if style == PLAIN else json.dumps(style if style.bold or style.notes else style[:1])


def values_of(paragraph: Paragraph) -> Row:
    return paragraph.number, paragraph.chapter, paragraph.text, _stored(paragraph.style)


def block_values(paragraphs_before: int, block: Block) -> Row:
    return paragraphs_before, block.text, block.role.value, _stored(block.style), block.reason, block.note


def _paragraph(row: Row) -> BookParagraph:
    number, chapter, text, style, id_, status, trains = row
    return BookParagraph(number, chapter, text, _style(style), id_, Status(status), bool(trains))


def read_all(db: Database) -> list[BookParagraph]:
    return [_paragraph(row) for row in db.rows(f"{_SELECT} ORDER BY number, id")]


def read(db: Database, paragraph: int) -> BookParagraph:
    return _paragraph(db.rows(f"{_SELECT} WHERE id = ?", paragraph)[0])


def read_chapters(db: Database) -> tuple[Chapter, ...]:
    return tuple(Chapter(*row) for row in db.rows("SELECT number, title FROM chapters ORDER BY number"))


def read_blocks(db: Database) -> tuple[Placed, ...]:
    return tuple(
        (before, Block(text, Role(role), _style(style), reason, note))
        for _, before, text, role, style, reason, note in db.rows("SELECT * FROM blocks ORDER BY id")
    )


def read_chosen_roles(db: Database) -> dict[int, tuple[str, Role]]:
    """By position, the text and its role."""
    return {position: (text, Role(role)) for position, text, role in db.rows("SELECT * FROM chosen_roles")}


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
