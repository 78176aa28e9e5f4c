"""A story: chapters and paragraphs."""

import zlib
from dataclasses import dataclass
from enum import StrEnum

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Paragraph:
    number: int  # from 1, through the whole story
    chapter: int  # from 1; 0 is front matter
    text: str  # plain text; a newline is a line break that the author meant, as in verse
    italics: tuple[Span, ...] = ()  # sorted, disjoint [start, end) offsets into the text

    @property
    def crc(self) -> int:
        return zlib.crc32(self.text.encode())

    def runs(self) -> list[tuple[str, bool]]:
        """The text in pieces, each with whether it is italic."""
        edges = [0, *(edge for span in self.italics for edge in span), len(self.text)]
        pieces = [(self.text[edges[i] : edges[i + 1]], i % 2 == 1) for i in range(len(edges) - 1)]
        return [piece for piece in pieces if piece[0]]


@dataclass(frozen=True, slots=True)
class Chapter:
    number: int
    title: str  # empty where the story has no heading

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
