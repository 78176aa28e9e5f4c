"""Which way a text runs."""

import unicodedata
from collections import Counter
from typing import Literal

import regex

Direction = Literal["ltr", "rtl"]
_LETTERS = {"ltr": r"\p{bc=L}", "rtl": r"\p{bc=R}\p{bc=AL}"}
_OTHER: dict[Direction, Direction] = {"ltr": "rtl", "rtl": "ltr"}
_LETTER = {way: regex.compile(f"[{letters}]") for way, letters in _LETTERS.items()}
_ANY_LETTER = regex.compile(f"[{''.join(_LETTERS.values())}]")
_AGAINST = {
    way: regex.compile(rf"([{_LETTERS[other]}](?:[^{_LETTERS[way]}]*[{_LETTERS[other]}])?\p{{M}}*)")
    for way, other in _OTHER.items()
}


def direction_of(text: str) -> Direction:
    """That of most of its letters. A tag does not tell: some languages are written in several scripts."""
    kinds = Counter(map(unicodedata.bidirectional, text))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def direction_within(book: Direction, text: str) -> Direction:
    """The book's, unless the text's first letter and most of the rest run the other way."""
    first = _ANY_LETTER.search(text)
    return direction_of(text) if first and not _LETTER[book].match(first[0]) else book


def stretches(paragraph: Direction, text: str) -> list[tuple[str, Direction]]:
    """The text cut where it turns. What lies between two directions has the paragraph's."""
    pieces = [text] if text.isascii() and paragraph == "ltr" else _AGAINST[paragraph].split(text)
    return [
        (piece, _OTHER[paragraph] if turns % 2 else paragraph) for turns, piece in enumerate(pieces) if piece
    ]
