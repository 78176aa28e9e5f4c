"""A planned page. Heights are in lines of the text."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from curator.book.printing import Placement
from curator.formats.writers.pdf.galley import Division, Item, Text
from curator.formats.writers.plates import Plate


class Extent(NamedTuple):
    """Of a text, once Typst has broken it into lines."""

    height: float
    mark_lines: tuple[int, ...] = ()  # on which each footnote's mark falls, from 0

    @property
    def lines(self) -> int:
        return max(1, math.ceil(self.height - 0.01))


class Figure(NamedTuple):
    plate: Plate
    placement: Placement
    line: float  # where it begins in the text block or, if it is in the flow, in that
    lines: int  # for the picture itself
    caption_lines: int
    in_flow: bool = False  # between paragraphs, and not floated


@dataclass
class Page:
    division: Division
    opens: bool = False
    top: float = 0  # the line at which the text begins
    carried: int = 0  # lines of a paragraph from an earlier page
    used: int = 0  # lines of text, and of all that lies between
    interrupts: bool = False  # a paragraph began before this page, and goes on in it or after it
    flow: list[Item | Figure | int] = field(default_factory=list)  # what begins here; a number is a space
    figures: list[Figure] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)
