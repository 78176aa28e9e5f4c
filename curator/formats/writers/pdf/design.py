"""The page's proportions and type. Lengths are in points, and heights within the text block are in lines."""

import math
from dataclasses import dataclass

import regex

from curator.book.direction import Direction
from curator.book.printing import BLEED, PrintSettings, Trim
from curator.formats.writers.pages import Pages

INCH = 72
_SAFE_MARGIN = 0.5 * INCH  # IngramSpark's least distance between any text and the trim
_HEAD_ROOM = 27  # for a running head above the text block, or a folio below it
# The inner and outer margins always add up to this, so the page count never changes a line's length.
_SIDE_MARGINS = 1.5 * INCH
# By the most pages, in inches: at least an eighth more than KDP's least.
_GUTTERS = ((150, 0.8), (300, 0.85), (500, 0.9), (700, 0.95))
_WIDEST_GUTTER = 1.0
_LETTER_WIDTH = 0.43  # of the type size, on average
_FEWEST_LINES = 10
_SHORTEST_LINE, _LONGEST_LINE = 13.5, 36  # in ems
_PICTURE_BOOK_LETTERS = 550  # the most text for each picture, on average
# Arabic, the scripts of South and South-East Asia, and those of China, Japan and Korea.
_TALL_SCRIPTS = regex.compile("[\u0600-\u109f\u1780-\u17ff\u3040-\ud7af]")
_WIDE, _MARKS = regex.compile(r"[\p{ea=W}\p{ea=F}]"), regex.compile(r"\p{Mn}")


def _letters_in(text: str) -> int:
    """A text's length, with each East Asian character as two, and without accents and vowel signs."""
    return len(text) if text.isascii() else len(text) + len(_WIDE.findall(text)) - len(_MARKS.findall(text))


def _fitting_size(measure: float, height: float, is_picture_book: bool) -> float:
    """Of the type for a text block, to half a point."""
    if is_picture_book:
        size = min(
            max(min(measure / 24, height / 28), 12), 18
        )  # 24 ems to a line, if the page is tall enough
    else:
        size = min(max(measure / 29.5, 10), 13)  # about 68 letters to a line
    return round(2 * max(size, measure / _LONGEST_LINE)) / 2


@dataclass(frozen=True)
class PageDesign:
    width: float
    height: float
    bleed: float
    measure: float  # the width of the text block
    size: float
    leading: float
    lines: int
    is_picture_book: bool
    language: str
    direction: Direction
    uses_installed_fonts: bool = False
    substitutes: tuple[tuple[str, str], ...] = ()  # for the symbols that no font has

    @classmethod
    def of(cls, pages: Pages, settings: PrintSettings) -> "PageDesign":
        width, height = (side * INCH for side in Trim.parse(settings.trim))
        paragraphs = pages.story.paragraphs
        sample = "".join(each.text[:200] for each in paragraphs[:: len(paragraphs) // 40 + 1])
        letters = sum(len(each.text) for each in paragraphs) * _letters_in(sample) / max(1, len(sample))
        is_picture_book = letters < _PICTURE_BOOK_LETTERS * len(pages.plates)
        spacing = 1.7 if 3 * len(_TALL_SCRIPTS.findall(sample)) > len(sample) else 1.36

        # A large page gets wider margins and larger type, so that a line stays short enough to read.
        measure = width - _SIDE_MARGINS - max(0, width - 6 * INCH) * (0.1 if is_picture_book else 0.35)
        room = height - 2 * (_SAFE_MARGIN + _HEAD_ROOM) - max(0, height - 9 * INCH) * 0.2
        wanted = settings.type_size or _fitting_size(measure, room, is_picture_book)
        size = min(wanted, room / _FEWEST_LINES / spacing, measure / _SHORTEST_LINE)
        leading = round(4 * size * spacing) / 4
        return cls(
            width=width,
            height=height,
            bleed=BLEED * INCH if settings.bleed else 0,
            measure=measure,
            size=size,
            leading=leading,
            lines=int(room // leading),
            is_picture_book=is_picture_book,
            language=pages.language,
            direction=pages.direction,
        )

    @property
    def top(self) -> float:
        """The margin above the text block, and below it."""
        return (self.height - self.lines * self.leading) / 2

    def estimated_lines(self, text: str) -> int:
        return math.ceil(_letters_in(text) * _LETTER_WIDTH * self.size / self.measure)

    def gutter(self, page_count: int) -> float:
        inches = next((gutter for most, gutter in _GUTTERS if page_count <= most), _WIDEST_GUTTER)
        return inches * INCH + (self.width - self.measure - _SIDE_MARGINS) / 2

    def is_right_hand(self, index: int) -> bool:
        """Of a page, from 0. A book that is read from right to left opens on a left-hand page."""
        return (index % 2 == 0) == (self.direction == "ltr")
