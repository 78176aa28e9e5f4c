"""A story: a run of blocks, of which the paragraphs are numbered and sorted into chapters."""

import zlib
from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import dropwhile, groupby, pairwise, takewhile
from typing import NamedTuple

from curator.book.errors import CuratorError

Span = tuple[int, int]
BY_CHOICE = "your choice"
_LONGEST_HEADING = 1000


class Role(StrEnum):
    PARAGRAPH = "paragraph"
    CHAPTER = "chapter"  # its heading; several in a row are one, as are a number and a name
    PART = "part"
    SUBHEADING = "subheading"
    BREAK = "scene break"
    FOOTNOTE = "footnote"
    TITLE = "title page"
    LEFT_OUT = "left out"

    @classmethod
    def named(cls, name: str) -> "Role":
        try:
            return cls(" ".join(name.lower().replace("-", " ").replace("_", " ").split()))
        except ValueError:
            raise CuratorError(f"“{name}” is no role. The roles are: {', '.join(cls)}.") from None


_NO_HEADINGS = tuple(role for role in Role if role not in (Role.PART, Role.CHAPTER))


class Run(NamedTuple):
    text: str
    italic: bool
    bold: bool
    notes: tuple[int, ...]  # the footnotes whose marks follow it


class Style(NamedTuple):
    """Spans are sorted, disjoint [start, end) offsets into a text."""

    italics: tuple[Span, ...] = ()
    bold: tuple[Span, ...] = ()
    notes: tuple[tuple[int, int], ...] = ()  # the offset of each footnote's mark, and its number

    def runs(self, text: str) -> list[Run]:
        italics, bold = ([edge for span in spans for edge in span] for spans in (self.italics, self.bold))
        marks: dict[int, tuple[int, ...]] = {}
        for offset, number in self.notes:
            marks[offset] = (*marks.get(offset, ()), number)
        edges = [0, *sorted({*italics, *bold, len(text)} - {0} | marks.keys())]
        return [
            Run(
                text[start:end],
                bisect(italics, start) % 2 > 0,
                bisect(bold, start) % 2 > 0,
                marks.get(end, ()),
            )
            for start, end in pairwise(edges)
        ]

    def followed_by(self, other: "Style", offset: int) -> "Style":
        return Style(
            self.italics + tuple((start + offset, end + offset) for start, end in other.italics),
            self.bold + tuple((start + offset, end + offset) for start, end in other.bold),
            self.notes + tuple((place + offset, number) for place, number in other.notes),
        )


PLAIN = Style()


class Block(NamedTuple):
    text: str  # plain text; a newline is a line break that the author meant, as in verse
    role: Role = Role.PARAGRAPH
    style: Style = PLAIN
    reason: str = ""  # why it is left out
    note: int = 0  # a footnote's number, if anything refers to it


Placed = tuple[int, Block]  # a block that is no paragraph, with how many paragraphs come before it


@dataclass(frozen=True, slots=True)
class Paragraph:
    number: int  # from 1, through the whole story
    chapter: int  # from 1; 0 is front matter
    text: str
    style: Style = PLAIN

    @property
    def crc(self) -> int:
        return zlib.crc32(self.text.encode())


@dataclass(frozen=True, slots=True)
class Chapter:
    number: int
    title: str  # after that of its part; empty where the story has no heading

    @property
    def name(self) -> str:
        return self.title or (f"Chapter {self.number}" if self.number else "Front matter")


@dataclass(frozen=True)
class Story:
    title: str
    chapters: tuple[Chapter, ...]  # those that have paragraphs
    paragraphs: tuple[Paragraph, ...]
    author: str = ""
    language: str = ""
    others: tuple[Placed, ...] = ()

    def blocks(self) -> list[Block]:
        """All of its file's text, in order. A block keeps its position here whatever role it is given."""
        placed = [(each.number - 0.5, Block(each.text, style=each.style)) for each in self.paragraphs]
        return [block for _, block in sorted([*placed, *self.others], key=lambda each: each[0])]

    def with_blocks(self, blocks: Sequence[Block]) -> "Story":
        chapters: list[Chapter] = []
        paragraphs: list[Paragraph] = []
        others: list[Placed] = []
        headings: list[Block] = []  # since the last paragraph
        part, paragraph = "", Role.PARAGRAPH
        # With no chapter to stand before, the opening text is no front matter.
        from_heading = dropwhile(_NO_HEADINGS.__contains__, (block.role for block in blocks))
        number = 0 if paragraph in from_heading else 1
        for block in blocks:
            if block.role is not paragraph:
                others.append((len(paragraphs), block))
                if block.role is Role.PART:
                    part, headings = " ".join(block.text.split()), [block]
                elif block.role is Role.CHAPTER:
                    headings.append(block)
                continue
            if headings or not chapters:
                own = [each.text for each in _merged(headings) if each.role is Role.CHAPTER]
                title = " · ".join(filter(None, [part, *(" ".join(text.split()) for text in own)]))
                number += bool(headings)
                chapters.append(Chapter(number, title))
                headings = []
            paragraphs.append(Paragraph(len(paragraphs) + 1, number, block.text, block.style))
        return replace(self, chapters=tuple(chapters), paragraphs=tuple(paragraphs), others=tuple(others))

    def with_roles(self, roles: Mapping[int, Role]) -> "Story":
        """`roles` are by position in `blocks`."""
        if not roles:
            return self
        blocks = self.blocks()
        for position, role in roles.items():
            if role is not blocks[position].role:
                reason = BY_CHOICE if role is Role.LEFT_OUT else ""
                blocks[position] = blocks[position]._replace(role=role, reason=reason)
        return self.with_blocks(blocks)


def _merged(blocks: Iterable[Block]) -> list[Block]:
    """With a chapter's number and its name as one heading."""
    merged: list[Block] = []
    for block in blocks:
        if (
            merged
            and merged[-1].role is block.role is Role.CHAPTER
            and len(merged[-1].text) < _LONGEST_HEADING
        ):
            first = merged.pop()
            end = first.text[-1]
            start = first.text + (". " if end.isalnum() and end < "\u2e80" else " ")
            block = Block(start + block.text, block.role, first.style.followed_by(block.style, len(start)))
        merged.append(block)
    return merged


class Surroundings(NamedTuple):
    """What a reader sees besides the paragraphs, by the number of the paragraph that it goes with."""

    above: dict[int, list[Block]]
    below: dict[int, list[Block]]
    notes: frozenset[int]  # the footnotes that are in the story; the mark of any other is not shown

    @classmethod
    def of(cls, others: Sequence[Placed], paragraphs: int) -> "Surroundings":
        above, below = {}, {}
        shown = [each for each in others if each[1].role not in (Role.TITLE, Role.LEFT_OUT)]
        for number, group in groupby(shown, key=lambda each: each[0]):
            blocks = _merged(block for _, block in group)
            ends_chapter = any(each.role in (Role.PART, Role.CHAPTER) for each in blocks)
            closing = {Role.FOOTNOTE, Role.BREAK} if ends_chapter else {Role.FOOTNOTE}
            count = (
                len(list(takewhile(closing.__contains__, (each.role for each in blocks)))) if number else 0
            )
            count = len(blocks) if number == paragraphs else count
            below[number], above[number + 1] = blocks[:count], blocks[count:]
        return cls(above, below, frozenset(block.note for _, block in shown if block.role is Role.FOOTNOTE))


class Status(StrEnum):
    """What the user has said about a paragraph, short of a pick."""

    OPEN = ""
    NO_PICTURE = "no picture"
    NEEDS_CANDIDATES = "needs new candidates"


@dataclass(frozen=True, slots=True)
class BookParagraph(Paragraph):
    """A paragraph of a book. Its number is 0 once an edit has taken it out of the story."""

    id: int = 0
    status: Status = Status.OPEN
    trains: bool = True
