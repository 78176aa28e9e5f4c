"""What a published book says about itself, beyond its story's title, author and language."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from itertools import cycle
from typing import Any

from curator.book.candidate import Crop
from curator.book.errors import CuratorError


class CoverTitle(StrEnum):
    """Where the title and the names are set on the cover."""

    NONE = "none"  # the picture is the whole cover, in its own shape
    TOP = "top"
    BOTTOM = "bottom"
    ABOVE = "above"  # the picture is not cut to the cover's shape

    @classmethod
    def named(cls, name: str) -> "CoverTitle":
        try:
            return cls(name.strip().lower())
        except ValueError:
            raise CuratorError(
                f"“{name}” is no place for a cover’s title. Choose {', '.join(cls)}."
            ) from None


@dataclass(frozen=True)
class Publication:
    illustrator: str = ""
    publisher: str = ""
    print_isbn: str = ""  # each format is sold under a number of its own
    ebook_isbn: str = ""
    copyright: str = ""  # the copyright page's own lines
    dedication: str = ""
    cover_image: str = ""  # the content id of one of the book's images
    cover_file: tuple[str, str] | None = None  # or else a file's path, from the book and in full
    cover_crop: Crop | None = None
    cover_title: CoverTitle = CoverTitle.NONE

    @classmethod
    def decoded(cls, saved: dict[str, Any]) -> "Publication":
        values: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in saved.items()}
        values["cover_title"] = CoverTitle(saved["cover_title"])
        return cls(**values)

    def isbns(self) -> tuple[str, str]:
        """For print and for the e-book, checked: a book keeps what was typed, even if it is unfinished."""
        printed, ebook = checked_isbn(self.print_isbn), checked_isbn(self.ebook_isbn)
        if printed and printed.replace("-", "") == ebook.replace("-", ""):
            raise CuratorError(f"Print and e-book cannot share the ISBN {printed}: each needs its own.")
        return printed, ebook


def _isbn_13(first_twelve: str) -> str:
    total = sum(int(digit) * weight for digit, weight in zip(first_twelve, cycle((1, 3))))
    return f"{first_twelve}{-total % 10}"


def checked_isbn(typed: str) -> str:
    """As 13 digits, with the hyphens that were typed. Empty for an empty text."""
    visible = "".join(sign for sign in typed if unicodedata.category(sign) != "Cf")
    text = re.sub(r"^ISBN(-?1[03]\b)?\s*:?", "", unicodedata.normalize("NFKC", visible).upper().strip())
    groups = re.sub(r"\d", lambda digit: str(int(digit[0])), re.sub(r"[\s‐-―−-]+", "-", text).strip("-"))
    digits = groups.replace("-", "")
    if not typed.strip():
        return ""
    if re.fullmatch(r"97[89]\d{10}", digits):
        if _isbn_13(digits[:12]) == digits:
            return groups
    elif re.fullmatch(r"\d{9}[\dX]", digits):
        values = (10 if sign == "X" else int(sign) for sign in digits)
        if sum(place * value for place, value in enumerate(values, 1)) % 11 == 0:
            return ("978-" if "-" in groups else "978") + groups[:-1] + _isbn_13(f"978{digits[:9]}")[-1]
    else:
        raise CuratorError(f"“{typed.strip()}” is no ISBN: one has 13 digits, and starts with 978 or 979.")
    raise CuratorError(f"The ISBN {typed.strip()} has a mistyped digit: its last one does not fit the rest.")
