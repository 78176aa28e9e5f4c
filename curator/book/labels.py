"""The few words that an export adds to a book, in the book's language."""

from functools import cache
from typing import NamedTuple

from curator.book.languages import for_language
from curator.book.locations import RESOURCES


class Labels(NamedTuple):
    contents: str
    cover: str
    illustration: str
    illustrations: str
    illustrated_by: str  # with {} for the name
    rights_reserved: str


@cache
def labels_for(language: str) -> Labels:
    """English, for a language that has none."""
    lines = (RESOURCES / "export" / "labels.txt").read_text(encoding="utf-8").splitlines()[1:]
    known = {tag: Labels(*words) for tag, *words in (line.split(" | ") for line in lines)}
    return for_language(known, language, known["en"])
