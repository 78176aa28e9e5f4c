"""What a published book says about itself, beyond its story's title, author and language."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import cycle

from curator.book.errors import CuratorError


@dataclass(frozen=True)
class Publication:
    illustrator: str = ""
    publisher: str = ""
    print_isbn: str = ""  # each format is sold under a number of its own
    ebook_isbn: str = ""
    copyright: str = ""  # the copyright page's own lines
    dedication: str = ""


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
