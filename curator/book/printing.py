"""How a book is set for print. Lengths are in inches, as printers give them."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from curator.book.errors import CuratorError

BLEED = 0.125
PRINT_PPI = 300
TYPE_SIZES = (9, 10, 10.5, 11, 11.5, 12, 13, 14, 16, 18, 20, 24)
SHORTEST_SIDE, LONGEST_SIDE = 4.0, 17.0
_PER_INCH = {"mm": 25.4, "cm": 2.54}
_NUMBER, _UNIT = r"(\d{1,4}(?:[.,]\d+)?)", r'\s*(mm|cm|in|inch|inches|"|)\s*'
_SIZE = re.compile(rf"{_NUMBER}{_UNIT}(?:[x×*]|by)\s*{_NUMBER}{_UNIT}")
_ISO_SIZES = {"a4": "210x297mm", "a5": "148x210mm", "a6": "105x148mm", "b5": "176x250mm"}

TRIM_SIZES = {
    "5x8": "5 × 8 in",
    "5.25x8": "5.25 × 8 in",
    "5.5x8.5": "5.5 × 8.5 in, digest",
    "6x9": "6 × 9 in, trade",
    "6.14x9.21": "6.14 × 9.21 in, royal",
    "7x10": "7 × 10 in",
    "8x10": "8 × 10 in, picture book",
    "8.5x8.5": "8.5 × 8.5 in, square",
    "8.25x6": "8.25 × 6 in, landscape",
    "8.5x11": "8.5 × 11 in, letter",
    "129x198mm": "129 × 198 mm, B format",
    "A5": "A5, 148 × 210 mm",
    "A4": "A4, 210 × 297 mm",
}


class Placement(StrEnum):
    INLINE = "in line"
    FULL_PAGE = "full page"
    FULL_BLEED = "full bleed"

    @classmethod
    def named(cls, name: str) -> "Placement":
        for each in cls:
            if each.replace(" ", "") == re.sub(r"[\s_-]", "", name.lower()):
                return each
        raise CuratorError(f"“{name}” is no placement. Choose {', '.join(cls)}.")


class Trim(NamedTuple):
    """The size of a page once it is cut."""

    width: float
    height: float

    @classmethod
    def parse(cls, text: str) -> "Trim":
        name = text.strip().lower()
        if not (size := _SIZE.fullmatch(_ISO_SIZES.get(name, name))):
            raise CuratorError(f"“{text}” is no trim size. Give one such as 6x9, 148x210mm or A5.")
        width, width_unit, height, height_unit = size.groups()
        trim = cls(
            float(width.replace(",", ".")) / _PER_INCH.get(width_unit or height_unit, 1),
            float(height.replace(",", ".")) / _PER_INCH.get(height_unit or width_unit, 1),
        )
        if not SHORTEST_SIDE <= min(trim) <= max(trim) <= LONGEST_SIDE:
            raise CuratorError(
                f"A page cannot be {text}: each side must be {SHORTEST_SIDE:g} to {LONGEST_SIDE:g} inches. "
                "For millimetres, write 148x210mm."
            )
        return trim


@dataclass(frozen=True)
class PrintSettings:
    trim: str = "6x9"  # as the user gave it
    bleed: bool = False
    placement: Placement = Placement.INLINE  # of the pictures that have none of their own
    captions: bool = True
    list_of_plates: bool = False
    cover_page: bool = False  # for reading on a screen; a printer takes the cover separately
    type_size: float = 0  # in points; 0 suits it to the page and the story

    def __post_init__(self) -> None:
        Trim.parse(self.trim)
        object.__setattr__(self, "placement", Placement.named(self.placement))

    def changed(self, **changes: object) -> "PrintSettings":
        """With the changes that are not None."""
        return replace(self, **{name: new for name, new in changes.items() if new is not None})  # type: ignore[arg-type]
