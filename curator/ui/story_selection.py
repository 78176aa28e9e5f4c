"""The text that is selected in the story."""

import re
from typing import NamedTuple

from curator.book.story import Span
from curator.project import Snapshot
from curator.ui.story_layout import texts_of

_WORD = re.compile(r"\w+(?:['’]\w+)*")


class Place(NamedTuple):
    paragraph: int  # its number
    text: int  # which of the texts that go with it
    offset: int


class Selection(NamedTuple):
    anchor: Place
    cursor: Place

    @classmethod
    def of_word(cls, place: Place, text: str) -> "Selection":
        spans = (word.span() for word in _WORD.finditer(text, max(0, place.offset - 100), place.offset + 100))
        start, end = next((span for span in spans if span[0] <= place.offset <= span[1]), (place.offset,) * 2)
        return cls(place._replace(offset=start), place._replace(offset=end))

    def span_in(self, paragraph: int, index: int, text: str) -> Span | None:
        first, last = sorted(self)
        if not first[:2] <= (paragraph, index) <= last[:2]:
            return None
        start = first.offset if first[:2] == (paragraph, index) else 0
        end = last.offset if last[:2] == (paragraph, index) else len(text)
        return (start, end) if start < end else None

    def text(self, book: Snapshot) -> str:
        first, last = sorted(self)
        return "\n\n".join(
            block.text[slice(*span)]
            for paragraph in book.paragraphs[first.paragraph - 1 : last.paragraph]
            for index, block in enumerate(texts_of(paragraph, book.surroundings))
            if (span := self.span_in(paragraph.number, index, block.text))
        )
